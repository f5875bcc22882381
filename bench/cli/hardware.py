"""The commands that work with hardware."""
