"""What eye trackers do to `eyelid`: other scales, closure in place of opening, and numbers that mean a lost face."""

from collections.abc import Mapping

import numpy as np

from ....pipeline import Signal
from ....pipeline.signals import LEAST_EYE_QUALITY, Flags, Floats
from ....scenarios import InputError
from ...scoring.spans import spans_of
from .formats.part import Part, Trace
from .resampling import usual_step_s

OPEN_RANGE = (0.45, 1.6)  # of the upper quartile
WIDEST = 1.7  # against that quartile: eyes never open so far, but a closure rises further in each blink
LEAP = 0.7  # of the open eye: no lid moves so far in one frame
FASTEST_RISE_PER_S, LEAST_LEAP = 25, 0.4  # so at a high rate, a smaller rise is a leap too
SLOWEST_FOR_BLINKS_HZ = 23.5


def checked_eyelid(part: Part, shift_s: float, signals: Mapping[str, Signal]) -> tuple[Signal, list[str]]:
    """The resampled eyelid, with a gap wherever the face is lost and `eye_quality` does not say so; and notices.

    A wrong scale is refused. `shift_s` turns the times of the part into those of the signals.
    """
    trace, eyelid = part.traces["eyelid"], signals["eyelid"]
    said_lost = signals["eye_quality"].values < LEAST_EYE_QUALITY if "eye_quality" in signals else None
    known = ~np.isnan(trace.values)
    time_s, values = trace.time_s[known] + shift_s, trace.values[known]
    is_code = np.isclose(values, trace.unit.convert(np.array([-1.0])))
    seen = ~is_code
    if said_lost is not None:
        seen &= ~said_lost[(time_s * eyelid.rate_hz).round().astype(np.int64).clip(0, len(said_lost) - 1)]
    if seen.sum() < 2:
        return Signal(_without(eyelid, time_s, is_code, said_lost), eyelid.rate_hz), ["eyelid never sees the face"]
    step_s = usual_step_s(time_s)
    opening = _open_level(part, trace, values[seen])
    shows_blinks = step_s * SLOWEST_FOR_BLINKS_HZ < 1
    shows_leaps = shows_blinks and len(np.unique(values[seen])) > 2  # a flag of open or shut always leaps
    lost = is_code | _leapt_zeros(values / opening, step_s) if shows_leaps else is_code
    checked = _without(eyelid, time_s, lost, said_lost)

    notices = [] if shows_blinks else [f"eyelid has {1 / step_s:.2g} samples a second, too few to time blinks"]
    if lost_s := (np.isnan(checked).sum() - np.isnan(eyelid.values).sum()) / eyelid.rate_hz:
        notices.append(
            f"eyelid is -1, or leaps to or from 0 as no lid can, for {lost_s:.3g} s; that is read as a lost face"
        )
    if said_lost is None and not shows_leaps and (checked == 0).any():
        notices.append("there is no eye_quality, so an eyelid of 0 is read as shut; empty its cells for a lost face")
    return Signal(checked, eyelid.rate_hz), notices


def _open_level(part: Part, trace: Trace, seen: Floats) -> float:
    """What open eyes read, which must be about 1. Zeros are left out, since they may stand for a lost face."""
    above_zero = seen[seen > 0]
    level = float(np.quantile(above_zero, 0.75)) if len(above_zero) else 0.0
    is_upright = np.mean(seen > level / 2) > 0.25 and np.quantile(seen, 0.99) < WIDEST * level
    if OPEN_RANGE[0] <= level <= OPEN_RANGE[1] and is_upright:
        return level
    given = f'--column "eyelid={trace.label}:'
    if trace.unit.from_shut:
        way = f'for a closure in percent, give {given}closure%"; for an opening, {given}fraction" or {given}%"'
    elif is_upright:
        way = f'for percent, give {given}%"; for a length, 1 over that of open eyes: '
        way += f'{given}{trace.unit.factor / level:.3g}"'
    else:
        way = f'for closure in place of opening, give {given}closure" or {given}closure%"'
    raise InputError(
        f"{part.path}: {trace.label}: is mostly about {np.median(seen):.3g}, where open eyes must be about 1 and shut "
        f"ones 0; {way}. To leave it out: --column eyelid="
    )


def _leapt_zeros(values: Floats, step_s: float) -> Flags:
    """The samples of each run of zeros into or out of which the lid leaps. Open eyes are 1."""
    leapt = np.zeros(len(values), dtype=np.bool_)
    rise = np.clip(FASTEST_RISE_PER_S * step_s, LEAST_LEAP, LEAP)
    padded = np.pad(values, 1)
    for first, after in spans_of(values == 0).astype(np.int64).tolist():
        leapt[first:after] = padded[first] > LEAP or padded[after + 1] > rise
    return leapt


def _without(eyelid: Signal, time_s: Floats, lost: Flags, said_lost: Flags | None) -> Floats:
    """The eyelid with NaN at each sample that a lost one of the file has entered, unless that is said already."""
    touched = np.interp(eyelid.time_s, time_s, lost) > 0.02 if len(time_s) else np.isnan(eyelid.values)
    values = eyelid.values.copy()
    for first, after in spans_of(touched).astype(np.int64).tolist():
        if said_lost is None or said_lost[first:after].mean() < 0.5 or values[first:after].min() < 0:
            values[first:after] = np.nan
    return values
