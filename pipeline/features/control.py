"""How the vehicle is controlled in each step of six seconds: corrections at the wheel, and the path in the lane.

A step is measured with the step before it and the one after it in view. Only then can a bend be told from a
correction, and the start of a lane change from a drift. So a window is three steps, and its measures are of the middle.
"""

import numpy as np

from ..signals import Flags, Floats, kernel

THIN_HZ = 10  # every signal is averaged down to this, so that its own rate and its fine noise do not matter
STEP = 6 * THIN_HZ  # samples
MIDDLE = slice(STEP, 2 * STEP)
KNOWN_SHARE = 0.8  # of a window's samples, at least

WHEEL_MEASURES = ("wheel_spread", "wheel_speed", "wheel_peak", "wheel_pause", "wheel_reversals", "wheel_swing")
BEND_TAPS = np.hanning(8 * THIN_HZ + 1) / np.hanning(8 * THIN_HZ + 1).sum()  # keeps what is slower than about 0.1 Hz
STILL_DEG = 0.25  # the wheel pauses while it stays within this range, and a turn back by more is a reversal

LANE_MEASURES = ("lane_stray", "lane_spread", "lane_speed")
LANE_SAMPLES = THIN_HZ // 2  # averaged against the camera's jitter
LANE_JUMP_M = 1.0  # a larger jump of the offset is a lane change
LANE_GAP = 3 * THIN_HZ  # so may be a gap of this many samples
LARGEST_STRAY_M = 0.6  # counts as no more, so that one swerve does not pass for weaving
LANE_CENTRE_STEPS = 50  # the memory of the vehicle's usual place in the lane


def wheel_measures(windows: Floats) -> tuple[Floats, Floats]:
    """For each window of angles: WHEEL_MEASURES, and how far the wheel's slow part moved, in degrees."""
    angle = _bridged(windows)
    slow = _slow_part(angle)
    fast = angle[:, MIDDLE] - slow
    speed = np.abs(fast[:, 2:] - fast[:, :-2]) * THIN_HZ / 2
    reversals, swing_deg = _reversals(angle)
    measures = np.column_stack(
        [
            np.sqrt(np.mean(fast**2, axis=1)),
            speed.mean(axis=1),
            speed.max(axis=1),
            _longest_pauses(angle) / THIN_HZ,
            reversals + 1,  # as a ratio needs a size
            swing_deg + STILL_DEG,
        ]
    )
    measures[~(np.ptp(angle[:, MIDDLE], axis=1) > 0)] = np.nan
    return measures, np.ptp(slow, axis=1)


def lane_changes(windows: Floats) -> Flags:
    """For each window of offsets, whether it jumps to another lane, or has a gap in which it may have."""
    jumps_m, gaps = _largest_jumps(windows)
    return (jumps_m > LANE_JUMP_M) | (gaps > LANE_GAP)


def lane_measures(windows: Floats, weights: Floats, usual: Floats) -> Floats:
    """For each window of offsets: the RMS distance from the usual place, the SD, and the mean sideways speed.

    `usual` carries the vehicle's usual place, and the sum of the weights of the steps behind it.
    """
    path = _bridged(windows)[:, MIDDLE].reshape(len(windows), -1, LANE_SAMPLES).mean(axis=2)
    path[~(np.ptp(path, axis=1) > 0)] = np.nan
    stray = path - _usual_places(path.mean(axis=1), weights, usual)[:, None]
    sideways_mps = np.abs(path[:, 2:] - path[:, :-2]).mean(axis=1) * THIN_HZ / (2 * LANE_SAMPLES)
    stray_m = np.minimum(np.sqrt(np.mean(stray**2, axis=1)), LARGEST_STRAY_M)
    return np.column_stack([stray_m, path.std(axis=1), sideways_mps])


@kernel
def _slow_part(angles: Floats) -> Floats:
    """For each window, the low-passed angles of its middle step."""
    slow = np.zeros((len(angles), STEP))
    first = STEP - len(BEND_TAPS) // 2
    for row in range(len(angles)):
        for k in range(len(BEND_TAPS)):
            for n in range(STEP):
                slow[row, n] += BEND_TAPS[k] * angles[row, first + n + k]
    return slow


@kernel
def _reversals(angles: Floats) -> tuple[Floats, Floats]:
    """For each window, how often the wheel turns back in the middle step, and the furthest it goes there and back.

    Steering into a bend goes one way only, so it counts for neither.
    """
    counts, swings = np.zeros(len(angles)), np.zeros(len(angles))
    for row in range(len(angles)):
        turned_at = extreme = angles[row, 0]
        direction = last_leg = 0.0
        for n in range(1, 2 * STEP):
            change = angles[row, n] - extreme
            if change * direction > 0:
                extreme = angles[row, n]
            elif abs(change) > STILL_DEG:
                counts[row] += n >= STEP and direction != 0
                last_leg = abs(extreme - turned_at)
                turned_at, extreme, direction = extreme, angles[row, n], np.sign(change)
            else:
                continue
            if n >= STEP:
                swings[row] = max(swings[row], min(last_leg, abs(extreme - turned_at)))
    return counts, swings


@kernel
def _longest_pauses(angles: Floats) -> Floats:
    """For each window, the most samples for which the wheel has been still, at any moment of the middle step."""
    longest = np.ones(len(angles))
    for row in range(len(angles)):
        for end in range(STEP, 2 * STEP):
            low = high = angles[row, end]
            length = 0
            while length < STEP and high - low <= STILL_DEG:
                length += 1
                low, high = min(low, angles[row, end - length]), max(high, angles[row, end - length])
            longest[row] = max(longest[row], length)
    return longest


@kernel
def _largest_jumps(offsets: Floats) -> tuple[Floats, Floats]:
    """For each window, the largest change over two known samples, and the most lost ones in a row.

    Over two, because a sample that was averaged across a jump holds a part of it.
    """
    jumps, gaps = np.zeros(len(offsets)), np.zeros(len(offsets))
    for row in range(len(offsets)):
        last = before_last = np.nan
        lost = 0
        for offset in offsets[row]:
            lost = lost + 1 if np.isnan(offset) else 0
            gaps[row] = max(gaps[row], lost)
            if not lost:
                if abs(offset - before_last) > jumps[row]:
                    jumps[row] = abs(offset - before_last)
                before_last, last = last, offset
    return jumps, gaps


@kernel
def _usual_places(places: Floats, weights: Floats, usual: Floats) -> Floats:
    """The running mean of these places, by their weights."""
    out = np.empty(len(places))
    for row in range(len(places)):
        if weights[row] > 0 and not np.isnan(places[row]):
            usual[1] += weights[row]
            usual[0] += (places[row] - usual[0]) * weights[row] / min(usual[1], LANE_CENTRE_STEPS)
        out[row] = usual[0]
    return out


def _bridged(windows: Floats) -> Floats:
    """The windows with straight lines across their gaps. One is all NaN if too little of it is known."""
    lost = np.isnan(windows)
    enough = lost.mean(axis=1) <= 1 - KNOWN_SHARE
    bridged = np.where(enough[:, None], windows, np.nan)
    samples = np.arange(windows.shape[1])
    for row in np.flatnonzero(enough & lost.any(axis=1)):
        bridged[row] = np.interp(samples, samples[~lost[row]], windows[row, ~lost[row]])
    return bridged
