"""Steering, lane offset and speed, from a driver in a closed loop with a vehicle."""

from .driving import simulate_road
from .tracks import LANE_WIDTH_M, TRACKS, Track

__all__ = ["LANE_WIDTH_M", "TRACKS", "Track", "simulate_road"]
