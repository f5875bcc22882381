"""What devices and faults do to samples. These are pure functions, so a direct run calls them too."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from ..pipeline.signals import BODY, Floats, Signal
from ..scenarios import InputError
from ..scenarios.faults import KINDS, Fault
from .devices.device import Device
from .devices.g29 import FULL_RANGE_DEG, G29
from .devices.profile import load_profile
from .devices.recorders import Recorders

USUAL_LINES = {"kingfar": BODY, "vehicle": ("lane_offset", "speed")}  # the wheel is on a third
_FRAMES = {"eda": 0, "resp": 1, "ppg": 2, "steering": 3, "lane_offset": 4, "speed": 4}  # who is lost together


def apply_faults(signals: Mapping[str, Signal], faults: Sequence[Fault]) -> dict[str, Signal]:
    """The signals after a drive's faults. One that exists only on wires is refused."""
    refuse_wire_faults(faults)
    return distort(signals, faults, USUAL_LINES.values(), FULL_RANGE_DEG)


def refuse_wire_faults(faults: Iterable[Fault], where: str = "faults") -> None:
    if kinds := dict.fromkeys(fault.kind for fault in faults if KINDS[fault.kind].needs_wires):
        allowed = ", ".join(name for name, kind in KINDS.items() if not kind.needs_wires)
        raise InputError(f"{where}: got {', '.join(kinds)}, which needs --via hil or --unit; without wires: {allowed}")


def distort(
    signals: Mapping[str, Signal], faults: Sequence[Fault], lines: Collection[Collection[str]], range_deg: float
) -> dict[str, Signal]:
    """The signals after those of the faults that lose or distort samples. `lines` are the channels on each cable."""
    result = dict(signals)
    for fault in (each for each in faults if not KINDS[each.kind].needs_wires):
        for name in struck(fault, lines) & set(result):
            signal = result[name]
            values, during = signal.values.copy(), fault.covers(signal.time_s)
            values[during] = _befallen(fault, name, values[during], range_deg)
            result[name] = Signal(values, signal.rate_hz)
    return result


def struck(fault: Fault, lines: Collection[Collection[str]]) -> set[str]:
    """The channels that a fault reaches: some faults take the whole cable of their channel."""
    named = set(fault.channels)
    if fault.kind in ("unplug", "overrun", "garbage"):
        return named.union(*(line for line in lines if named & set(line)))
    return named


def idle_faults(
    faults: Sequence[Fault], read: Collection[str], lines: Collection[Collection[str]], duration_s: float
) -> list[str]:
    """A notice for each fault that cannot show, as the subject would seem to have survived it."""
    notices = []
    for fault in faults:
        if not struck(fault, lines) & set(read):
            notices.append(f"{fault.kind} tested nothing: the subject gets no {' or '.join(fault.channels)}")
        elif fault.span_s[0] >= duration_s:
            notices.append(f"{fault.kind} tested nothing: it starts at {fault.span_s[0]:g} s, after the drive's end")
    return notices


def quantise(signals: Mapping[str, Signal], devices: Iterable[Device] | None = None) -> dict[str, Signal]:
    """The signals in the ranges and resolutions of these devices, or of the shipped ones."""
    if devices is None:
        devices = [*(Recorders(load_profile(name), channels) for name, channels in USUAL_LINES.items()), G29()]
    owners = {name: device for device in devices for stream in device.streams for name in stream.channels}
    return {
        name: Signal(owners[name].quantise(name, signal.values), signal.rate_hz)
        for name, signal in signals.items()
        if name in owners
    }


def misfits(signals: Mapping[str, Signal], quantised: Mapping[str, Signal]) -> list[str]:
    """A notice for each signal that its device's range or resolution spoils, as that of a recording may."""
    notices = []
    for name, after in quantised.items():
        known = ~np.isnan(after.values)
        given, error = signals[name].values[known], (after.values - signals[name].values)[known]
        if len(given) and np.ptp(given) > 0 and np.sqrt(np.mean(error**2)) > 0.1 * given.std():
            fix = f"; for a recording, give --column {name}=NAME:scaled" * (name in ("resp", "ppg"))
            notices.append(f"{name} does not fit its device's range or resolution, and arrives distorted{fix}")
    return notices


def _befallen(fault: Fault, channel: str, values: Floats, range_deg: float) -> Floats:
    match fault.kind:
        case "lost-frames":
            luck = np.random.default_rng([fault.seed or 0, _FRAMES[channel]]).random(len(values))
            return np.where(luck < fault.number("share"), np.nan, values)
        case "wrong-range":
            return np.clip(values * range_deg / fault.number("range_deg"), -range_deg / 2, range_deg / 2)
        case "dead-zone":
            return values - np.clip(values, -fault.number("width_deg"), fault.number("width_deg"))
        case "jitter-filter":
            return _defuzzed(values, fault.number("width_deg"))
        case "stuck-axis":
            return np.where(np.isnan(values), np.nan, next(iter(values[~np.isnan(values)]), np.nan))
        case "startup-zeros":
            return np.where(np.isnan(values), np.nan, 0.0)
    return np.full(len(values), np.nan)  # a dropout, or an unplugged cable


def _defuzzed(values: Floats, fuzz: float) -> Floats:
    """As Linux filters an axis: it ignores the smallest changes, and follows small ones slowly."""
    result, known, held, filtered = values.copy(), ~np.isnan(values), np.inf, []
    for value in values[known].tolist():
        change = abs(value - held)
        if change >= 2 * fuzz:
            held = value
        elif change >= fuzz / 2:
            held += (value - held) / (2 if change >= fuzz else 4)
        filtered.append(held)
    result[known] = filtered
    return result
