"""What is measured in a drive, window by window, and which traits each measure speaks of."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter

from ....pipeline.features.peaks import BREATH, HEIGHT, PULSE, TIME, PeakFinder
from ....pipeline.signals import BODY_HZ, VEHICLE_HZ, Floats, Signal
from ....synth.body.state import SIGNS
from ..realism import statistics

BODY_WINDOW_S, ROAD_WINDOW_S = statistics.BODY_WINDOW_S, statistics.STEERING_WINDOW // VEHICLE_HZ
PULSE_AT_S = (-0.2, -0.14, -0.08, 0.08, 0.16, 0.26, 0.36)  # from the peak
SWING_S = 20
USUAL_SKIN_US = 6.0  # responses are counted as if every skin had this level
LEAST_WINDOWS, LEAST_SIGNS = 6, 0.3  # for an effect; the signs run from 0 at KSS 3 to 1 at KSS 8.5

Windows = dict[str, Floats]


class Group(NamedTuple):
    """Traits that are fitted together: levels to the measures of the alert driver, effects to how those change."""

    measures: tuple[str, ...]
    levels: tuple[str, ...]
    effects: tuple[str, ...]


_SHAPE = tuple(f"pulse_at_{at_s}" for at_s in PULSE_AT_S)
_WHEEL = (
    "angle_sd_deg",
    "reversals_1",
    "reversals_3",
    "still_share",
    "velocity_kurtosis",
    "velocity_rms",
    "centroid_hz",
)
GROUPS = (
    Group(
        ("heart_rate_bpm", "sdnn_ms", "rmssd_ms", "lf_hf", "heart_swings"),
        ("heart_rate_bpm", "sinus_arrhythmia", "mayer_wave", "heart_wander"),
        ("heart_rate_change", "sinus_arrhythmia_change", "mayer_wave_change", "heart_wander_change"),
    ),
    Group(_SHAPE, ("pulse_rise_s", "pulse_fall_s", "pulse_reflection"), ()),
    Group(("pulse_height",), (), ("pulse_height_change",)),
    Group(
        ("breaths_per_min", "breath_cv"),
        ("breath_rate_per_min", "breath_variation"),
        ("breath_rate_change", "breath_variation_change"),
    ),
    Group(("breath_depth",), (), ("breath_depth_change",)),
    Group(("eda_us",), ("eda_level_us",), ("eda_level_change",)),
    Group(
        ("responses_per_min", "steepest_rise", "usual_rise"),
        ("responses_per_min", "response_size"),
        ("responses_change",),
    ),
    Group(
        (*_WHEEL, "sdlp_m"), ("attention", "unsteadiness", "creep", "lane_wander_m"), ("steering_signs", "wander_share")
    ),
    Group(("lane_mean_m",), ("lane_bias_m",), ()),
    Group(("speed_mps",), ("pace",), ()),
)
_COUNTS = ("responses_per_min", "reversals_1", "reversals_3")
_LINEAR = (*_SHAPE, "still_share", "lane_mean_m")


def window_s(measure: str) -> int:
    return ROAD_WINDOW_S if measure in (*_WHEEL, "sdlp_m", "lane_mean_m", "speed_mps") else BODY_WINDOW_S


def measure(signals: Mapping[str, Signal]) -> Windows:
    """A value for each whole window from the start, NaN where it cannot be had."""
    duration_s = int(min(signal.duration_s for signal in signals.values()))
    values = {name: signal.values[: round(duration_s * signal.rate_hz)] for name, signal in signals.items()}
    found: Windows = {}
    if "ppg" in values:
        beats = PeakFinder(PULSE).push(values["ppg"])
        found |= statistics.heart(beats[:, TIME], duration_s) | _pulse_shape(values["ppg"], beats, duration_s)
        found |= {"pulse_height": _heights(beats, duration_s), "heart_swings": _swings(beats[:, TIME], duration_s)}
        found |= {name: np.where(np.isnan(found["heart_rate_bpm"]), np.nan, each) for name, each in found.items()}
    if "resp" in values:
        breaths = PeakFinder(BREATH).push(values["resp"])
        found |= statistics.breathing(breaths[:, TIME], duration_s) | {"breath_depth": _heights(breaths, duration_s)}
    if "eda" in values:
        found |= _skin(_rows(values["eda"], BODY_WINDOW_S * BODY_HZ))
    if "steering" in values:
        found |= _road({name: _rows(each, statistics.STEERING_WINDOW) for name, each in values.items()})
    return {name: found[name] for group in GROUPS for name in group.measures if name in found}


@dataclass(frozen=True)
class Summary:
    """Each measure, mostly as a logarithm: when alert, and its rise to KSS 8.5. NaN where the drive cannot say."""

    level: dict[str, float]
    rise: dict[str, float]


def summarise(windows: Windows, kss: Floats) -> Summary:
    signs, summary = np.interp(kss, *SIGNS), Summary({}, {})
    for name, values in windows.items():
        if name not in _LINEAR:
            values = np.log(values + 0.5 if name in _COUNTS else np.where(values > 0, values, np.nan))
        known = np.isfinite(values)
        at, values = _rows(signs, window_s(name)).mean(axis=1)[known], values[known]
        summary.level[name], summary.rise[name] = _middle(values) if known.any() else np.nan, np.nan
        if len(at) >= LEAST_WINDOWS and np.ptp(at) >= LEAST_SIGNS:
            summary.rise[name] = _median_slope(at, values)
            summary.level[name] = _middle(values - summary.rise[name] * at)
    return summary


def _middle(values: Floats) -> float:
    """The mean without the highest and lowest fifth. Here and below, scipy's would cost more than the simulations."""
    return float(np.sort(values)[len(values) // 5 : len(values) - len(values) // 5].mean())


def _median_slope(signs: Floats, values: Floats) -> float:
    """Theil and Sen's, which a spoilt window does not move, over the pairs that differ enough in sleepiness."""
    apart = signs[:, None] - signs
    pairs = apart >= np.ptp(signs) / 3
    return float(np.median((values[:, None] - values)[pairs] / apart[pairs]))


def _rows(values: Floats, size: int) -> Floats:
    return values[: len(values) // size * size].reshape(-1, size)


def _by_window(time_s: Floats, rows: Floats, duration_s: int) -> Floats:
    """The median of the rows that fall in each window."""
    parts = np.split(rows, np.searchsorted(time_s, np.arange(0, duration_s + 1, BODY_WINDOW_S)))[1:-1]
    medians = [np.median(part, axis=0) if len(part) > 4 else np.full(rows.shape[1], np.nan) for part in parts]
    return np.reshape(medians, (-1, rows.shape[1]))


def _heights(cycles: Floats, duration_s: int) -> Floats:
    return _by_window(cycles[:, TIME], cycles[:, [HEIGHT]], duration_s)[:, 0]


def _swings(beats_s: Floats, duration_s: int) -> Floats:
    """The relative SD of heart rate between stretches so long that breathing and the 0.1 Hz rhythm average out."""
    intervals_s = np.diff(beats_s)
    usual_s = median_filter(intervals_s, 11, mode="nearest")
    sound = np.abs(intervals_s - usual_s) <= 0.25 * usual_s
    stretch, size = (beats_s[1:][sound] // SWING_S).astype(np.int64), duration_s // SWING_S
    sums, counts = (np.bincount(stretch, each, size)[:size] for each in (np.log(intervals_s[sound]), None))
    return np.asarray(_rows(sums / np.where(counts, counts, np.nan), BODY_WINDOW_S // SWING_S).std(axis=1))


def _pulse_shape(ppg: Floats, beats: Floats, duration_s: int) -> Windows:
    """How far below its peak the pulse is at fixed times, against its height."""
    around = np.interp((beats[:, [TIME]] + (0, *PULSE_AT_S)) * BODY_HZ, np.arange(len(ppg)), ppg)
    drops = (around[:, :1] - around[:, 1:]) / beats[:, [HEIGHT]]
    whole = np.isfinite(drops).all(axis=1)
    return dict(zip(_SHAPE, _by_window(beats[whole, TIME], drops[whole], duration_s).T, strict=True))


def _skin(windows_us: Floats) -> Windows:
    alive = (np.ptp(windows_us, axis=1) > 0) & (windows_us.min(axis=1) > 0)
    level_us = np.where(alive, np.median(windows_us, axis=1), np.nan)
    relative = windows_us / level_us[:, None]
    counts = statistics.skin(USUAL_SKIN_US * relative.ravel()) if alive.any() else {}
    rises = np.diff(relative.reshape(len(relative), BODY_WINDOW_S, BODY_HZ).mean(axis=2), axis=1)
    # Frequent responses raise the usual change in a second, and large ones the steepest.
    usual, steepest = np.median(np.abs(rises), axis=1), np.quantile(rises, 0.98, axis=1)
    return counts | {"eda_us": level_us, "usual_rise": usual, "steepest_rise": steepest}


def _road(minutes: Mapping[str, Floats]) -> Windows:
    angles_deg, speeds_mps, offsets_m = minutes["steering"], minutes.get("speed"), minutes.get("lane_offset")
    rows = [
        statistics.steering(angle_deg, *(None if each is None else each[at] for each in (speeds_mps, offsets_m)))
        for at, angle_deg in enumerate(angles_deg)
    ]
    found = {name: np.array([row[name][0] for row in rows]) for name in (*_WHEEL, "sdlp_m")}
    for name, each in (("speed_mps", speeds_mps), ("lane_mean_m", offsets_m)):
        if each is not None:
            found[name] = np.where(np.isnan(found["angle_sd_deg"]), np.nan, each.mean(axis=1))
    return found
