"""The three-process model of alertness: sleepiness from sleep history and the time of day. Its times are in hours."""

import math

import numpy as np

from ..pipeline.signals import Floats
from ..scenarios.world.sleepiness import ThreeProcessConstants


def after_waking(level: float, hours: float, model: ThreeProcessConstants) -> float:
    """Process S after this long awake."""
    return model.lowest_level + (level - model.lowest_level) * math.exp(-model.wake_decay_per_h * hours)


def after_sleep(level: float, hours: float, model: ThreeProcessConstants) -> float:
    """Process S after this much sleep. It recovers on a straight line up to the brake, then ever more slowly."""
    slope = model.sleep_gain_per_h * (model.highest_level - model.brake_level)
    straight_h = min(max((model.brake_level - level) / slope, 0), hours)
    missing = model.highest_level - level - slope * straight_h
    return model.highest_level - missing * math.exp(-model.sleep_gain_per_h * (hours - straight_h))


def three_process_kss(
    level_at_waking: float, awake_h: Floats, clock_h: Floats, mapping: str, model: ThreeProcessConstants
) -> Floats:
    """The KSS after each time awake, at each time of day."""
    homeostatic = model.lowest_level + (level_at_waking - model.lowest_level) * np.exp(
        -model.wake_decay_per_h * awake_h
    )
    circadian = model.circadian_amplitude * np.cos(2 * np.pi * (clock_h - model.circadian_peak_h) / 24)
    ultradian_swing = model.ultradian_amplitude * np.cos(2 * np.pi * (clock_h - model.ultradian_peak_h) / 12)
    alertness: Floats = homeostatic + circadian + (model.ultradian_mean + ultradian_swing)
    if mapping == "fips":
        inertia = model.inertia * np.exp(-model.inertia_decay_per_h * awake_h)
        return model.fips_intercept_kss - model.fips_slope_kss * (alertness - inertia)
    return model.ingre_intercept_kss - model.ingre_slope_kss * alertness
