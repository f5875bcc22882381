"""Numbers that stand for no reading, such as -999. They become gaps, while a true value of that size stays."""

import numpy as np
from numpy.typing import NDArray

from ....pipeline.signals import CHANNELS, Flags, Floats
from ....scenarios.tables.ratings import are_no_rating
from .units import Conversion

_NINES = (999, 999.9, 999.99, 999.25, 9999, 9999.9, 9999.99, 99999, 999999)
_LIMITS_OF_INTEGERS = (2**15 - 1, 2**15, 2**16 - 1, 2**31 - 1, 2**31, 2**32 - 1)
LONG_CODES = np.array([sign * code for code in (*_NINES, *_LIMITS_OF_INTEGERS) for sign in (1, -1)])
SHORT_CODES = np.array([-1, -9, -99, -99.9, -99.99, 99, 99.9, 99.99, 255])  # which are often true values too
LOW_CODES = np.array([-9, -88, -99, -99.9, -99.99, -777, -888])  # which may be true, but hardly as the lowest value
POSSIBLE = {  # in the bench's units
    "eda": (0, 150),
    "steering": (-1080, 1080),
    "lane_offset": (-12, 12),
    "speed": (0, 90),
    "yaw_rate": (-90, 90),
    "eyelid": (-2, 3),
}
_OF_WAVEFORMS = (-1e12, 1e12)
LEAP = 3  # times the signal's large steps, and those nearby
LEAST_LEAP = 0.05  # of the code, so that a steady signal may step from 998 to 999


def measurements(quantity: str, label: str, values: Floats, unit: Conversion) -> tuple[Floats, tuple[str, ...]]:
    """The values in the bench's unit, with NaN in place of each code; and a notice if there were any."""
    if not len(rows := _rows_of_codes(quantity, values, unit)):
        return unit.convert(values), ()
    codes = " or ".join(f"{code:.10g}" for code in np.unique(values[rows])[:3])
    values = values.copy()
    values[rows] = np.nan
    return unit.convert(values), (f"{label.strip()} is {codes} in {len(rows)} samples, which is read as no reading",)


def _rows_of_codes(quantity: str, values: Floats, unit: Conversion) -> NDArray[np.intp]:
    if quantity == "kss":
        return np.flatnonzero(are_no_rating(values))
    low, high = POSSIBLE.get(quantity, _OF_WAVEFORMS)
    extremes = np.array([np.fmin.reduce(values), np.fmax.reduce(values)])
    is_modest = np.abs(extremes).max() < 998 and not _are_outside(unit.convert(extremes), low, high).any()
    ends_in_code = _are_among(extremes[:1], LOW_CODES)[0]
    if (is_modest and not ends_in_code) or quantity not in (
        *CHANNELS,
        "ecg",
    ):  # the first spares most recordings all that follows
        return np.empty(0, dtype=np.intp)
    if quantity in CHANNELS and CHANNELS[quantity].is_state:
        return np.flatnonzero(_are_among(values, LONG_CODES) & (np.abs(unit.convert(values)) > 1.5))
    rows = np.flatnonzero(~np.isnan(values))
    values = values[rows]
    converted = values if unit.normalise else unit.convert(values)
    impossible, is_long = _are_outside(converted, low, high), _are_among(values, LONG_CODES)
    doubt = 2 if unit.assumed else 1  # without a unit, a value that is a little too large may be in another
    suspect = is_long | (impossible & _are_among(values, SHORT_CODES)) | (np.abs(converted) > doubt * high)
    if ends_in_code:
        suspect |= values == extremes[0]
    return rows[(is_long & impossible) | _are_leapt_to(values, suspect, is_long)]


def _are_outside(values: Floats, low: float, high: float) -> Flags:
    return ~((values >= low) & (values <= high))


def _are_among(values: Floats, codes: Floats) -> Flags:
    """To within the rounding of a file of 16 bits, but closer than a code is to the next whole number."""
    codes = np.sort(codes)
    nearest = codes[np.searchsorted((codes[1:] + codes[:-1]) / 2, values)]
    return np.abs(values - nearest) <= np.minimum(1e-4 * np.abs(nearest), 0.4)


def _are_leapt_to(values: Floats, suspect: Flags, is_long: Flags) -> Flags:
    """The suspects that are held, and lie further from the samples on both sides than the signal steps."""
    if suspect.all() or not suspect.any():
        return is_long  # of a signal that has nothing else, or of none
    others, suspects = values[~suspect], values[suspect]
    steps = np.abs(np.diff(others, prepend=others[0]))
    after = np.cumsum(~suspect)[suspect]  # for each suspect, the place of the next of the others
    nearby = np.pad(steps, (1, 2))[after[:, None] + [0, 2]].max(axis=1)  # the steps before and after the gap
    sides = np.pad(others, 1, constant_values=np.inf)[after[:, None] + np.arange(2)]
    least = np.maximum(LEAP * np.maximum(nearby, np.quantile(steps, 0.99)), LEAST_LEAP * np.abs(suspects))
    leaps = np.abs(sides - suspects[:, None]).min(axis=1) > least
    is_held = ~np.isin(after, after[1:][(np.diff(after) == 0) & (np.diff(suspects) != 0)])
    leapt = suspect.copy()
    leapt[suspect] = leaps & (is_held | is_long[suspect])
    return leapt
