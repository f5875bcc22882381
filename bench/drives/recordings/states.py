"""Channels that take only certain values: a few levels, as the indicator does, or a share from 0 to 1."""

import numpy as np

from ....pipeline.signals import CHANNELS, Floats
from ....scenarios import InputError

ROUNDING = 0.002  # a file's own scale may move a value this far from one that is allowed
SIDES = ("indicator_left", "indicator_right")  # a file may have these in place of the indicator


def level_names(quantity: str) -> dict[str, int]:
    """The words in which a file may give the quantity's levels. Empty if it has none."""
    levels = _levels(quantity)
    if "on" in levels:
        return levels | {"true": levels["on"], "false": levels["off"]}
    return levels | {"none": levels["off"]} if "off" in levels else levels


def wanted_of(quantity: str) -> str:
    """What the quantity's values may be, and how to do without it, for the end of a message."""
    levels = _levels(quantity)
    allowed = ", ".join(f"{level} or {name}" for name, level in levels.items()) or "numbers"
    return f"{allowed}. To leave it out: --column {quantity}="


def _levels(quantity: str) -> dict[str, int]:
    if quantity in SIDES:
        return {"on": 1, "off": 0}
    return dict(CHANNELS[quantity].levels) if quantity in CHANNELS else {}


def exact_values(where: str, label: str, channel: str, values: Floats) -> Floats:
    """The values without the rounding of their file. One that the channel cannot take is refused."""
    levels = CHANNELS[channel].levels.values()
    if levels:
        exact = values.round()
        exact.clip(min(levels), max(levels), out=exact)
        exact += 0.0  # turns -0 into 0
    elif CHANNELS[channel].is_share:
        exact = np.clip(values, 0, 1)
    else:
        return values
    errors = values - exact
    wrong = values[np.abs(errors, out=errors) > ROUNDING]
    if not len(wrong):
        return exact
    farthest = wrong[np.abs(wrong).argmax()]
    if levels:
        raise InputError(f"{where}: holds {farthest:g}, a code whose meaning is unknown; allowed: {wanted_of(channel)}")
    raise InputError(
        f"{where}: reaches {farthest:g}; allowed: 0 to 1, and an empty cell for no reading. For percent, give "
        f'--column "{channel}={label}:%"; for grades from 0 to 3, a factor: "{channel}={label}:0.3333"'
    )
