"""The statistics by which real recordings are usually summed up. Each function gives a value for every window."""

from collections.abc import Collection, Iterator, Mapping
from itertools import pairwise

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import median_filter
from scipy.signal import butter, filtfilt, welch

from ....pipeline.features.peaks import BREATH, PULSE, TIME, PeakFinder
from ....pipeline.signals import BODY_HZ, VEHICLE_HZ, Flags, Floats, Signal

Statistics = dict[str, Floats]  # by name, a value for each window

RESPONSE_US = 0.05  # the least that counts as a skin response
BODY_WINDOW_S = 120
STEERING_WINDOW = 60 * VEHICLE_HZ  # samples
STEERING_STEP = 10 * VEHICLE_HZ
HIGHWAY_MPS = 70 / 3.6
_BODY_LABELS = {
    "heart_rate_bpm": "Heart rate, bpm",
    "sdnn_ms": "SDNN, ms",
    "rmssd_ms": "RMSSD, ms",
    "lf_hf": "LF/HF",
    "breaths_per_min": "Breaths a minute",
    "breath_cv": "Breath interval CV",
    "eda_us": "Tonic EDA, µS",
    "responses_per_min": "Responses of 0.05 µS a minute",
    "small_responses_per_min": "Responses of 0.01 µS a minute",
}
_STEERING_LABELS = {
    "angle_sd_deg": "Steering SD, degrees",
    "reversals_0.5": "Reversals of 0.5° a minute",
    "reversals_1": "Reversals of 1° a minute",
    "reversals_3": "Reversals of 3° a minute",
    "still_share": "Still time",
    "velocity_kurtosis": "Velocity kurtosis",
    "velocity_rms": "Velocity RMS, degrees a second",
    "centroid_hz": "Centroid, Hz",
    "sdlp_m": "SDLP, m",
}
LABELS = _BODY_LABELS | _STEERING_LABELS


def statistics(signals: Mapping[str, Signal]) -> dict[str, Statistics]:
    """The statistics of each channel that has any.

    Beats and breaths are found in the signal, not taken from the truth, so that real and synthetic are measured alike.
    """
    values = {name: signal.values for name, signal in signals.items()}
    duration_s = min(signal.duration_s for signal in signals.values())
    found = {}
    if "ppg" in values:
        found["ppg"] = heart(PeakFinder(PULSE).push(values["ppg"])[:, TIME], duration_s)
    if "resp" in values:
        found["resp"] = breathing(PeakFinder(BREATH).push(values["resp"])[:, TIME], duration_s)
    if "eda" in values:
        found["eda"] = skin(values["eda"])
    if "steering" in values:
        found["steering"] = steering(by_hand(values), values.get("speed"), values.get("lane_offset"))
    return found


def by_hand(values: Mapping[str, Floats]) -> Floats:
    """The steering among these channels, with NaN while lane centring steers: that says nothing of the driver."""
    return np.where(values.get("assist", 0) == 1, np.nan, values["steering"])


def unmeasured(channels: Collection[str]) -> list[str]:
    """Those of a drive's channels that go into no statistic."""
    measured = {"ppg", "resp", "eda"}
    if "steering" in channels:
        measured |= {"steering", "speed", "lane_offset", "assist"}
    return [name for name in channels if name not in measured]


def heart(beats_s: Floats, duration_s: float, window_s: int = BODY_WINDOW_S) -> Statistics:
    """Heart rate and its variability in each window. NaN where valid intervals fill under 60% of it.

    An interval is valid if it lasts 0.33 to 2 s, and is within 25% of a running median of 11.
    """
    intervals_s = np.diff(beats_s)
    ends_s = beats_s[1:]
    usual_s = median_filter(intervals_s, 11, mode="nearest")
    valid = (intervals_s >= 0.33) & (intervals_s <= 2) & (np.abs(intervals_s - usual_s) <= 0.25 * usual_s)
    rows = []
    for inside in _windows(ends_s, duration_s, window_s):
        rr_s = intervals_s[inside][valid[inside]]
        time_s = ends_s[inside][valid[inside]]
        if rr_s.sum() < 0.6 * window_s:
            rows.append([np.nan] * 4)
            continue
        steps_s = np.diff(np.where(valid[inside], intervals_s[inside], np.nan))
        even = CubicSpline(time_s, rr_s)(np.arange(time_s[0], time_s[-1], 0.25))
        hz, power = welch(even, 4, nperseg=min(256, len(even)))
        ratio = power[(hz >= 0.04) & (hz < 0.15)].sum() / max(power[(hz >= 0.15) & (hz < 0.4)].sum(), 1e-300)
        rows.append([60 / rr_s.mean(), 1000 * rr_s.std(ddof=1), 1000 * np.sqrt(np.nanmean(steps_s**2)), ratio])
    return _columns(rows, "heart_rate_bpm", "sdnn_ms", "rmssd_ms", "lf_hf")


def breathing(breaths_s: Floats, duration_s: float) -> Statistics:
    """The rate of breathing and its variation in each window. NaN with fewer than five breaths."""
    intervals_s = np.diff(breaths_s)
    kept = (intervals_s[inside] for inside in _windows(breaths_s[1:], duration_s, BODY_WINDOW_S))
    valid = (each[each < BREATH.longest_s] for each in kept)
    rows = [[60 / each.mean(), each.std() / each.mean()] if len(each) > 4 else [np.nan] * 2 for each in valid]
    return _columns(rows, "breaths_per_min", "breath_cv")


