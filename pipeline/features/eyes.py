"""The features of the `eyes` detector: closure, blinks and the lid's opening, as they are and against the start.

Each measure is an amount over a count, such as the seconds shut over the seconds seen. Both are summed over a window.
The lid is on the driver's own scale, which `lids` learns. A row starts with these measures of the last minute:

- perclos: the share of the time seen in which the lid is under 0.3.
- blink_rate_per_min, blink_duration_s: of blinks, which last while the lid is under 0.5, and for less than 1 s.
- long_closures_per_min: those over 0.5 s, unless the lid stays as high as in a glance.
- blink_amplitude, closing_speed_per_s, opening_speed_per_s: a speed is over the middle half of the way.
- lid_opening: the mean of `eyelid` while the lid is over 0.5.

A `_change` is the logarithm of a measure's ratio to the first ten minutes. A `_level` needs no alert start.
"""

from typing import ClassVar, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..signals import CAMERA_HZ, Flags, Floats
from . import blinks
from .blinks import AMPLITUDE, CLOSING_SPEED, DURATION_S, END, HALF, OPENING_SPEED
from .lids import USUAL_S, Lid, seen
from .table import FeatureStream, FeatureTable, no_signal

STEP_S = 6.0
WINDOWS_S = {"1min": 60, "5min": 300}
PERCLOS_BELOW = 0.3  # PERCLOS70: the share of time in which the eye is over 70% shut
SETTLE_S = 60.0  # nothing is compared with the start before the eyes have been seen for this long
STUCK_STEPS = 4  # a reading that has not changed in so many is no longer an eye's
SEEN_SHARE = 0.25  # of the last minute, at least; with less, the eyes count as lost


class EyeMeasure(NamedTuple):
    unit: str  # as it ends the name of the plain feature
    doubt: float  # a window takes in this count of the usual size, so that little evidence shows little change
    floor: float = 0.0  # added to a size that may be 0, as a ratio needs one
    typical: float | None = None  # of an alert driver, if it means the same for any driver and camera


# The counts are minutes for the first four, and blinks for the rest. The typical sizes are those of the Monash data.
MEASURES = {
    "perclos": EyeMeasure(unit="", doubt=0.2, floor=0.01, typical=0.035),
    "long_closures": EyeMeasure(unit="_per_min", doubt=0.2, floor=0.5, typical=0.28),
    "blink_rate": EyeMeasure(unit="_per_min", doubt=0.2, floor=2.0),
    "lid_opening": EyeMeasure(unit="", doubt=0.2),
    "blink_duration": EyeMeasure(unit="_s", doubt=3, typical=0.175),
    "blink_amplitude": EyeMeasure(unit="", doubt=3),
    "closing_speed": EyeMeasure(unit="_per_s", doubt=3),
    "opening_speed": EyeMeasure(unit="_per_s", doubt=3),
}
# The plain ones are of the last minute. They differ too much between people and cameras for a classifier.
PLAIN_EYE_FEATURES = tuple(name + measure.unit for name, measure in MEASURES.items())
CHANGES = tuple(f"{name}_{window}_change" for window in WINDOWS_S for name in MEASURES)
LEVELS = tuple(f"{name}_{window}_level" for window in WINDOWS_S for name in MEASURES if MEASURES[name].typical)

_STEP = round(STEP_S * CAMERA_HZ)  # samples
_HISTORY = round(max(WINDOWS_S.values()) / STEP_S) - 1  # steps
_DOUBTS, _FLOORS, _TYPICAL = np.array([each[1:] for each in MEASURES.values()], dtype=float).T
_AMOUNT, _COUNT = range(2)


