"""What went over the wires in a drive: keeping it, and reading it."""

from .file import Capture, Chunk, LinkEvent, read_capture

__all__ = ["Capture", "Chunk", "LinkEvent", "read_capture"]
