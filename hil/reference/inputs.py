"""What the reference unit reads: recorders through pyserial, and the wheel through pygame."""

import math
import os
from collections.abc import Collection
from functools import cache
from typing import Any, Protocol

import numpy as np

from ...pipeline.signals import VEHICLE_HZ
from ...scenarios import InputError
from ..devices import g29
from ..devices.device import Stream
from ..devices.profile import DeviceProfile
from ..devices.recorders import Batch, Recorders
from ..devices.sdl import AT_REST, AXES, VirtualWheel, import_pygame
from ..devices.tables import TableCodec
from .plug import Plug
from .timeline import MAX_LEAD_S


class Input(Protocol):
    @property
    def streams(self) -> tuple[Stream, ...]: ...

    def restart(self) -> None:
        """Get ready for a new drive."""

    def read(self, size: int | None, now_s: float | None) -> dict[int, Batch]:
        """The new frames by stream: those in the next `size` bytes, or all that have come.

        `now_s` is None until the drive starts.
        """


class SensorInput:
    def __init__(self, profile: DeviceProfile, channels: Collection[str], port: str, baud: int) -> None:
        self._profile = profile
        self._channels = channels
        self._plug = Plug(port, baud, profile.start)
        self._recorders = Recorders(profile, channels)
        self.streams = self._recorders.sample_streams
        if any(each.samples_per_frame > 1 and each.rate_hz < 1 / MAX_LEAD_S for each in self._recorders.streams):
            raise InputError(f"{port}: a frame holds over {MAX_LEAD_S:g} s of samples, which this unit cannot place")

    def restart(self) -> None:
        self._plug.restart()
        self._recorders = Recorders(self._profile, self._channels)

    def read(self, size: int | None, now_s: float | None) -> dict[int, Batch]:
        data = self._plug.read() if size is None else self._plug.read_exactly(size)
        return self._recorders.read(data) if data else {}


class ReportInput:
    """Raw reports on a port. Their counts go into a virtual joystick, which pygame reads as it would a real one."""

    def __init__(self, port: str, baud: int, range_deg: int, report_hz: float) -> None:
        self._pygame = _start_pygame()
        self._range_deg = range_deg
        self._plug = Plug(port, baud, g29.range_command(range_deg))
        self._codec = TableCodec(g29.REPORT)
        self._wheel = VirtualWheel()
        self._joystick = self._pygame.joystick.Joystick(self._wheel.index)
        self._axis_at = cache(self._read_axis)  # SDL gives the same for the same count, and is slow to ask
        self.streams = g29.G29(range_deg, report_hz).streams

    def restart(self) -> None:
        self._plug.restart()

    def read(self, size: int | None, now_s: float | None) -> dict[int, Batch]:
        reports = self._codec.feed(self._plug.read() if size is None else self._plug.read_exactly(size))
        counts = reports[:, 0].astype(np.int64).tolist()
        return _angles(list(map(self._axis_at, counts)), self._range_deg)

    def _read_axis(self, count: int) -> float:
        self._wheel.set((count, *AT_REST[1:]))
        self._pygame.event.clear()  # pumps, too
        return float(self._joystick.get_axis(AXES[0]))


class JoystickInput:
    """The first joystick that pygame finds, such as a G29 on USB, polled at the steering's rate."""

    streams = (Stream(("steering",), VEHICLE_HZ, counted=False),)

    def __init__(self, range_deg: int) -> None:
        self._pygame = _start_pygame()
        self._range_deg = range_deg
        self._polls = 0
        if not self._pygame.joystick.get_count():
            raise OSError("pygame finds no joystick; plug the wheel in, or give the port of its raw reports")
        self._joystick = self._pygame.joystick.Joystick(0)

    def restart(self) -> None:
        self._polls = 0

    def read(self, size: int | None, now_s: float | None) -> dict[int, Batch]:
        joysticks = self._pygame.joystick
        if any(event.type == self._pygame.JOYDEVICEADDED for event in self._pygame.event.get()):
            self._joystick = joysticks.Joystick(0) if joysticks.get_count() else self._joystick
        before = self._polls
        self._polls = math.floor((now_s or 0) * VEHICLE_HZ) + 1
        axis = self._joystick.get_axis(AXES[0]) if joysticks.get_count() else math.nan
        return _angles([axis] * (self._polls - before), self._range_deg)


def _start_pygame() -> Any:
    os.environ.setdefault("SDL_VIDEODRIVER", "dummy")  # events need the video system, and a board has no screen
    pygame = import_pygame()
    pygame.display.init()
    pygame.joystick.init()
    return pygame


def _angles(axis: list[float], range_deg: int) -> dict[int, Batch]:
    return {0: Batch({"steering": 0.0 - np.array(axis) * range_deg / 2})} if axis else {}
