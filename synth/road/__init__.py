"""Steering, lane offset and speed, from a driver in a closed loop with a vehicle."""

from .driving import Driving, simulate_driving
from .tracks import road_of, vehicle_of

__all__ = ["Driving", "road_of", "simulate_driving", "vehicle_of"]
