"""What lies between a device and the unit: ports, the timing of frames, and what befalls their bytes."""
