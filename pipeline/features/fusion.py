"""The features that the `fusion` models of release 0.1.0 read. They must not change; new models read `fusion-2`.

A single window of three seconds says almost nothing, so every measure here is a running mean, over a short and a long
memory. Those in units that hold for any driver and vehicle also come as levels, which need no alert start.
"""

from typing import ClassVar

import numpy as np

from ..signals import BODY_HZ, VEHICLE_HZ, Floats, kernel
from .heart import HeartStream
from .peaks import BREATH, PULSE, PeakFinder
from .rhythms import Cycles, rates_and_heights
from .steering import VELOCITY_TAPS, velocity
from .table import FeatureTable, no_signal

MEMORIES_S = {"short": 60.0, "long": 240.0}
SETTLE_S = 18.0  # a mean needs this much signal
FORGET_S = 60.0  # and starts again after this much without
LANE_JUMP_M = 1.0  # a larger jump of the offset is a lane change,
LANE_CHANGE_STEPS = 3  # and this many steps from it on are left out
LANE_CENTRE_STEPS = 50  # the memory of the vehicle's usual place in the lane
MEASURES = {
    "eda": ("eda_tonic", "eda_rise"),
    "resp": ("breath_rate", "breath_variation", "breath_depth"),
    "ppg": ("heart_rate", "heart_variation", "pulse_height"),
    "steering": ("wheel_speed", "wheel_peak", "wheel_spread", "wheel_burstiness", "wheel_pause"),
    "lane_offset": ("lane_stray", "lane_spread", "lane_speed"),
}
LEVELS = ("breath_variation", "wheel_burstiness", "wheel_pause", "lane_stray", "lane_spread", "lane_speed")
_SUFFIXES = {name: ("mean", "level") if name in LEVELS else ("mean",) for names in MEASURES.values() for name in names}


class FusionStream(HeartStream):
    step_s = 6.0
    names_by_channel: ClassVar = {
        channel: tuple(
            f"{name}_{memory}_{suffix}" for name in names for memory in MEMORIES_S for suffix in _SUFFIXES[name]
        )
        for channel, names in MEASURES.items()
    }

    def __init__(self) -> None:
        super().__init__()
        self._breaths = Cycles(PeakFinder(BREATH))
        self._past_angle = np.full(len(VELOCITY_TAPS), np.nan)
        self._lane_state = np.array([0.0, 0.0, 0.0, np.nan])
        # For each feature, the number of its measure, and its memory.
        features = [
            (index, memory_s)
            for index, suffixes in enumerate(_SUFFIXES.values())
            for memory_s in MEMORIES_S.values()
            for _ in suffixes
        ]
        self._measure = np.array([index for index, _ in features])
        self._memory_s = np.array([memory_s for _, memory_s in features])
        self._means = np.zeros((len(features), 3))

    def _rows(self, time_s: Floats, steps: dict[str, Floats]) -> FeatureTable:
        breath = rates_and_heights(self._breaths.push(steps["resp"], time_s), time_s, BREATH.outlier_ratio)
        heart = rates_and_heights(self._pulses.push(steps["ppg"], time_s), time_s, PULSE.outlier_ratio)
        angle = np.concatenate([self._past_angle, steps["steering"].ravel()])
        self._past_angle = angle[-len(VELOCITY_TAPS) :]
        velocities = velocity(angle)[len(VELOCITY_TAPS) :].reshape(steps["steering"].shape)
        by_channel = {
            "eda": eda_measures(np.array(steps["eda"])),
            "resp": rhythm_measures(breath),
            "ppg": rhythm_measures(heart),
            "steering": _wheel_measures(np.array(steps["steering"]), velocities),
            "lane_offset": _lane_measures(np.array(steps["lane_offset"]), self._lane_state),
        }
        silent = {name: no_signal(samples) for name, samples in steps.items()}
        silent["resp"] |= self._breaths.lost_at(time_s)
        silent["ppg"] |= self._pulses.lost_at(time_s)
        measures = np.hstack([np.where(silent[name][:, None], np.nan, by_channel[name]) for name in MEASURES])
        by_feature = np.ascontiguousarray(measures[:, self._measure])
        means = _running_means(by_feature, self._memory_s, self.step_s, self._means)
        return FeatureTable(time_s=time_s, names=self.names, values=means, no_signal=silent)


