"""The wiring check: a short piece of a drive, and the likely cause if it fails."""
