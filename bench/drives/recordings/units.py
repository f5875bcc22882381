"""What each channel is called, the units that it comes in, and what is plausible once it is converted."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ....pipeline import Signal
from ....pipeline.signals import Floats
from ....scenarios.tables.cells import TIME_UNITS, plain


@dataclass(frozen=True)
class Quantity:
    names: str  # a pattern for plain headings; those that end in _cal are Shimmer's
    units: Mapping[str, float] = field(default_factory=dict)  # factors, the bench's own first; none: any will do
    listed: str = ""  # the units, for messages
    rates_hz: tuple[float, float] = (0, math.inf)


_OHMS = {"kohm": 1e-3, "kohms": 1e-3, "ohm": 1e-6, "ohms": 1e-6}  # in megohms, of which microsiemens are the inverse
_SIEMENS = dict.fromkeys(("us", "microsiemens", "microsiemen", "umho"), 1.0) | {"ns": 1e-3, "ms": 1e3, "s": 1e6}
_ANGLES = dict.fromkeys(("deg", "degree", "degrees"), 1.0) | dict.fromkeys(("rad", "radians"), 180 / math.pi)
_SPEEDS = {"mps": 1.0, "m_s": 1.0, "mph": 0.44704, "ft_s": 0.3048} | dict.fromkeys(("km_h", "kmh", "kph"), 1 / 3.6)
_RATES = ("bpm", "rpm", "1_min", "per_min", "breaths_min")
SCALED_PEAK = 7.0  # within the range of every shipped device

SYMBOLS = {"eda": "uS", "resp": "", "ppg": "", "steering": "deg", "lane_offset": "m", "speed": "m/s"}
QUANTITIES = {
    "time": Quantity(
        r"time|time_?stamp|elapsed(_time)?|clock(_time)?|date_?time|\w+_timestamp(sync)?_unix_cal",
        TIME_UNITS,
        "s, ms, us, ns, min, h",
    ),
    "kss": Quantity("kss"),
    "eda": Quantity(
        r"eda|gsr|skin_conductance|\w+_gsr_skin_conductance_cal",
        _SIEMENS | _OHMS,
        "uS, nS, mS, S, kohm, ohm",
        (0.9, 20_000),
    ),
    "resp": Quantity("resp|rsp|respiration", rates_hz=(1.9, 20_000)),
    "ppg": Quantity(r"ppg|bvp|pleth|\w+_ppg_a\d+_cal", rates_hz=(7.9, 20_000)),
    "steering": Quantity("steering(_wheel)?(_angle)?", _ANGLES, "deg, rad", (0.9, 2100)),
    "lane_offset": Quantity(
        "lane_offset", {"m": 1.0, "cm": 0.01, "mm": 0.001, "ft": 0.3048}, "m, cm, mm, ft", (0.9, 2100)
    ),
    "speed": Quantity("speed", _SPEEDS, "m/s, km/h, mph, ft/s", (0.4, 2100)),
}


@dataclass(frozen=True)
class Conversion:
    factor: float = 1.0
    inverse: bool = False
    fitted: bool = False  # centred and scaled, as by the knobs of an amplifier

    def convert(self, values: Floats) -> Floats:
        scaled = values if self.factor == 1 else values * self.factor
        if self.fitted and not np.isnan(scaled).all():
            centred: Floats = scaled - np.nanmedian(scaled)
            return centred * (SCALED_PEAK / float(np.nanmax(np.abs(centred)) or 1))
        return 1 / np.where(scaled > 0, scaled, np.nan) if self.inverse else scaled


def find_unit(quantity: str, name: str) -> Conversion | None:
    units, name = QUANTITIES[quantity].units, plain(name)
    if not units:
        return None if name in _RATES else Conversion(fitted=name == "scaled" and quantity != "kss")
    return Conversion(units[name], name in _OHMS) if name in units else None


def typed_unit(quantity: str, text: str) -> Conversion | None:
    """On the command line a sign or a factor may come first: `-deg`, or `450deg` for an axis from -1 to 1."""
    sign, number, name = re.split(r"^\s*(-?)(\d*\.?\d+(?:e-?\d+)?)?", text, maxsplit=1)[1:]
    unit, factor = find_unit(quantity, name), float(sign + (number or "1"))
    return replace(unit, factor=unit.factor * factor) if unit and factor and math.isfinite(factor) else None


def implausible(channel: str, signal: Signal) -> tuple[str, str] | None:
    """What is wrong with the size of a signal, and the likely unit. A flat or lost one is no matter of units."""
    values = signal.values[~np.isnan(signal.values) & (signal.values != 0)]
    if not len(values):
        return None
    size = float(np.quantile(np.abs(values), 0.95))
    match channel:
        case "eda" if size > 150:
            return f"reaches {size:.4g} µS, which no skin does", "kohm or nS; raw counts need a factor, such as 0.01uS"
        case "eda" if size < 0.001:
            return f"stays under {size:.2g} µS, which no skin does", "S"
        case "speed" if size > 70:
            return f"reaches {size:.4g} m/s", "km/h"
        case "lane_offset" if size > 12:
            return f"reaches {size:.4g} m", "cm"
        case "steering" if size > 1080:
            return f"reaches {size:.4g} degrees", "deg; raw counts need a factor, such as 0.1deg"
        case "steering":
            return _implausible_steering(signal)
    return None


def _implausible_steering(signal: Signal) -> tuple[str, str] | None:
    """Radians on a winding road span as much as degrees on a straight one, but they change far more slowly."""
    changes = np.abs(np.diff(signal.values[:: round(signal.rate_hz)]))
    if len(changes := changes[changes > 1e-9]) < 20:
        return None
    usual, large = np.quantile(changes, [0.5, 0.95])
    if large < 0.4 and usual < 0.1:
        return (
            f"hardly turns {large:.2g} degrees in a second",
            "rad; an axis from -1 to 1 needs a factor, such as 450deg",
        )
    return (f"usually turns {usual:.3g} degrees in a second", "deg") if usual > 40 else None
