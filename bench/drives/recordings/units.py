"""What a file may call each quantity, and how the units that it comes in convert to the bench's."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ....pipeline.signals import CHANNELS, Channel, Floats
from ....scenarios.tables.cells import KSS_HEADINGS, TIME_HEADINGS, TIME_UNITS, plain, plain_unit
from .heart_columns import ECG_PATTERN, INTERVAL_UNITS, RR_PATTERN
from .states import SIDES

SCALED_PEAK = 7.0  # within the range of every shipped device


@dataclass(frozen=True, kw_only=True)
class UnitFamily:
    """The units that convert to one of the bench's. An empty family is that of a waveform, which may have any."""

    factors: Mapping[str, float] = field(default_factory=dict)  # by each unit's plain spellings
    listed: str = ""  # for messages
    may_be_bare: bool = False  # a number without a unit is in the bench's, under any heading


_OF_MEGOHMS = {"": 1e-6, "k": 1e-3, "kilo": 1e-3, "meg": 1.0, "mega": 1.0}  # of which microsiemens are the inverse
_OHMS = {f"{prefix}{ohm}": factor for prefix, factor in _OF_MEGOHMS.items() for ohm in ("ohm", "ohms")}
_MICROSIEMENS = ("us", "usiemens", "u_siemens", "microsiemens", "microsiemen", "micro_siemens", "umho", "micromho")
_SIEMENS = dict.fromkeys(_MICROSIEMENS, 1.0) | {"ns": 1e-3, "ms": 1e3, "s": 1e6}
_ANGLES = dict.fromkeys(("deg", "degree", "degrees"), 1.0) | dict.fromkeys(("rad", "radians"), 180 / math.pi)
_SPEEDS = {"mps": 1.0, "m_s": 1.0, "mph": 0.44704, "ft_s": 0.3048} | dict.fromkeys(("km_h", "kmh", "kph"), 1 / 3.6)
_TURNING = {f"{angle}{per}": factor for angle, factor in _ANGLES.items() for per in ("_s", "_sec", "_per_s", "ps")}
_SHARES = UnitFamily(
    factors=dict.fromkeys(("percent", "pct", "0_100"), 0.01) | dict.fromkeys(("fraction", "0_1"), 1.0),
    listed="%, fraction",
    may_be_bare=True,
)
_CLOSURES = {"closure": 1.0, "closure_percent": 0.01}  # 0 for open eyes
_OPENINGS = UnitFamily(
    factors={**_SHARES.factors, **_CLOSURES},
    listed="%, fraction, closure, closure%, or for a length 1 over that of open eyes, such as 0.09 for 11 mm",
    may_be_bare=True,
)
# What a waveform is never in: a rate, such as breaths a minute, or the length of a beat or a breath.
_RATE = (
    r"(?!m?l_|lit)(\w+_)?(per_?)?(min(uten?|uto)?|分钟?)(_?1)?|(breaths?|beats?|counts?|br?|r|c)_?(p_?|per_)?m(in)?"
    r"|(\w+_)?(rate|frequency|bpm)(_\w+)?|hr|rr|hz|1_s|s_1|m?s(ec)?"
)

# By `Channel.unit`. A channel whose unit is not here is read in that unit only.
UNIT_FAMILIES = {
    "": UnitFamily(),
    "uS": UnitFamily(factors=_SIEMENS | _OHMS, listed="uS, nS, mS, S, Mohm, kohm, ohm"),
    "deg": UnitFamily(factors=_ANGLES, listed="deg, rad"),
    "deg/s": UnitFamily(factors=_TURNING | {"dps": 1.0}, listed="deg/s, rad/s"),
    "m": UnitFamily(factors={"m": 1.0, "cm": 0.01, "mm": 0.001, "ft": 0.3048}, listed="m, cm, mm, ft"),
    "m/s": UnitFamily(factors=_SPEEDS, listed="m/s, km/h, mph, ft/s"),
}


@dataclass(frozen=True, kw_only=True)
class Quantity:
    """What a column can hold: time, the KSS or a channel."""

    pattern: str  # matches its headings, once they are plain and without their unit
    units: UnitFamily = UnitFamily()
    fallbacks: tuple[str, ...] = ()  # further patterns, the best first, for a file with no heading that matches that
    own_headings: tuple[str, ...] = ()  # under these it is in the bench's unit, unless the file says otherwise


def _at_sites(names: str, *sites: str) -> tuple[str, ...]:
    """Patterns for a signal with the place or the kind of its sensor, as `Resp chest` and `finger PPG` are."""
    return tuple(rf"({names})_?({site})|({site})_?({names})" for site in sites)


