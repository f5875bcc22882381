"""How the vehicle is controlled in each step of six seconds: corrections at the wheel, and the path in the lane.

A step is measured with the step before it and the one after it in view. Only then can a bend be told from a
correction, and the start of a lane change from a drift. So a window is three steps, and its measures are of the middle.
"""

import numpy as np

from ..signals import Floats, kernel

THIN_HZ = 10  # every signal is averaged down to this, so that its own rate and its fine noise do not matter
STEP = 6 * THIN_HZ  # samples
KNOWN_SHARE = 0.8  # of a window's samples, at least

WHEEL_MEASURES = ("wheel_spread", "wheel_speed", "wheel_peak", "wheel_pause", "wheel_reversals", "wheel_swing")
BEND_TAPS = np.hanning(8 * THIN_HZ + 1) / np.hanning(8 * THIN_HZ + 1).sum()  # keeps what is slower than about 0.1 Hz
STILL_DEG = 0.25  # the wheel pauses while it stays within this range, and a turn back by more is a reversal

LANE_MEASURES = ("lane_stray", "lane_spread", "lane_speed")
LANE_SAMPLES = THIN_HZ // 2  # averaged against the camera's jitter
LANE_JUMP_M = 1.0  # a larger jump of the offset is a lane change
LANE_GAP = 3 * THIN_HZ  # so may be a gap of this many samples
LANE_CENTRE_STEPS = 50  # the memory of the vehicle's usual place in the lane


@kernel
def wheel_measures(windows: Floats) -> Floats:
    """For each window of angles: WHEEL_MEASURES, then how far the wheel's slow part moved, in degrees."""
    out = np.full((len(windows), len(WHEEL_MEASURES) + 1), np.nan)
    reach = len(BEND_TAPS) // 2
    for row in range(len(windows)):
        angle = _bridged(windows[row])
        if not angle[STEP : 2 * STEP].max() > angle[STEP : 2 * STEP].min():
            continue
        slow = np.zeros(STEP + 2)
        for n in range(len(slow)):
            for k in range(len(BEND_TAPS)):
                slow[n] += BEND_TAPS[k] * angle[STEP + n - reach + k]
        fast = angle[STEP : 2 * STEP + 2] - slow
        speed = np.abs(fast[2:] - fast[:-2]) * THIN_HZ / 2
        reversals, swing = _reversals(angle)
        out[row] = (
            np.sqrt(np.mean(fast**2)),
            speed.mean(),
            speed.max(),
            _longest_pause(angle) / THIN_HZ,
            reversals + 1,
            swing + STILL_DEG,
            slow.max() - slow.min(),
        )
    return out


@kernel
def _reversals(angle: Floats) -> tuple[float, float]:
    """How often the wheel turns back in the middle step, and the furthest that it goes there and back again.

    Steering into a bend goes one way only, so it counts for neither.
    """
    count = swing = last_leg = 0.0
    turned_at = extreme = angle[0]
    direction = 0.0
    for n in range(1, 2 * STEP):
        if direction == 0:
            if abs(angle[n] - turned_at) > STILL_DEG:
                direction, extreme = np.sign(angle[n] - turned_at), angle[n]
        elif (angle[n] - extreme) * direction > 0:
            extreme = angle[n]
            if n >= STEP:
                swing = max(swing, min(last_leg, abs(extreme - turned_at)))
        elif abs(angle[n] - extreme) > STILL_DEG:
            last_leg = abs(extreme - turned_at)
            turned_at, extreme, direction = extreme, angle[n], -direction
            count += n >= STEP
    return count, swing


@kernel
def _longest_pause(angle: Floats) -> int:
    """The most samples for which the wheel has been still, at any moment of the middle step."""
    longest = 1
    for end in range(STEP, 2 * STEP):
        low = high = angle[end]
        length = 0
        while length < STEP and high - low <= STILL_DEG:
            length += 1
            low, high = min(low, angle[end - length]), max(high, angle[end - length])
        longest = max(longest, length)
    return longest


@kernel
def lane_changes(windows: Floats) -> Floats:
    """For each window of offsets, 1 if it jumps to another lane, or has a gap in which it may have; otherwise 0."""
    out = np.zeros(len(windows))
    for row in range(len(windows)):
        known = np.flatnonzero(~np.isnan(windows[row]))
        offset = windows[row][known]
        # Over two samples, as one that was averaged across the jump holds a part of it.
        if len(known) > 2 and (np.abs(offset[2:] - offset[:-2]).max() > LANE_JUMP_M or np.diff(known).max() > LANE_GAP):
            out[row] = 1
    return out


@kernel
def lane_measures(windows: Floats, weights: Floats, usual: Floats) -> Floats:
    """For each window of offsets: the RMS distance from the usual place, the SD, and the mean sideways speed.

    `usual` carries the vehicle's usual place, and the sum of the weights of the steps behind it.
    """
    out = np.full((len(windows), len(LANE_MEASURES)), np.nan)
    for row in range(len(windows)):
        offset = _bridged(windows[row])[STEP : 2 * STEP]
        if weights[row] == 0 or not offset.max() > offset.min():
            continue
        path = offset.reshape(-1, LANE_SAMPLES).sum(axis=1) / LANE_SAMPLES
        usual[1] += weights[row]
        usual[0] += (path.mean() - usual[0]) * weights[row] / min(usual[1], LANE_CENTRE_STEPS)
        sideways_mps = np.abs(path[2:] - path[:-2]).mean() * THIN_HZ / (2 * LANE_SAMPLES)
        out[row] = np.sqrt(np.mean((path - usual[0]) ** 2)), path.std(), sideways_mps
    return out


@kernel
def _bridged(window: Floats) -> Floats:
    """The window with straight lines across its gaps. It is all NaN if too little is known."""
    known = np.flatnonzero(~np.isnan(window))
    if len(known) == len(window):
        return window.copy()
    if len(known) < KNOWN_SHARE * len(window):
        return np.full(len(window), np.nan)
    return np.interp(np.arange(len(window)), known, window[known])
