"""Drives from files: real recordings, and the folders that `generate` writes."""

from .reading import Reading
from .sources import Recording, find_recordings, names_recordings, read_recording

__all__ = ["Reading", "Recording", "find_recordings", "names_recordings", "read_recording"]
