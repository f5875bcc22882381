"""Production code as a detector: an FMU, or a C shared library."""