# Headings that end in `cal` are Shimmer's.
_FALLBACKS = {
    "eda": (
        r"(\w+_)?gsr_(skin_)?conductance_cal",
        r"(\w+_)?gsr(_(skin_)?resistance)?_cal",
        *_at_sites("eda|gsr", "conductance|signal", "fingers?|hand|palm", "wrist", "foot", "resistance"),
        "skin_resistance",
    ),
    "resp": (
        "breathing|respiratory_effort|resp_effort",
        *_at_sites("resp|rsp|respiration|breathing|effort", "chest|thora(x|cic)|thor?", "belt|signal|wave(form)?"),
        *_at_sites("resp|rsp|respiration|breathing|effort", "abdom(en|inal)|abdo?"),
    ),
    "ppg": (
        r"(\w+_)?ppg(_a\d+)?_cal",
        *_at_sites("ppg|bvp|pleth", "finger|signal|wave(form)?", "ear(lobe)?", "wrist", "forehead"),
    ),
}
_TIME = Quantity(
    pattern=rf"{TIME_HEADINGS}|\w+_timestamp(sync)?_unix_cal",
    fallbacks=(
        r"(\w+_)?timestamp(sync)?_(formatted)?unix_cal",
        r"(?!\w*system)(\w+_)?time_?stamp_cal",
        r"(\w+_)?system_timestamp_cal",
    ),
    units=UnitFamily(factors=TIME_UNITS, listed="s, ms, us, ns, min, h"),
)
_LAMP = "(turn_?)?indicator|turn_?signal|blinker"
_SIDES = {
    name: Quantity(pattern=rf"({_LAMP})_?{side}|{side}_?({_LAMP})")
    for name, side in zip(SIDES, ("left", "right"), strict=True)
}
_BEAT_SOURCES = {
    "ecg": Quantity(pattern=ECG_PATTERN),
    "rr": Quantity(
        pattern=RR_PATTERN,
        units=UnitFamily(factors={each: TIME_UNITS[each] for each in INTERVAL_UNITS}, listed="ms, s", may_be_bare=True),
    ),
}


def quantities() -> dict[str, Quantity]:
    """By name: time, the KSS, each channel of the table, the indicator's sides, and what heartbeats are taken from."""
    channels = {name: _quantity_of(channel) for name, channel in CHANNELS.items()}
    return (
        {"time": _TIME, "kss": Quantity(pattern="kss", fallbacks=(KSS_HEADINGS,))} | channels | _SIDES | _BEAT_SOURCES
    )


def _quantity_of(channel: Channel) -> Quantity:
    own_headings = (channel.name, plain(channel.column))
    only_its_own = UnitFamily(factors={plain(channel.unit): 1.0}, listed=channel.unit)
    units = _SHARES if channel.is_share else UNIT_FAMILIES.get(channel.unit, only_its_own)
    return Quantity(
        pattern="|".join([*own_headings, *channel.aliases]),
        units=_OPENINGS if channel.name == "eyelid" else units,
        fallbacks=_FALLBACKS.get(channel.name, ()),
        own_headings=own_headings,
    )


@dataclass(frozen=True, kw_only=True)
class Conversion:
    """From a file's unit to the bench's."""

    factor: float = 1.0
    inverse: bool = False  # as from resistance to conductance
    from_shut: bool = False  # 1 less the value, as from the closure of an eye to its opening
    normalise: bool = False  # centre on the median, and scale to SCALED_PEAK
    assumed: bool = False  # neither the file nor the user named a unit
    spelling: str = field(default="", compare=False)  # as --column takes it, without a sign
    typed_sign: str = ""  # "+" or "-" if the user said which way up the signal is

    def convert(self, values: Floats) -> Floats:
        scaled = values if self.factor == 1 else values * self.factor
        if self.from_shut:
            return 1 - scaled
        if self.normalise and not np.isnan(scaled).all():
            centred: Floats = scaled - np.nanmedian(scaled)
            return centred * (SCALED_PEAK / float(np.nanmax(np.abs(centred)) or 1))
        return 1 / np.where(scaled > 0, scaled, np.nan) if self.inverse else scaled


def find_unit(quantity: str, spelling: str) -> Conversion | None:
    """The conversion from the unit that is spelt so, or None if the quantity cannot be in it."""
    units = quantities()[quantity].units
    name = plain_unit(spelling)
    if name == "-" and units.may_be_bare:  # the sign of a number without a dimension
        name = ""
    if units.factors and (name or not units.may_be_bare):
        if name not in units.factors:
            return None
        return Conversion(
            factor=units.factors[name], inverse=name in _OHMS, from_shut=name in _CLOSURES, spelling=spelling
        )
    if quantity != "kss" and re.fullmatch(_RATE, name):
        return None
    if name == "scaled" and quantity in CHANNELS:
        return None if CHANNELS[quantity].is_state else Conversion(normalise=True, spelling=name)
    return Conversion()


def typed_unit(quantity: str, text: str) -> Conversion | None:
    """As `find_unit`, but a sign or a factor may come first: `-deg`, or `450deg` for an axis from -1 to 1."""
    sign, number, spelling = re.split(r"^\s*([-+]?)(\d*\.?\d+(?:e-?\d+)?)?", text, maxsplit=1)[1:]
    unit = find_unit(quantity, spelling)
    factor = float(sign + (number or "1"))
    if not (unit and factor and math.isfinite(factor)):
        return None
    unsigned = text.strip().removeprefix(sign)
    typed_sign = sign or ("+" if unsigned == "1" else "")
    return replace(unit, factor=unit.factor * factor, spelling=unsigned, typed_sign=typed_sign)
