"""Where drives run: in processes on this machine, or on a cluster."""

from .local import BenchError, Broken, Progress, Workers, watchdog

__all__ = ["BenchError", "Broken", "Progress", "Workers", "watchdog"]
