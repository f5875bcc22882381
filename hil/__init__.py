"""The wires: devices, links, clocks and units."""

from .samples import apply_faults, quantise
from .units.answers import Answer

__all__ = ["Answer", "apply_faults", "quantise"]
