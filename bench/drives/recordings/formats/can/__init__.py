"""CAN logs: their files, the DBC files that describe them, and the channels in their signals."""
