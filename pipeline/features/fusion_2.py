"""The features of the `fusion` detector: body, wheel and lane, each as evidence gathered over minutes.

Wheel and lane count only while the driver is keeping a lane, at speed. The context channels help to tell when that is.
Where one of them is absent, it holds nothing back.

A feature such as `wheel_pause_short_change` is the logarithm of a running mean over the baseline. That is the first ten
minutes that count, and then stays, so that a long drowsy spell does not become the norm. A short gap in the wheel's
reports is bridged by a straight line, and so looks like a still wheel.
"""

from typing import ClassVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..signals import VEHICLE_HZ, Floats
from . import control
from .control import LANE_MEASURES, MIDDLE, STEP, THIN_HZ, WHEEL_MEASURES
from .evidence import MEMORIES_S, Evidence
from .fusion import eda_measures, rhythm_measures
from .heart import HeartStream
from .peaks import BREATH, PULSE, PeakFinder
from .rhythms import Cycles, band_ratios, rates_and_heights
from .table import FeatureTable, known_means, no_signal

# Each pair is where a step counts in full, and where it no longer counts.
SPEED_MPS = (65 / 3.6, 55 / 3.6)
ACCELERATION_MPS2 = (0.3, 0.8)
CORNERING_MPS2 = (1.5, 2.5)
BEND_DEG = (3.0, 10.0)  # how far the wheel's slow part moves in a step
LANE_QUALITY = (0.6, 0.3)
STRAIGHT_DEG = 0.5  # added to that movement, as a ratio needs a size

# The road's own measures tell the classifier how much of a change to put down to the road.
MEASURES = {
    "eda": ("eda_tonic", "eda_rise"),
    "resp": ("breath_rate", "breath_variation", "breath_depth"),
    "ppg": ("heart_rate", "heart_variation", "pulse_height", "heart_balance"),
    "steering": (*WHEEL_MEASURES, "wheel_road_bends", "wheel_road_speed"),
    "lane_offset": (*LANE_MEASURES, "lane_road_speed"),
}
LEVELS = ("breath_variation", *LANE_MEASURES)  # in units that hold for any driver, so they need no alert start
_SUFFIXES = {
    name: ("change", "level") if name in LEVELS else ("change",) for each in MEASURES.values() for name in each
}
_ROAD_SPEEDS = [name.endswith("_road_speed") for name in _SUFFIXES]


