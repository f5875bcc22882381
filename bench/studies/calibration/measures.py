"""What is measured in a drive, window by window, and which traits are fitted to each measure."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter

from ....pipeline.beats import BEATS, BeatReader, beats_stand_in
from ....pipeline.features.peaks import BREATH, HEIGHT, PULSE, TIME, PeakFinder
from ....pipeline.signals import BODY_HZ, VEHICLE, VEHICLE_HZ, Floats, Signal
from ....scenarios import World
from ....synth.constants import at_kss
from ..realism import statistics
from ..realism.statistics import BODY_WINDOW_S, whole_windows

ROAD_WINDOW_S = statistics.STEERING_WINDOW // VEHICLE_HZ
PULSE_AT_S = (-0.2, -0.14, -0.08, 0.08, 0.16, 0.26, 0.36)  # from the peak
SWING_S = 20  # the stretches between which slow swings of heart rate are measured
USUAL_SKIN_US = 6.0  # responses are counted as if every skin had this level
# An effect needs this many windows, and this range of the signs of sleepiness, which are 0 at KSS 3 and 1 at KSS 8.5.
MIN_WINDOWS = 6
MIN_SIGNS = 0.3

Measurements = dict[str, Floats]  # by measure, a value for each window


class TraitGroup(NamedTuple):
    """Traits that are fitted together: levels to the measures of the alert driver, effects to how those change."""

    measures: tuple[str, ...]
    levels: tuple[str, ...] = ()
    effects: tuple[str, ...] = ()


_PULSE_SHAPE = tuple(f"pulse_at_{at_s}" for at_s in PULSE_AT_S)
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
    TraitGroup(
        measures=("heart_rate_bpm", "sdnn_ms", "rmssd_ms", "lf_hf", "heart_swings"),
        levels=("heart_rate_bpm", "sinus_arrhythmia", "mayer_wave", "heart_wander"),
        effects=("heart_rate_change", "sinus_arrhythmia_change", "mayer_wave_change", "heart_wander_change"),
    ),
    TraitGroup(
        measures=_PULSE_SHAPE,
        levels=("pulse_rise_s", "pulse_fall_s", "pulse_reflection", "pulse_reflection_s", "pulse_run_off"),
    ),
    TraitGroup(measures=("pulse_height",), effects=("pulse_height_change",)),
    TraitGroup(
        measures=("breaths_per_min", "breath_cv"),
        levels=("breath_rate_per_min", "breath_variation"),
        effects=("breath_rate_change", "breath_variation_change"),
    ),
    TraitGroup(measures=("breath_depth",), effects=("breath_depth_change",)),
    TraitGroup(measures=("eda_us",), levels=("eda_level_us",), effects=("eda_level_change",)),
    TraitGroup(
        measures=("responses_per_min", "response_amplitude", "steepest_rise", "usual_rise"),
        levels=("responses_per_min", "response_size"),
        effects=("responses_change",),
    ),
    TraitGroup(
        measures=(*_WHEEL, "sdlp_m"),
        levels=("attention", "unsteadiness", "creep", "steering_ratio", "lane_wander_m"),
        effects=("steering_signs",),  # one drive cannot tell wander_share: its estimates do not follow the truth
    ),
    TraitGroup(measures=("lane_mean_m",), levels=("lane_bias_m",)),
    TraitGroup(measures=("speed_mps",), levels=("pace",)),
)
_COUNTS = ("responses_per_min", "reversals_1", "reversals_3")
_LINEAR = (*_PULSE_SHAPE, "still_share", "lane_mean_m")


def window_s(measure: str) -> int:
    """The length of the windows in which this measure is taken."""
    return ROAD_WINDOW_S if measure in (*_WHEEL, "sdlp_m", "lane_mean_m", "speed_mps") else BODY_WINDOW_S


def measure(signals: Mapping[str, Signal]) -> Measurements:
    """Each measure that these signals allow, for each whole window from the start. NaN where it cannot be had."""
    duration_s = int(min(signal.duration_s for signal in signals.values()))
    values = {name: signal.values[: round(duration_s * signal.rate_hz)] for name, signal in signals.items()}
    found: Measurements = {}
    if "ppg" in values:
        beats = PeakFinder(PULSE).push(values["ppg"])
        found |= statistics.heart(beats[:, TIME], duration_s) | _pulse_shape(values["ppg"], beats, duration_s)
        found |= {"pulse_height": _heights(beats, duration_s), "heart_swings": _swings(beats[:, TIME], duration_s)}
        found |= {name: np.where(np.isnan(found["heart_rate_bpm"]), np.nan, each) for name, each in found.items()}
    if beats_stand_in(values):
        beats_s, _, _ = BeatReader().push(values[BEATS])
        found |= statistics.heart(beats_s, duration_s)
        found["heart_swings"] = np.where(np.isnan(found["heart_rate_bpm"]), np.nan, _swings(beats_s, duration_s))
    if "resp" in values:
        breaths = PeakFinder(BREATH).push(values["resp"])
        found |= statistics.breathing(breaths[:, TIME], duration_s) | {"breath_depth": _heights(breaths, duration_s)}
    if "eda" in values:
        found |= _skin(whole_windows(values["eda"], BODY_WINDOW_S * BODY_HZ))
    if "steering" in values:
        values["steering"] = statistics.by_hand(values)
        found |= _road(
            {name: whole_windows(each, statistics.STEERING_WINDOW) for name, each in values.items() if name in VEHICLE}
        )
    return {name: found[name] for group in GROUPS for name in group.measures if name in found}


@dataclass(frozen=True)
class Summary:
    """A drive in two numbers for each measure, mostly on a logarithmic scale. NaN where the drive cannot say."""

    level: dict[str, float]  # when the driver is alert
    rise: dict[str, float]  # from there to KSS 8.5


def summarise(windows: Measurements, kss: Floats, world: World) -> Summary:
    """The level and rise of each measure, from a robust line through its windows against the signs of sleepiness."""
    signs_by_second = at_kss(world.body.signs, kss)
    level = dict.fromkeys(windows, np.nan)
    rise = dict.fromkeys(windows, np.nan)
    for name, measured in windows.items():
        values = _transformed_measure(name, measured)
        known = np.isfinite(values)
        signs = whole_windows(signs_by_second, window_s(name)).mean(axis=1)[known]
        values = values[known]
        if len(signs) >= MIN_WINDOWS and np.ptp(signs) >= MIN_SIGNS:
            rise[name] = _median_slope(signs, values)
            level[name] = _trimmed_mean(values - rise[name] * signs)
        elif len(values):
            level[name] = _trimmed_mean(values)
    return Summary(level=level, rise=rise)


def _transformed_measure(name: str, values: Floats) -> Floats:
    """The logarithm of the values, unless the measure can be negative or is a share."""
    if name in _LINEAR:
        return values
    return np.log(values + 0.5 if name in _COUNTS else np.where(values > 0, values, np.nan))


def _trimmed_mean(values: Floats) -> float:
    """The mean without the highest and lowest fifth. Here and below, scipy's would cost more than the simulations."""
    cut = len(values) // 5
    return float(np.sort(values)[cut : len(values) - cut].mean())