class EyeStream(FeatureStream):
    step_s = STEP_S
    has_baseline = True
    context = ("eye_quality",)
    names_by_channel: ClassVar = {"eyelid": (*PLAIN_EYE_FEATURES, *CHANGES, *LEVELS)}

    def __init__(self) -> None:
        super().__init__()
        self._lid = Lid()
        self._past_shares = np.full(_STEP, np.nan)
        self._past_sums = np.zeros((_HISTORY, len(MEASURES), 2))
        self._past_flat = np.zeros(STUCK_STEPS - 1, np.bool_)
        self._start = np.zeros((len(MEASURES), 2))

    def _rows(self, time_s: Floats, steps: dict[str, Floats]) -> FeatureTable:
        eyelid = seen(steps["eyelid"], steps["eye_quality"])
        shares = self._lid.push(eyelid.ravel())
        shares = np.concatenate([self._past_shares, shares])
        self._past_shares = shares[-_STEP:]
        new = _step_sums(eyelid, shares)
        lost = self._is_lost(eyelid)
        new[lost] = 0
        sums = np.concatenate([self._past_sums, new])
        self._past_sums = sums[-_HISTORY:]

        windows = [_window_sums(sums, len(new), round(each_s / STEP_S)) for each_s in WINDOWS_S.values()]
        start = self._start_sums(new)
        usual = _mean(start)
        changes = [np.log((_mean(each, usual) + _FLOORS) / (usual + _FLOORS)) for each in windows]
        levels = [(_mean(each, _TYPICAL) + _FLOORS)[:, ~np.isnan(_TYPICAL)] for each in windows]
        compared = np.hstack([*map(np.nan_to_num, changes), *levels])  # before the first blink, nothing has changed
        compared[start[:, 0, _COUNT] * 60 < SETTLE_S - 1e-6] = np.nan
        values = np.hstack([_mean(windows[0]), compared])
        values[windows[0][:, 0, _COUNT] < SEEN_SHARE] = np.nan
        return FeatureTable(time_s=time_s, names=self.names, values=values, no_signal={"eyelid": lost})

    def _start_sums(self, new: Floats) -> Floats:
        """The sums of the drive's start, as they stand at each new row."""
        running = np.cumsum(np.concatenate([self._start[None], new]), axis=0)
        complete = np.searchsorted(running[:, 0, _COUNT] * 60, USUAL_S - 1e-6)
        start: Floats = running[np.minimum(np.arange(1, len(running)), complete)]
        self._start = start[-1]
        return start

    def _is_lost(self, eyelid: Floats) -> Flags:
        """For each step, whether the eye is not seen at all, or the camera is stuck."""
        flat = np.append(self._past_flat, no_signal(eyelid))
        self._past_flat = flat[len(eyelid) :]
        return np.asarray(np.isnan(eyelid).all(axis=1) | sliding_window_view(flat, STUCK_STEPS).all(axis=1))


def _mean(sums: Floats, expected: Floats | None = None) -> Floats:
    """Each amount over its count, drawn towards the expected size by the measure's doubt. NaN without a count."""
    amounts, counts = sums[..., _AMOUNT], sums[..., _COUNT]
    if expected is not None:
        amounts, counts = amounts + _DOUBTS * expected, counts + _DOUBTS
    means: Floats = amounts / np.where(counts > 0, counts, np.nan)
    return means


def _step_sums(eyelid: Floats, shares: Floats) -> Floats:
    """By step and measure, the amount and the count. `shares` begins a step earlier than the rows of `eyelid`."""
    by_window = [blinks.find_blinks(shares[at : at + 2 * _STEP], CAMERA_HZ) for at in range(0, eyelid.size, _STEP)]
    rows = np.repeat(np.arange(len(eyelid)), [len(each) for each in by_window])
    found = np.concatenate(by_window)
    in_step = (found[:, END] + blinks.AROUND_S * CAMERA_HZ) // _STEP == 1  # a blink counts once its opening is in view
    is_blink = in_step & (found[:, DURATION_S] < blinks.LONGEST_BLINK_S)

    def by_step(which: Floats | Flags) -> Floats:
        return np.bincount(rows, which, len(eyelid)).astype(np.float64)

    def of_blinks(column: int) -> tuple[Floats, Floats]:
        known = is_blink & np.isfinite(found[:, column])
        return by_step(np.where(known, found[:, column], 0)), by_step(known)

    lid, per_minute = shares[_STEP:].reshape(eyelid.shape), 60 * CAMERA_HZ
    seen_min = np.count_nonzero(~np.isnan(lid), axis=1) / per_minute
    sums = {
        "perclos": (np.count_nonzero(lid < PERCLOS_BELOW, axis=1) / per_minute, seen_min),
        "long_closures": (by_step(in_step & (found[:, DURATION_S] > blinks.LONG_S)), seen_min),
        "blink_rate": (by_step(is_blink), seen_min),
        "lid_opening": (
            np.where(lid > HALF, eyelid, 0).sum(axis=1) / per_minute,
            np.count_nonzero(lid > HALF, axis=1) / per_minute,
        ),
        "blink_duration": of_blinks(DURATION_S),
        "blink_amplitude": of_blinks(AMPLITUDE),
        "closing_speed": of_blinks(CLOSING_SPEED),
        "opening_speed": of_blinks(OPENING_SPEED),
    }
    return np.ascontiguousarray(np.array([sums[name] for name in MEASURES]).transpose(2, 0, 1))


def _window_sums(sums: Floats, rows: int, steps: int) -> Floats:
    """For each of the last `rows`, the sum of the `steps` that end with it. They are always added in one order."""
    return sum((sums[len(sums) - rows - back : len(sums) - back] for back in range(steps)), np.zeros(sums[:rows].shape))
