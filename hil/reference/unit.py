"""The reference unit's ports and its loop."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np

from ...pipeline.detector import Detector, Needs, closed_after
from ...pipeline.models import TrainedDetector
from ...pipeline.signals import CHANNELS
from ...scenarios import InputError
from ..devices.g29 import FULL_RANGE_DEG
from ..devices.profile import load_profile
from ..devices.shipped import lacking_channels
from .deciding import Decider
from .identity import identity
from .inputs import Input, JoystickInput, ReportInput, SensorInput
from .plug import Plug

PATIENCE_WALL_S, PATIENCE_DRIVE_S = 0.25, 5.0  # in real time, frames may jitter by the less of these
_POLL_S, _FIRST_FRAME_S = 0.002, 2.0


@dataclass(frozen=True)
class Ports:
    alarm: str
    sensors: tuple[tuple[str, str], ...] = ()  # each a device profile and a port
    wheel: str | None = None  # a port of raw reports, or "joystick"
    baud: int = 115200
    range_deg: int = FULL_RANGE_DEG
    report_hz: float = 60


def serve(make: Callable[[], Detector], ports: Ports, lockstep: bool = False, time_scale: float = 1.0) -> None:
    """Answer drive after drive, until the alarm's port goes away. A line RESET on that port starts a new drive."""
    with ExitStack() as current:
        detector = current.enter_context(closed_after(make()))
        inputs = _open(ports, detector)
        if type(detector) is TrainedDetector:
            load_kernels(TrainedDetector(detector.model))
        alarm = Plug(ports.alarm, ports.baud)
        patience_s = 0.0 if lockstep else min(PATIENCE_WALL_S * time_scale, PATIENCE_DRIVE_S)
        while True:
            for each in inputs:
                each.restart()
            drive = _Drive(Decider(detector, [each.streams for each in inputs], patience_s), inputs, alarm)
            alarm.write(f"{identity(detector)}\nREADY\n".encode())
            drive.run(lockstep, time_scale)
            if not alarm.connected:
                return
            current.close()
            detector = current.enter_context(closed_after(make()))


class _Drive:
    def __init__(self, decider: Decider, inputs: Sequence[Input], alarm: Plug) -> None:
        self._decider = decider
        self._inputs = inputs
        self._alarm = alarm
        self._ready_at = time.perf_counter()
        self._started_at: float | None = None

    def run(self, lockstep: bool, time_scale: float) -> None:
        heard = b""
        while self._alarm.connected:
            *lines, heard = (heard[-1000:] + self._alarm.read(0.5 if lockstep else _POLL_S)).split(b"\n")
            for words in map(bytes.split, lines):
                if words == [b"RESET"]:
                    return
                if words[:1] == [b"STEP"]:
                    if not lockstep or len(words) != 3 + len(self._inputs):
                        raise InputError(f"got {b' '.join(words)!r}; the clock or the devices differ from the bench's")
                    self._step(int(words[1]), float(words[2]), [int(word) for word in words[3:]])
            if not lockstep:
                self._poll(time_scale)

    def _step(self, number: int, now_s: float, sizes: Sequence[int]) -> None:
        self._decider.add([each.read(size, now_s) for each, size in zip(self._inputs, sizes, strict=True)], now_s)
        self._alarm.write("".join([*self._decider.answers(now_s), f"ACK {number}\n"]).encode())

    def _poll(self, time_scale: float) -> None:
        """The drive starts with the first frame, or at READY if none follows that soon."""
        now_s = None if self._started_at is None else (time.perf_counter() - self._started_at) * time_scale
        batches = [each.read(None, now_s) for each in self._inputs]
        if self._started_at is None:
            if not any(batches) and time.perf_counter() < self._ready_at + _FIRST_FRAME_S:
                return
            self._started_at = time.perf_counter() if any(batches) else self._ready_at
        self._decider.add(batches, (time.perf_counter() - self._started_at) * time_scale)
        for line in self._decider.answers(now_s or 0.0):
            self._alarm.write(line.encode())


def _open(ports: Ports, detector: Detector) -> list[Input]:
    needs = Needs.of(detector)
    profiles = [load_profile(device) for device, _ in ports.sensors]
    offered = {name for profile in profiles for name in profile.channels} | ({"steering"} if ports.wheel else set())
    context = getattr(detector, "context_channels", ())
    if lacking := lacking_channels(offered, needs.channels, needs.optional_channels, context):
        raise InputError(f"the detector needs {lacking}; give the --sensor or --wheel that sends it")
    inputs: list[Input] = [
        SensorInput(profile, needs.channels, port, ports.baud)
        for profile, (_, port) in zip(profiles, ports.sensors, strict=True)
    ]
    if ports.wheel == "joystick":
        inputs.append(JoystickInput(ports.range_deg))
    elif ports.wheel:
        inputs.append(ReportInput(ports.wheel, ports.baud, ports.range_deg, ports.report_hz))
    return inputs


def load_kernels(spare: TrainedDetector) -> None:
    """Have numba load its kernels now, and not in the middle of a drive."""
    spare.decide({name: np.sin(np.arange(180.0 * CHANNELS[name].rate_hz) / 10) for name in spare.channels})
