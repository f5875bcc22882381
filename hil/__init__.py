"""The wires: devices, links, clocks and units."""

from .samples import apply_faults, quantise

__all__ = ["apply_faults", "quantise"]
