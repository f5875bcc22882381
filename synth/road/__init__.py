"""Steering, lane offset and speed, from a driver in a closed loop with a vehicle."""

from .driving import Driving, simulate_driving
from .tracks import Track, tracks_of

__all__ = ["Driving", "Track", "simulate_driving", "tracks_of"]
