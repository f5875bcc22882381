"""Bring samples with any time stamps to a channel's own rate. Gaps stay gaps."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from ....pipeline.beats import BEATS
from ....pipeline.signals import Channel, Floats, Signal

PASS_BAND = 0.4  # of the new rate
ROUNDED_STAMP = 0.35  # of a step: as far as two decimals move a stamp at 64 Hz
UNEVEN_STEPS, UNEVEN_S = 3.5, 0.04  # a longer step between stamps than both of these is a gap, not jitter


def usual_step_s(time_s: Floats) -> float:
    """The time between samples. The mean of the ordinary steps undoes the rounding of the stamps."""
    steps = np.diff(time_s)
    if len(steps) and steps.max() < 1.75 * steps.min():
        return float(steps.mean())
    steps = steps[steps > 0]
    return float(steps[steps < 1.75 * np.median(steps)].mean()) if len(steps) else 0.0


def spread_stamps(time_s: Floats, channels: Sequence[Floats]) -> Floats:
    """A time for each row. Where stamps are coarse, or come once a packet, the rows that share one fill its time.

    Rows that merely repeat, and the odd double stamp, are left for `resample` to average.
    """
    repeats = np.diff(time_s) == 0
    differing = any((np.abs(np.diff(values))[repeats] > 0).any() for values in channels)
    if not differing or not 0.2 < repeats.mean() < 1:
        return time_s
    first = np.flatnonzero(np.append(True, ~repeats))
    counts = np.diff(first, append=len(time_s))
    usual_s = usual_step_s(time_s)
    lasts_s = np.diff(time_s[first], append=np.inf)
    steps_s = np.where(lasts_s < 1.75 * usual_s, lasts_s / counts, usual_s / np.maximum(counts, np.median(counts)))
    starts_s = time_s[first]
    if counts[0] < np.median(counts):  # the recording began partway through its first stamp
        steps_s[0] = usual_s / np.median(counts)
        starts_s[0] += usual_s - counts[0] * steps_s[0]
    places = np.arange(len(time_s)) - np.repeat(first, counts)
    spread_s: Floats = np.repeat(starts_s, counts) + places * np.repeat(steps_s, counts)
    return spread_s


def resample(time_s: Floats, values: Floats, channel: Channel, duration_s: float) -> Signal:
    """The samples at the channel's rate. A state holds; anything else is interpolated, after a low-pass if too fast."""
    rate_hz = channel.rate_hz
    out = np.full(round(duration_s * rate_hz), np.nan)
    if not np.isnan(values).any() and _in_step(time_s, rate_hz):  # spares a long recording the copies below
        out[: len(values)] = values[: len(out)]
        return Signal(out, rate_hz)
    rows = np.flatnonzero(~np.isnan(values))
    places = np.rint(time_s[rows] * rate_hz)
    on_grid = np.abs(time_s[rows] * rate_hz - places) < ROUNDED_STAMP
    if len(rows) > 1 and on_grid.all() and np.diff(places).min() == 1 and np.median(np.diff(places)) == 1:
        inside = (places >= 0) & (places < len(out))
        out[places[inside].astype(np.int64)] = values[rows[inside]]
        return Signal(out, rate_hz)

    stamps, first, which = np.unique(time_s[rows], return_index=True, return_inverse=True)
    if len(stamps) < 2:
        return Signal(out, rate_hz)
    counts = np.bincount(which)
    at_stamps = values[rows[first + counts - 1]] if channel.is_state else np.bincount(which, values[rows]) / counts
    step_s = usual_step_s(stamps)
    steps_s = np.diff(stamps)
    skipped_rows = np.diff(rows[first]) > counts[:-1]
    gaps = steps_s > max(UNEVEN_STEPS * step_s, UNEVEN_S)
    gaps |= skipped_rows & (steps_s > max(1.5 * step_s, 1 / rate_hz))
    for start, stop in pairwise([0, *(np.flatnonzero(gaps) + 1), len(stamps)]):
        piece_s, piece = stamps[start:stop], at_stamps[start:stop]
        begin = max(int(np.ceil(piece_s[0] * rate_hz - 0.1)), 0)
        end = min(max(round((piece_s[-1] + step_s) * rate_hz), 0), len(out))
        wanted_s = np.arange(begin, end) / rate_hz
        if channel.is_state:
            out[begin:end] = piece[np.searchsorted(piece_s[1:], wanted_s + 0.1 / rate_hz, side="right")]
            continue
        if channel.name == BEATS:  # the time of the last beat holds
            held = np.searchsorted(piece_s[1:], wanted_s + 1e-9, side="right")
            out[begin:end] = piece[held] + (wanted_s - piece_s[held])
            continue
        if step_s * rate_hz < 0.95:
            piece_s, piece = _low_passed(piece_s, piece, step_s, rate_hz)
        out[begin:end] = np.interp(wanted_s, piece_s, piece)
    return Signal(out, rate_hz)


def _in_step(time_s: Floats, rate_hz: int) -> bool:
    """Whether these are the times of samples 0, 1, 2 and so on at this rate."""
    early_s = np.arange(len(time_s), dtype=np.float64)
    early_s /= rate_hz
    early_s -= time_s
    return len(time_s) > 1 and bool(max(early_s.max(), -early_s.min()) < ROUNDED_STAMP / rate_hz)


def _low_passed(time_s: Floats, values: Floats, step_s: float, rate_hz: int) -> tuple[Floats, Floats]:
    from scipy.signal import sosfiltfilt

    step_s = max(step_s, (time_s[-1] - time_s[0]) / (4 * len(time_s)))  # samples in bursts need no finer grid
    even_s = np.linspace(time_s[0], time_s[-1], round((time_s[-1] - time_s[0]) / step_s) + 1)
    if len(even_s) < 4 or step_s * rate_hz >= 0.95:
        return time_s, values
    band = _butterworth(PASS_BAND * rate_hz * step_s)
    return even_s, sosfiltfilt(
        band, np.interp(even_s, time_s, values), padlen=min(len(even_s) - 1, round(0.5 / step_s))
    )


@lru_cache
def _butterworth(cycles_per_sample: float) -> Floats:
    from scipy.signal import butter

    return np.asarray(butter(8, cycles_per_sample, fs=1, output="sos"))
