"""Fit synthetic drivers to real recordings: a whole population, or one participant."""

from .study import Calibration, calibrate

__all__ = ["Calibration", "calibrate"]
