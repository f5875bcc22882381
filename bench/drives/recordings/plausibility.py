"""What sensors can give. A rate or a size outside of that means a wrong unit."""

from dataclasses import dataclass

import numpy as np

from ....pipeline import CHANNELS, Signal
from ....pipeline.signals import Floats
from ....scenarios import InputError
from .formats.part import Part
from .resampling import usual_step_s

COARSE_STEERING_HZ = 10
LEAST_CHANGES = 20  # from second to second, to judge a unit by them
LIKELIER_IN_KOHM = 1000**0.5  # most skins are under this in µS, and so over it in kΩ
ANY_RATE_HZ = (0.4, 20_000)
RATES_HZ = {  # the slowest and fastest that are read, for the channels of which more is known
    "eda": (0.9, 20_000),
    "resp": (1.9, 20_000),
    "ppg": (7.9, 20_000),
    "steering": (0.9, 2100),
    "lane_offset": (0.9, 2100),
    "speed": (0.4, 2100),
    "yaw_rate": (0.9, 2100),
}


@dataclass(frozen=True)
class WrongUnit:
    symptom: str
    likely: str  # the unit that the values are likely in


def check_channel(part: Part, channel: str, signal: Signal, check_units: bool) -> list[str]:
    """Refuse a channel of this file that no sensor could give. Returns notices on one that is only poor."""
    trace = part.traces[channel]
    lost = np.isnan(trace.values)
    known = ~lost if lost.any() else slice(None)  # a slice spares a long recording the copies
    values = trace.values[known]
    if len(values) < 2:
        return [f"{trace.label} is empty"]
    where = f"{part.path}: {trace.label}"
    step_s = usual_step_s(trace.time_s[known])
    rate_hz = 1 / step_s if step_s else 0.0
    slowest_hz, fastest_hz = RATES_HZ.get(channel, ANY_RATE_HZ)
    if CHANNELS[channel].is_state and rate_hz < slowest_hz:
        raise InputError(
            f"{where}: has {rate_hz:.3g} samples a second; allowed: {slowest_hz:g} or more. A state that is logged "
            f"only when it changes cannot be told from one with gaps: repeat it, or give --column {channel}="
        )
    if not slowest_hz <= rate_hz <= fastest_hz:
        raise InputError(
            f"{where}: has {rate_hz:.3g} samples a second; allowed: {slowest_hz:.0g} to {fastest_hz:g}. "
            "If its times are not seconds, give their unit: --column time=NAME:ms"
        )
    if (largest := max(values.max(), -values.min())) > 1e12:
        raise InputError(f"{where}: holds {largest:.3g}, which is no measurement; leave such cells empty")
    if check_units and (wrong := _wrong_unit(channel, signal, trace.unit.assumed)):
        raise InputError(
            f'{where}: {wrong.symptom}; give its unit with --column "{channel}={trace.label}:UNIT", '
            f"likely {wrong.likely}"
        )
    if channel == "steering" and rate_hz < COARSE_STEERING_HZ - 0.1:
        return [f"steering has {rate_hz:.2g} samples a second, too few to show small corrections"]
    if channel == "eda" and np.median(values) < 0:
        return ["eda is mostly negative, so it is not a level of conductance"]
    return []


def _wrong_unit(channel: str, signal: Signal, is_assumed: bool) -> WrongUnit | None:
    """What is wrong with the size of a signal, if anything. A flat or lost one is no matter of units."""
    values = signal.values[~np.isnan(signal.values) & (signal.values != 0)]
    if not len(values):
        return None
    size = float(np.quantile(np.abs(values), 0.95, overwrite_input=True))
    match channel:
        case "eda" if size > 150:
            likely = "kohm or nS; raw counts need a factor, such as 0.01uS"
            return WrongUnit(f"reaches {size:.4g} µS, which no skin does", likely)
        case "eda" if is_assumed and (level := float(np.median(values))) > LIKELIER_IN_KOHM:
            symptom = f"names no unit, and its level of {level:.3g} is likelier in kΩ than in µS"
            return WrongUnit(symptom, "kohm, or else uS")
        case "eda" if size < 0.001:
            return WrongUnit(f"stays under {size:.2g} µS, which no skin does", "S")
        case "speed" if size > 70:
            return WrongUnit(f"reaches {size:.4g} m/s", "km/h")
        case "lane_offset" if size > 12:
            return WrongUnit(f"reaches {size:.4g} m", "cm")
        case "steering" if size > 1080:
            return WrongUnit(f"reaches {size:.4g} degrees", "deg; raw counts need a factor, such as 0.1deg")
        case "steering":
            return _wrong_steering_unit(signal)
        case "yaw_rate" if size > 60:
            return WrongUnit(f"reaches {size:.4g} degrees a second", "deg/s; raw counts need a factor, as 0.01deg/s")
        case "yaw_rate" if is_assumed and size < 1:  # which radians never exceed
            changes = _changes_in_a_second(signal)
            if len(changes) >= LEAST_CHANGES and np.median(changes) < 0.025:
                return WrongUnit(f"names no unit, and is too steady for degrees a second, under {size:.2g}", "rad/s")
    return None


def _wrong_steering_unit(signal: Signal) -> WrongUnit | None:
    """Radians on a winding road span as much as degrees on a straight one, but they change far more slowly."""
    changes = _changes_in_a_second(signal)
    if len(changes) < LEAST_CHANGES:
        return None
    usual, large = np.quantile(changes, [0.5, 0.95])
    in_tenths = changes.min() > 0.05  # the steps of a calm wheel's sensor in degrees; radians have far finer ones
    if large < 0.4 and usual < 0.1 and not in_tenths:
        likely = "rad; an axis from -1 to 1 needs a factor, such as 450deg"
        return WrongUnit(f"hardly turns {large:.2g} degrees in a second", likely)
    if usual > 40:
        return WrongUnit(f"usually turns {usual:.3g} degrees in a second", "deg")
    return None


def _changes_in_a_second(signal: Signal) -> Floats:
    """How far the signal moves from each second to the next, where it moves at all."""
    changes: Floats = np.abs(np.diff(signal.values[:: round(signal.rate_hz)]))
    return changes[changes > 1e-9]
