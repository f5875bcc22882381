"""Processes on this machine, in which work may crash or hang without harm to other work."""

from .fresh import in_fresh_process
from .local import BenchError, Broken, Progress, Workers, watchdog

__all__ = ["BenchError", "Broken", "Progress", "Workers", "in_fresh_process", "watchdog"]
