"""What went over the wires in a drive: keeping it, and reading it."""

from .file import Capture, Chunk, Event, read_capture

__all__ = ["Capture", "Chunk", "Event", "read_capture"]
