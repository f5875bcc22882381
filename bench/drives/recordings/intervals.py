"""Beats from a list of their intervals. The intervals give the rhythm, and any time stamps show what was left out."""

import numpy as np

from ....pipeline.beats import LONGEST_INTERVAL_S, SHORTEST_INTERVAL_S
from ....pipeline.signals import Flags, Floats

USUAL_INTERVALS_S = (0.3, 2.0)  # the median of any heart's lies between these
LOOK_AHEAD = 10  # a radio delays most stamps, but hardly every one of so many
SLACK = 0.6  # of the usual interval: if the stamps run further ahead of the intervals, a beat is missing
LEAST_TO_JUDGE = 30  # intervals
HELD_SHARE = 0.7  # rows repeat an interval if fewer differ from the last, and they span less of their sum


def are_intervals(values_s: Floats) -> bool:
    """Whether these could be the times between heartbeats."""
    known_s = np.abs(values_s[~np.isnan(values_s) & (values_s != 0)])
    return bool(len(known_s) and USUAL_INTERVALS_S[0] <= np.median(known_s) <= USUAL_INTERVALS_S[1])


def end_to_end(intervals_s: Floats) -> tuple[Floats, int]:
    """When each interval of a list without times ends, and how many are unknown: those count as the usual one."""
    lengths_s = _without_signs(intervals_s)
    unknown = np.isnan(lengths_s)
    return np.cumsum(np.where(unknown, np.nanmedian(lengths_s), lengths_s)), int(unknown.sum())


def stamped_beats(stamps_s: Floats, intervals_s: Floats) -> tuple[Floats, Flags] | None:
    """The times of the beats, and for each whether the next follows it with none missed.

    None if the stamps show that these are not the intervals of single beats, but readings by the clock.
    """
    stamps_s, intervals_s = _one_for_each_beat(stamps_s, intervals_s)
    sums_s = np.cumsum(intervals_s)
    starts_s = _chain_starts_s(stamps_s - sums_s, SLACK * float(np.median(intervals_s)))
    is_first = np.diff(starts_s, prepend=np.inf) != 0
    if _are_readings(stamps_s, intervals_s, is_first):
        return None
    ends_s = starts_s + sums_s
    is_possible = (intervals_s >= SHORTEST_INTERVAL_S) & (intervals_s <= LONGEST_INTERVAL_S)
    firsts = np.flatnonzero(is_first)
    beats_s = np.insert(ends_s, firsts, (ends_s - intervals_s)[firsts])
    is_followed = np.append(np.insert(is_possible, firsts, False)[1:], False)
    # Where a chain starts before the last has ended, as after repeated rows, the earlier one gives way.
    is_in_order = beats_s < np.append(np.minimum.accumulate(beats_s[::-1])[::-1][1:], np.inf)
    return beats_s[is_in_order], (is_followed & np.append(is_in_order[1:], False))[is_in_order]


def _without_signs(intervals_s: Floats) -> Floats:
    """Zephyr changes the sign at each beat. Elsewhere an interval of 0 or less stands for an unknown one."""
    alternates = np.count_nonzero(intervals_s < 0) > 0.5 * np.count_nonzero(intervals_s > 0)
    lengths_s = np.abs(intervals_s) if alternates else intervals_s
    return np.where(lengths_s > 0, lengths_s, np.nan)


def _one_for_each_beat(stamps_s: Floats, intervals_s: Floats) -> tuple[Floats, Floats]:
    """Without unknown intervals, and without the repeats of a recorder that holds each until the next beat."""
    lengths_s = _without_signs(intervals_s)
    rows = np.flatnonzero(~np.isnan(lengths_s))
    changes = np.diff(intervals_s[rows], prepend=np.inf) != 0
    is_held = changes.mean() < HELD_SHARE and np.ptp(stamps_s[rows]) < HELD_SHARE * lengths_s[rows].sum()
    rows = rows[changes] if is_held else rows
    return stamps_s[rows], lengths_s[rows]


def _chain_starts_s(offsets_s: Floats, slack_s: float) -> Floats:
    """For each interval, the offset of its unbroken chain: that of the least delayed stamp near the chain's start."""
    padded_s = np.pad(offsets_s, (0, LOOK_AHEAD - 1), constant_values=np.inf)
    least_s = np.lib.stride_tricks.sliding_window_view(padded_s, LOOK_AHEAD).min(axis=1)
    starts_s = []
    start_s = np.inf
    for offset_s, least_ahead_s in zip(offsets_s.tolist(), least_s.tolist(), strict=True):
        if least_ahead_s > start_s + slack_s or offset_s < start_s - slack_s:
            start_s = least_ahead_s
        starts_s.append(start_s)
    return np.array(starts_s)


def _are_readings(stamps_s: Floats, intervals_s: Floats, is_first: Flags) -> bool:
    """Whether the rows come at a fixed rate whatever the heart does, or seldom agree with their stamps."""
    if len(stamps_s) < LEAST_TO_JUDGE:
        return False
    steps_s = np.diff(stamps_s)
    misfits_s = np.minimum(np.abs(steps_s - intervals_s[1:]), np.abs(steps_s - intervals_s[:-1]))
    if np.ptp(steps_s) < 0.1 * np.median(steps_s) and np.mean(misfits_s) > 0.01:
        return True
    # Stamps that are exact agree one by one, in however short runs. A radio's agree only over long runs.
    return bool(np.mean(misfits_s < 0.02) < 0.3 and is_first.mean() > 1 / (2 * LOOK_AHEAD))
