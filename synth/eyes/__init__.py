"""The eyes: when the lids move, how far they are open, and what a driver camera makes of that."""

from .camera import DriverCamera
from .lids import Eyes
from .state import EyeState

__all__ = ["DriverCamera", "EyeState", "Eyes"]
