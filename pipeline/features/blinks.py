"""Find blinks in the eyelid, and measure each. A blink lasts for as long as the lid is over half shut."""

import numpy as np

from ..signals import Floats, kernel

# Levels of the lid, on the driver's own scale.
HALF = 0.5
DEEP = 0.4  # a blink goes below this, so that noise about the half is none
SHUT = 0.15  # a lowered gaze stays above this
LONG_S = 0.5  # a longer one is a long closure, or a glance down if the eye is not shut for a third of it
LONGEST_BLINK_S = 1.0  # from here on, it is a microsleep
AROUND_S = 0.5  # the opening before and after a blink is the widest within this time
BRIDGED_S = 0.1  # a gap up to this long is a dropped frame, and does not spoil a blink

# The columns of a row that describes a blink.
END, DURATION_S, AMPLITUDE, CLOSING_SPEED, OPENING_SPEED = range(5)


@kernel
def find_blinks(lid: Floats, rate_hz: int) -> Floats:
    """A row for each blink or longer closure that is seen from start to end, in a lid whose usual opening is 1.

    Its end is a place among the samples. A speed is in usual openings a second, over the middle half of the way.
    """
    lid = _bridged(lid, round(BRIDGED_S * rate_hz))
    around = round(AROUND_S * rate_hz)
    blinks = np.empty((len(lid) // 2 + 1, 5))
    count = after = 0
    for deep in range(len(lid)):
        if deep < after or not lid[deep] < DEEP:
            continue
        first, after = _last_below(lid, deep, -1, HALF), _last_below(lid, deep, 1, HALF) + 1
        end = _crossing(lid, deep, 1, HALF)
        duration_s = (end - _crossing(lid, deep, -1, HALF)) / rate_hz
        if np.isnan(duration_s) or (duration_s > LONG_S and np.mean(lid[first:after] < SHUT) < 1 / 3):
            continue
        bottom = first + int(np.argmin(lid[first:after]))
        closing = np.nanmax(lid[max(first - around, 0) : first]) - lid[bottom]
        opening = np.nanmax(lid[after : after + around]) - lid[bottom]
        speeds = _speed(lid, bottom, -1, closing) * rate_hz, _speed(lid, bottom, 1, opening) * rate_hz
        for column, value in enumerate((end, duration_s, closing, *speeds)):
            blinks[count, column] = value
        count += 1
    return blinks[:count]


@kernel
def _speed(lid: Floats, bottom: int, direction: int, height: float) -> float:
    """The change in a sample, between a quarter and three quarters of this height above the bottom."""
    low = _crossing(lid, bottom, direction, lid[bottom] + height / 4)
    high = _crossing(lid, bottom, direction, lid[bottom] + 3 * height / 4)
    return height / 2 / abs(high - low)


@kernel
def _last_below(lid: Floats, start: int, direction: int, level: float) -> int:
    place = start
    while 0 <= place + direction < len(lid) and lid[place + direction] < level:
        place += direction
    return place


@kernel
def _crossing(lid: Floats, start: int, direction: int, level: float) -> float:
    """The place between two samples at which the lid rises past this level; NaN if it is lost first."""
    below = _last_below(lid, start, direction, level)
    if not 0 <= below + direction < len(lid):
        return np.nan
    return float(below + direction * (level - lid[below]) / (lid[below + direction] - lid[below]))


@kernel
def _bridged(lid: Floats, longest: int) -> Floats:
    """With straight lines across gaps of up to this many samples."""
    bridged = lid.copy()
    last = -1
    for place in range(len(lid)):
        if not np.isnan(lid[place]):
            if last >= 0 and 1 < place - last <= longest + 1:
                for lost in range(last + 1, place):
                    bridged[lost] = lid[last] + (lid[place] - lid[last]) * (lost - last) / (place - last)
            last = place
    return bridged
