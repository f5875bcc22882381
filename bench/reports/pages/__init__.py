"""The parts of every HTML page: one file each, which opens offline."""
