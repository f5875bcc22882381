"""The wires: devices, links, clocks and units."""