def skin_responses_us(eda_us: Floats) -> Floats:
    """The amplitude of each response: a rise from trough to peak that takes 0.5 to 6 s, after a 1 Hz low-pass."""
    smooth = _filtered(eda_us, 1, BODY_HZ)
    troughs, peaks = np.flatnonzero(np.diff(np.diff(smooth) > 0, prepend=False, append=False)).reshape(-1, 2).T
    rise_s = (peaks - troughs) / BODY_HZ
    return (smooth[peaks] - smooth[troughs])[(rise_s >= 0.5) & (rise_s <= 6)]


def skin(eda_us: Floats) -> Statistics:
    """The tonic level and the rates of responses in each window. NaN if it has a gap."""
    rows = []
    for window in whole_windows(eda_us, BODY_WINDOW_S * BODY_HZ):
        rises = skin_responses_us(window)
        counts = [np.count_nonzero(rises >= size_us) * 60 / BODY_WINDOW_S for size_us in (RESPONSE_US, 0.01)]
        rows.append([np.nan] * 3 if np.isnan(window).any() else [float(each) for each in (np.median(window), *counts)])
    return _columns(rows, "eda_us", "responses_per_min", "small_responses_per_min")


def steering(angle_deg: Floats, speed_mps: Floats | None = None, offset_m: Floats | None = None) -> Statistics:
    """The statistics of a minute of steering, every 10 s. NaN if the speed is under 70 km/h, or the lane changes."""
    names = list(_STEERING_LABELS)
    if len(angle_deg) < STEERING_WINDOW:
        return _columns([], *names)
    high_passed = _filtered(angle_deg, 0.1, VEHICLE_HZ, "high")
    low_passed = _filtered(angle_deg, 0.6, VEHICLE_HZ)
    velocity = np.gradient(_filtered(angle_deg, 2, VEHICLE_HZ)) * VEHICLE_HZ
    usable = highway(angle_deg, speed_mps, offset_m)
    rows = []
    for start in range(0, len(angle_deg) - STEERING_WINDOW + 1, STEERING_STEP):
        at = slice(start, start + STEERING_WINDOW)
        if not usable[at].all() or np.ptp(angle_deg[at]) == 0:
            rows.append([np.nan] * len(names))
            continue
        hz, power = welch(high_passed[at], VEHICLE_HZ, nperseg=20 * VEHICLE_HZ)
        band = (hz > 0.0999) & (hz < 3.0001)
        squares = (velocity[at] - velocity[at].mean()) ** 2
        rows.append(
            [
                high_passed[at].std(),
                *(reversals(low_passed[at], gap_deg) for gap_deg in (0.5, 1, 3)),
                float(np.mean(np.abs(velocity[at]) < 1)),
                np.mean(squares**2) / squares.mean() ** 2,
                np.sqrt(np.mean(velocity[at] ** 2)),
                np.average(hz[band], weights=power[band]),
                np.nan if offset_m is None else offset_m[at].std(),
            ]
        )
    return _columns(rows, *names)


def highway(angle_deg: Floats, speed_mps: Floats | None, offset_m: Floats | None) -> Flags:
    """For each sample, whether it is of plain lane keeping at speed."""
    usable = ~np.isnan(angle_deg)
    if speed_mps is not None:
        usable &= speed_mps > HIGHWAY_MPS
    if offset_m is not None:
        usable &= ~(np.abs(np.diff(offset_m, prepend=offset_m[0])) > 1)
    return usable


def reversals(angle_deg: Floats, gap_deg: float) -> int:
    """Markkula and Engström's count of swings between stationary points."""
    change = np.sign(np.diff(angle_deg, prepend=angle_deg[0]))
    stationary = angle_deg[(change == 0) | np.append(change[:-1] * change[1:] < 0, False)]
    count = 0
    for points in (stationary.tolist(), (-stationary).tolist()):
        reference = points[0]
        for point in points:
            if point - reference > gap_deg:
                count += 1
                reference = point
            elif point <= reference:
                reference = point
    return count


def whole_windows(values: Floats, size: int) -> Floats:
    """The values cut into rows of this size. What is left over is dropped."""
    return values[: len(values) // size * size].reshape(-1, size)


def _filtered(values: Floats, cutoff_hz: float, rate_hz: int, kind: str = "low") -> Floats:
    """After a zero-phase Butterworth filter. Straight lines bridge the gaps first, so that they do not spread."""
    known = np.flatnonzero(~np.isnan(values))
    bridged = np.interp(np.arange(len(values)), known, values[known]) if len(known) else values
    filtered: Floats = filtfilt(*butter(2, cutoff_hz, kind, fs=rate_hz), bridged)
    return filtered


def _windows(time_s: Floats, duration_s: float, window_s: int) -> Iterator[slice]:
    """For each whole window of the drive, the slice of `time_s` that lies in it."""
    edges = np.searchsorted(time_s, np.arange(0, duration_s + 0.5, window_s))
    return (slice(first, last) for first, last in pairwise(edges))


def _columns(rows: list[list[float]], *names: str) -> Statistics:
    return dict(zip(names, np.reshape(rows, (-1, len(names))).T, strict=True))
