"""What a signal's raw values mean: a measurement, a level of a state, or no reading."""

import numpy as np

from ......hil.canbus.dbc import DbcSignal
from ......hil.canbus.words import plain_words
from ......pipeline.signals import Flags, Floats
from ......scenarios import InputError
from ...states import level_names, wanted_of

MOST_CODES = 3  # more values than this outside a stated range mean that the range is wrong
WIDE_BITS = 12  # no measurement of so many bits reaches the ends of them
_WORDS_FOR_VALIDITY = {"valid", "invalid", "validity"}
_WORDS_FOR_QUALITY = {"q", "qf", "qbit", "qualifier"}
_FILLERS = {"b", "d", "bit", "flag", "stat", "status"}
_WORDS_FOR_OFF = {"off", "no", "none", "not", "inactive", "both", "hazard", "standby", "neutral", "idle"}


def readings(slot: DbcSignal, raw: Floats, is_j1939: bool) -> Floats:
    """The raw values, with NaN for the codes of "not available" and "error"."""
    signal, (least, most) = slot.signal, slot.bit_limits
    is_code = np.isin(raw, slot.unavailable) | np.isinf(raw)
    if signal.length >= WIDE_BITS:
        is_code |= (raw == most) | ((raw == least) & signal.is_signed)
    if is_j1939 and signal.length > 1 and not (signal.is_signed or signal.is_float):
        is_reserved = raw >= (0xFB << signal.length - 8 if signal.length >= 8 else most - 1)
        is_code |= is_reserved & ~np.isin(raw, list(slot.names) if signal.length < 8 else [])
    if len(np.unique(raw[(outside := is_outside(slot, raw)) & ~is_code])) <= MOST_CODES:
        is_code |= outside
    return np.where(is_code, np.nan, raw)


def is_outside(slot: DbcSignal, raw: Floats) -> Flags:
    """Which values are outside its stated range. One of 0 to 1 is only what a DBC editor gives each new signal."""
    is_default = (slot.signal.minimum, slot.signal.maximum) == (0, 1)
    low, high = slot.bit_limits if is_default else slot.limits
    return (raw < low) | (raw > high)


def is_validity_of(flag_name: str, signal_name: str) -> bool:
    """Such as `SteeringValid`, `Valid` or `SteeringAngle_D_Qf` for `SteeringAngle`."""
    words, marks = set(plain_words(flag_name).split()), _WORDS_FOR_VALIDITY | _WORDS_FOR_QUALITY
    return bool(words & marks) and words - marks - _FILLERS <= set(plain_words(signal_name).split())


def says_invalid(flag: DbcSignal, raw: Floats) -> Flags:
    """By its value table, or else by its name. A bare `Validity` or `Qf` may be either way round, and says nothing."""
    if flag.unavailable:
        return np.isin(raw, flag.unavailable)
    words = plain_words(flag.signal.name).split()
    if flag.signal.length > 1 or not {"valid", "invalid"} & set(words):
        return np.zeros(len(raw), bool)
    return np.equal(raw, 1 if "invalid" in words else 0)


def physical(slot: DbcSignal, raw: Floats) -> Floats:
    return raw * slot.signal.scale + slot.signal.offset


def named_level(quantity: str, name: str) -> int | None:
    """The level that an entry of a value table stands for, such as 1 for `Left_On`."""
    levels, words = level_names(quantity), set(plain_words(name).split())
    if words & _WORDS_FOR_OFF or {"left", "right"} <= words:
        return levels["off"]
    meant = {levels[word] for word in words & levels.keys()}
    if not meant and "active" in words and "on" in levels:
        return levels["on"]
    return meant.pop() if len(meant) == 1 else None


def levels(where: str, quantity: str, slot: DbcSignal, raw: Floats) -> Floats:
    """A state's levels, by the value table. Without one, or for a plain flag, they are its numbers."""
    values = physical(slot, raw)
    for code in np.unique(raw[~np.isnan(raw)]).tolist() if slot.names else ():
        name = slot.names.get(code, "")
        if (level := named_level(quantity, name)) is not None:
            values[raw == code] = level
        elif slot.signal.length > 1 and (name or code):
            raise InputError(
                f"{where}: holds {name or int(code)!r}; allowed: {wanted_of(quantity)}. "
                "Or say what its values mean in a file with [can.send], and give that as --dbc"
            )
    return values
