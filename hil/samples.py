"""What devices and faults do to samples. These are pure functions, so a direct run calls them too."""

import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from ..pipeline.signals import CHANNELS, Floats, Signal
from ..scenarios import InputError
from ..scenarios.faults import KINDS, Fault
from .devices.device import Device, channels_of
from .devices.g29 import FULL_RANGE_DEG
from .devices.shipped import USUAL_LINES, require_carried, usual_devices
from .notices import Notice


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
        for name in set(reached_channels(fault, lines)) & set(result):
            signal = result[name]
            values = signal.values.copy()
            during = fault.covers(signal.time_s)
            values[during] = _under_fault(fault, name, values[during], range_deg)
            result[name] = Signal(values, signal.rate_hz)
    return result


def reached_channels(fault: Fault, lines: Collection[Collection[str]]) -> list[str]:
    """The channels that a fault reaches: some faults take the whole cable of their channel."""
    reached = set(filter(fault.befalls, CHANNELS))
    if fault.kind in ("unplug", "overrun", "garbage"):
        reached = reached.union(*(line for line in lines if reached & set(line)))
    return [name for name in CHANNELS if name in reached]


def idle_faults(
    faults: Sequence[Fault], read: Collection[str], lines: Collection[Collection[str]], duration_s: float
) -> list[Notice]:
    """A notice for each fault that cannot show, as the subject would seem to have survived it."""
    notices = []
    for fault in faults:
        if not set(reached_channels(fault, lines)) & set(read):
            why = f"the subject gets no {' or '.join(filter(fault.befalls, CHANNELS))}"
            notices.append(Notice.of_idle_fault(fault.kind, why))
        elif fault.span_s[0] >= duration_s:
            why = f"it starts at {fault.span_s[0]:g} s, after the drive's end"
            notices.append(Notice.of_idle_fault(fault.kind, why))
    return notices


def quantise(signals: Mapping[str, Signal], devices: Iterable[Device] | None = None) -> dict[str, Signal]:
    """The signals in the ranges and resolutions of these devices, or of the shipped ones.

    A channel that none of them carries is refused.
    """
    devices = usual_devices() if devices is None else list(devices)
    require_carried(signals, devices, "--quantise")
    carriers = {name: device for device in devices for name in channels_of(device)}
    return {
        name: Signal(carriers[name].quantise(name, signal.values), signal.rate_hz) for name, signal in signals.items()
    }


def misfits(signals: Mapping[str, Signal], quantised: Mapping[str, Signal]) -> list[Notice]:
    """A notice for each signal that its device's range or resolution spoils, as that of a recording may."""
    notices = []
    for name, after in quantised.items():
        known = ~np.isnan(after.values)
        given = signals[name].values[known]
        error = after.values[known] - given
        is_spoilt = len(given) and np.ptp(given) > 0 and np.sqrt(np.mean(error**2)) > 0.1 * given.std()
        if is_spoilt or (name == "steering" and _hides_corrections(given, error, after.rate_hz)):
            text = f"{name} does not fit its device's range or resolution, and arrives distorted"
            if not (CHANNELS[name].unit or CHANNELS[name].is_state):
                text += f"; for a recording, give --column {name}=NAME:scaled"
            notices.append(Notice(text))
    return notices


def _hides_corrections(angle_deg: Floats, error_deg: Floats, rate_hz: float) -> bool:
    """Whether the rounding is large against the wheel's usual move in a second, which bends and turns dwarf."""
    moves_deg = np.abs(np.diff(angle_deg[:: round(rate_hz)]))
    return bool(moves_deg.any() and np.median(np.abs(error_deg)) > 0.25 * np.median(moves_deg[moves_deg > 0]))


def _frame_seed(channel: str) -> int:
    """The same number for channels that share a frame of a shipped device, which are lost together."""
    streams = [stream for device in usual_devices() for stream in device.streams]
    numbers = {name: number for number, stream in enumerate(streams) for name in stream.channels}
    return numbers.get(channel, zlib.crc32(channel.encode()))


def _under_fault(fault: Fault, channel: str, values: Floats, range_deg: float) -> Floats:
    match fault.kind:
        case "lost-frames":
            draws = np.random.default_rng([fault.seed or 0, _frame_seed(channel)]).random(len(values))
            return np.where(draws < fault.number("share"), np.nan, values)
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
    known = ~np.isnan(values)
    held = np.inf
    filtered = []
    for value in values[known].tolist():
        change = abs(value - held)
        if change >= 2 * fuzz:
            held = value
        elif change >= fuzz / 2:
            held += (value - held) / (2 if change >= fuzz else 4)
        filtered.append(held)
    result = values.copy()
    result[known] = filtered
    return result