def _median_slope(signs: Floats, values: Floats) -> float:
    """The Theil-Sen slope, which a spoilt window does not move, over the pairs that differ enough in sleepiness."""
    differences = signs[:, None] - signs
    pairs = differences >= np.ptp(signs) / 3
    return float(np.median((values[:, None] - values)[pairs] / differences[pairs]))


def _window_medians(time_s: Floats, rows: Floats, duration_s: int) -> Floats:
    """The median of the rows that fall in each window."""
    parts = np.split(rows, np.searchsorted(time_s, np.arange(0, duration_s + 1, BODY_WINDOW_S)))[1:-1]
    medians = [np.median(part, axis=0) if len(part) > 4 else np.full(rows.shape[1], np.nan) for part in parts]
    return np.reshape(medians, (-1, rows.shape[1]))


def _heights(cycles: Floats, duration_s: int) -> Floats:
    """The median height of the cycles in each window."""
    return _window_medians(cycles[:, TIME], cycles[:, [HEIGHT]], duration_s)[:, 0]


def _swings(beats_s: Floats, duration_s: int) -> Floats:
    """The relative SD of heart rate between stretches so long that breathing and the 0.1 Hz rhythm average out."""
    intervals_s = np.diff(beats_s)
    usual_s = median_filter(intervals_s, 11, mode="nearest")
    valid = np.abs(intervals_s - usual_s) <= 0.25 * usual_s
    stretch = (beats_s[1:][valid] // SWING_S).astype(np.int64)
    stretches = duration_s // SWING_S
    sums = np.bincount(stretch, weights=np.log(intervals_s[valid]), minlength=stretches)[:stretches]
    counts = np.bincount(stretch, minlength=stretches)[:stretches]
    means = sums / np.where(counts, counts, np.nan)
    return np.asarray(whole_windows(means, BODY_WINDOW_S // SWING_S).std(axis=1))


def _pulse_shape(ppg: Floats, beats: Floats, duration_s: int) -> Measurements:
    """How far below its peak the pulse is at fixed times, against its height."""
    around = np.interp((beats[:, [TIME]] + (0, *PULSE_AT_S)) * BODY_HZ, np.arange(len(ppg)), ppg)
    drops = (around[:, :1] - around[:, 1:]) / beats[:, [HEIGHT]]
    whole = np.isfinite(drops).all(axis=1)
    return dict(zip(_PULSE_SHAPE, _window_medians(beats[whole, TIME], drops[whole], duration_s).T, strict=True))


def _skin(windows_us: Floats) -> Measurements:
    """The level of skin conductance in each window, and measures of its responses against that level."""
    alive = (np.ptp(windows_us, axis=1) > 0) & (windows_us.min(axis=1) > 0)
    level_us = np.where(alive, np.median(windows_us, axis=1), np.nan)
    relative = windows_us / level_us[:, None]
    counts = statistics.skin(USUAL_SKIN_US * relative.ravel()) if alive.any() else {}
    rises = np.diff(relative.reshape(len(relative), BODY_WINDOW_S, BODY_HZ).mean(axis=2), axis=1)
    # Frequent responses raise the usual change in a second, and large ones the steepest.
    usual = np.median(np.abs(rises), axis=1)
    steepest = np.quantile(rises, 0.98, axis=1)
    amplitude = np.array([_usual_response_us(USUAL_SKIN_US * window) for window in relative])
    return counts | {
        "eda_us": level_us,
        "response_amplitude": amplitude,
        "usual_rise": usual,
        "steepest_rise": steepest,
    }


def _usual_response_us(window_us: Floats) -> float:
    """The median amplitude of the responses. Of all measures, only this tells few large ones from many small ones."""
    amplitudes_us = statistics.skin_responses_us(window_us)
    counted_us = amplitudes_us[amplitudes_us >= statistics.RESPONSE_US]
    return float(np.median(counted_us)) if len(counted_us) else np.nan


def _road(minutes: Mapping[str, Floats]) -> Measurements:
    """The measures of steering, lane and speed. `minutes` has a row of samples for each minute, by channel."""
    rows = []
    for index in range(len(minutes["steering"])):
        minute = {name: samples[index] for name, samples in minutes.items()}
        rows.append(statistics.steering(minute["steering"], minute.get("speed"), minute.get("lane_offset")))
    found = {name: np.array([row[name][0] for row in rows]) for name in (*_WHEEL, "sdlp_m")}
    for name, channel in (("speed_mps", "speed"), ("lane_mean_m", "lane_offset")):
        if channel in minutes:
            found[name] = np.where(np.isnan(found["angle_sd_deg"]), np.nan, minutes[channel].mean(axis=1))
    return found
