"""The emulated devices, and the frames that they speak."""