def rhythm_measures(rows: Floats) -> Floats:
    """For each row: the mean rate, its coefficient of variation, and the mean height."""
    rate, rate_sd, height, _ = rows.T
    return np.column_stack([rate, rate_sd / rate, height])


@kernel
def eda_measures(windows: Floats) -> Floats:
    """For each row: the tonic level, and the root of its rises from one half second to the next over that level."""
    out = np.empty((len(windows), 2))
    for row in range(len(windows)):
        halves = np.array([np.nanmean(part) for part in windows[row].reshape(-1, BODY_HZ // 2)])
        out[row, 0] = halves.mean()
        out[row, 1] = np.sqrt(np.maximum(np.diff(halves), 0).sum() / max(out[row, 0], 1e-3) + 1e-4)
    return out


@kernel
def _wheel_measures(angles: Floats, velocities: Floats) -> Floats:
    """For each row: the wheel's mean and peak speed, its SD, peak over mean speed, and its longest pause in seconds.

    A drowsy driver holds the wheel for longer, then moves it further and faster.
    """
    out = np.full((len(angles), 5), np.nan)
    for row in range(len(angles)):
        speed = np.abs(velocities[row][~np.isnan(angles[row])])
        if len(speed) >= 0.8 * angles.shape[1] and speed.max() > 0:
            usual, peak = speed.mean(), speed.max()
            pause = longest = 0
            for each in speed:
                pause = pause + 1 if each < usual else 0
                longest = max(longest, pause)
            out[row] = usual, peak, np.nanstd(angles[row]), peak / usual, longest / VEHICLE_HZ
    return out


@kernel
def _lane_measures(offsets: Floats, state: Floats) -> Floats:
    """For each row: the RMS distance from the vehicle's usual place, the offset's SD, and the mean sideways speed.

    Lane changes and stops give NaN. `state` carries the usual place, the steps behind it, the steps that are left of a
    lane change, and the last offset.
    """
    centre, age, changing, last = state
    out = np.full((len(offsets), 3), np.nan)
    for row in range(len(offsets)):
        known = offsets[row][~np.isnan(offsets[row])]
        if len(known) < 0.8 * offsets.shape[1] or known.min() == known.max():
            continue
        jumped = np.abs(np.diff(known)).max() > LANE_JUMP_M or abs(known[0] - last) > LANE_JUMP_M
        changing = LANE_CHANGE_STEPS if jumped else max(changing - 1, 0)
        last = known[-1]
        if not changing:
            age += 1
            centre += (known.mean() - centre) / min(age, LANE_CENTRE_STEPS)
            sideways_mps = np.abs(np.diff(known[:: VEHICLE_HZ // 2].copy())).mean() * 2
            out[row] = np.sqrt(np.mean((known - centre) ** 2)), known.std(), sideways_mps
    state[:] = centre, age, changing, last
    return out


@kernel
def _running_means(measures: Floats, memories_s: Floats, step_s: float, state: Floats) -> Floats:
    """Running means that pass over NaN. Each row of `state` is a mean, its age, and the time since its last value."""
    out = np.full(measures.shape, np.nan)
    for k in range(measures.shape[1]):
        mean, age_s, silent_s = state[k]
        for row in range(len(measures)):
            if np.isnan(measures[row, k]):
                silent_s += step_s
                age_s = age_s if silent_s < FORGET_S else 0.0
            else:
                age_s += step_s
                silent_s = 0.0
                mean += (measures[row, k] - mean) * step_s / min(age_s, memories_s[k])
                if age_s >= SETTLE_S:
                    out[row, k] = mean
        state[k] = mean, age_s, silent_s
    return out