class Fusion2Stream(HeartStream):
    step_s = STEP / THIN_HZ
    has_baseline = True
    context: ClassVar[tuple[str, ...]] = ("speed", "yaw_rate", "indicator", "assist", "lane_quality")
    names_by_channel: ClassVar = {
        channel: tuple(
            f"{name}_{memory}_{suffix}" for name in names for suffix in _SUFFIXES[name] for memory in MEMORIES_S
        )
        for channel, names in MEASURES.items()
    }

    def __init__(self) -> None:
        super().__init__()
        self._breaths = Cycles(PeakFinder(BREATH))
        self._past = {name: np.full(2 * STEP, np.nan) for name in ("steering", "lane_offset", *self.context)}
        self._usual_place = np.zeros(2)
        self._evidence = Evidence(len(_SUFFIXES), self.step_s)

    def _rows(self, time_s: Floats, steps: dict[str, Floats]) -> FeatureTable:
        silent = {name: no_signal(steps[name]) for name in MEASURES}
        by_channel = self._body(time_s, steps) | self._vehicle(steps)
        silent["resp"] |= self._breaths.lost_at(time_s)
        silent["ppg"] |= self._pulses.lost_at(time_s)
        measures = np.hstack([by_channel[name][0] for name in MEASURES])
        weights = np.column_stack([by_channel[name][1] * ~silent[name] for name in MEASURES for _ in MEASURES[name]])
        levels, changes = self._evidence.push(measures, weights)
        changes[:, _ROAD_SPEEDS] = np.nan_to_num(changes[:, _ROAD_SPEEDS])  # a speed that is not known has not changed
        by_suffix = {"level": levels, "change": changes}
        values = np.hstack(
            [by_suffix[each][:, k] for k, suffixes in enumerate(_SUFFIXES.values()) for each in suffixes]
        )
        return FeatureTable(time_s=time_s, names=self.names, values=values, no_signal=silent)

    def _body(self, time_s: Floats, steps: dict[str, Floats]) -> dict[str, tuple[Floats, Floats]]:
        """By channel, the measures of each step and its weight."""
        breath = rates_and_heights(self._breaths.push(steps["resp"], time_s), time_s, BREATH.outlier_ratio)
        pulses = self._pulses.push(steps["ppg"], time_s)
        heart = rhythm_measures(rates_and_heights(pulses, time_s, PULSE.outlier_ratio))
        balance = np.sqrt(band_ratios(pulses, time_s, PULSE.outlier_ratio)[:, 0])
        in_full = np.ones(len(time_s))
        return {
            "eda": (eda_measures(np.array(steps["eda"])), in_full),
            "resp": (rhythm_measures(breath), in_full),
            "ppg": (np.column_stack([heart, balance]), in_full),
        }

    def _vehicle(self, steps: dict[str, Floats]) -> dict[str, tuple[Floats, Floats]]:
        """By channel, the measures of the step before each, and its weight."""
        windows = {name: self._windows(name, steps[name]) for name in self._past}
        wheel, bend_deg = control.wheel_measures(windows["steering"])
        keeping_lane = _keeping_lane(windows)
        quality = known_means(np.ascontiguousarray(windows["lane_quality"][:, MIDDLE]))
        lane_weights = keeping_lane * _weight(quality, LANE_QUALITY) * ~control.lane_changes(windows["lane_offset"])
        lane = control.lane_measures(windows["lane_offset"], lane_weights, self._usual_place)
        speed_mps = known_means(windows["speed"])
        return {
            "steering": (
                np.column_stack([wheel, bend_deg + STRAIGHT_DEG, speed_mps]),
                keeping_lane * _weight(bend_deg, BEND_DEG),
            ),
            "lane_offset": (np.column_stack([lane, speed_mps]), lane_weights),
        }

    def _windows(self, name: str, steps: Floats) -> Floats:
        """For each new step, the thinned samples of it and of the two before."""
        thinned = known_means(steps.reshape(-1, VEHICLE_HZ // THIN_HZ))
        samples = np.concatenate([self._past[name], thinned])
        self._past[name] = samples[-2 * STEP :]
        return sliding_window_view(samples, 3 * STEP)[::STEP].copy()


def _keeping_lane(windows: dict[str, Floats]) -> Floats:
    """For each window, from 0 to 1, how surely it is the driver who steers in its middle, and only to keep the lane."""
    speed_mps = windows["speed"][:, MIDDLE]
    slowest, fastest = np.fmin.reduce(speed_mps, axis=1), np.fmax.reduce(speed_mps, axis=1)
    turning_rad_s = np.radians(np.abs(known_means(np.ascontiguousarray(windows["yaw_rate"][:, MIDDLE]))))
    excused = (np.abs(windows["indicator"]) > 0.5) | (windows["assist"] > 0.5)
    weights: Floats = (
        _weight(slowest, SPEED_MPS)
        * _weight((fastest - slowest) * THIN_HZ / STEP, ACCELERATION_MPS2)
        * _weight(turning_rad_s * fastest, CORNERING_MPS2)
        * ~excused.any(axis=1)
    )
    return weights


def _weight(values: Floats, full_and_none: tuple[float, float]) -> Floats:
    """1 at the first limit and 0 at the second, with a straight line between. 1 where the value is not known."""
    full, none = full_and_none
    return np.nan_to_num(np.clip((values - none) / (full - none), 0, 1), nan=1.0)
