"""Put a drive on a rig's cables."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np

from ..pipeline.signals import Signal
from ..scenarios.faults import Fault
from .canbus.bus import Bus
from .canbus.playback import LoggedLine, Playback
from .canbus.sender import Sender
from .devices.device import channels_of
from .devices.g29 import FULL_RANGE_DEG, pedals
from .samples import distort
from .units.cables import Cable, Can, Wheel
from .units.file import Rig
from .wires.gadget import Gadget
from .wires.line import Line
from .wires.links import Link, open_link
from .wires.uinput import Uinput


def wire(
    rig: Rig,
    folder: Path,
    signals: Mapping[str, Signal],
    faults: Sequence[Fault],
    stack: ExitStack,
    playback: Playback | None = None,
) -> list[Line]:
    """A line for each device. `stack` closes their ports."""
    devices = rig.devices(folder)
    for device in devices:
        if isinstance(device, Sender):
            device.prepare({name: signals[name] for name in signals if not (playback and name in playback.channels)})
    carried = [channels_of(device) for device in devices]
    duration_s = min(signal.duration_s for signal in signals.values())
    range_deg = rig.wheel.range_deg if rig.wheel else FULL_RANGE_DEG
    # A frame of several samples is lost whole, which its schedule sees to.
    streams = [stream for device in devices for stream in device.streams]
    packed = {name for stream in streams if stream.samples_per_frame > 1 for name in stream.channels}
    others = [fault for fault in faults if fault.kind != "lost-frames"]
    sent = distort(signals, faults, carried, range_deg)
    sent |= distort({name: signals[name] for name in signals if name in packed}, others, carried, range_deg)
    if rig.wheel and "steering" in signals:
        sent |= _pedals(signals, faults)
    lines: list[Line] = []
    for cable, device in zip(rig.cables, devices, strict=True):
        link = connect(cable.name, cable, folder, rig.timeout, stack)
        if isinstance(device, Sender) and playback:
            lines.append(
                LoggedLine(
                    device, link, playback, signals=sent, as_logged=signals, faults=faults, duration_s=duration_s
                )
            )
        else:
            byte_s = device.byte_s if isinstance(device, Sender) else cable.byte_s
            lines.append(Line(device, link, byte_s, sent, faults, duration_s))
    return lines


def connect(name: str, cable: Cable, folder: Path, timeout_s: float, stack: ExitStack) -> Link:
    return stack.enter_context(closing(_open(name, cable, folder, timeout_s)))


def _open(name: str, cable: Cable, folder: Path, timeout_s: float) -> Link:
    is_path = "/" in cable.port and "://" not in cable.port
    port = str((folder / cable.port).absolute()) if is_path else cable.port
    if isinstance(cable, Can) and cable.interface:
        return Bus(name, port, cable)
    if isinstance(cable, Wheel) and cable.is_gadget:
        return Gadget(name, port)
    if isinstance(cable, Wheel) and port == "uinput":
        return Uinput(name)
    return open_link(name, port, cable.baud, cable.parity, timeout_s)


def _pedals(signals: Mapping[str, Signal], faults: Sequence[Fault]) -> dict[str, Signal]:
    steering = signals["steering"]
    pressed = pedals(signals.get("speed", Signal(np.zeros(len(steering.values)), steering.rate_hz)))
    for fault in faults:
        if fault.kind == "startup-zeros":  # an axis at 0 is a pedal half pressed
            for pedal in pressed.values():
                pedal.values[fault.covers(pedal.time_s)] = 0.5
    return pressed
