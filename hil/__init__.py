"""The wires: devices, links, clocks and units."""

from .answer import Answer
from .samples import apply_faults, quantise

__all__ = ["Answer", "apply_faults", "quantise"]
