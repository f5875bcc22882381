"""Sort a log's frames by bus and identifier as they are read, at some twenty bytes for each."""

import math
from array import array
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ......hil.canbus.dbc import Identifier
from ......hil.canbus.logged import LoggedFrames
from ......hil.canbus.traffic import hex_identifier
from ......scenarios import InputError
from ..part import Start

MAX_FRAMES = 30_000_000
MAX_IDENTIFIERS = 20_000
OUT_OF_ORDER_S = 0.1  # a logger may write a frame this much after a later one
_FD, _BITRATE_SWITCH = 1, 2


@dataclass(frozen=True, kw_only=True)
class CanLog:
    frames: tuple[LoggedFrames, ...]  # their times count from `start`
    start: Start
    notices: tuple[str, ...]


def check_frames(path: Path, count: int) -> None:
    if count > MAX_FRAMES:
        raise InputError(f"{path}: holds more than the limit of {MAX_FRAMES:,} frames; split it, or log fewer messages")


@dataclass
class _Columns:
    time_s: "array[float]" = field(default_factory=lambda: array("d"))
    data: bytearray = field(default_factory=bytearray)
    lengths: bytearray = field(default_factory=bytearray)
    flags: bytearray = field(default_factory=bytearray)
    latest_s: float = -math.inf


class Gatherer:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.error_frames = 0
        self.notices: list[str] = []
        self._count = 0
        self._columns: dict[tuple[str, Identifier], _Columns] = {}

    @property
    def first_s(self) -> float:
        return min((each.time_s[0] for each in self._columns.values()), default=0.0)

    def begin_stretch(self) -> None:
        """The frames that follow may be earlier than those so far, as in another group of an MDF file."""
        for each in self._columns.values():
            each.latest_s = -math.inf

    def add(
        self, time_s: float, bus: str, identifier: Identifier, data: bytes | bytearray, fd: bool, bitrate_switch: bool
    ) -> None:
        self._count += 1
        check_frames(self.path, self._count)
        if (columns := self._columns.get((bus, identifier))) is None:
            if len(self._columns) == MAX_IDENTIFIERS:
                raise InputError(f"{self.path}: holds more than the limit of {MAX_IDENTIFIERS:,} identifiers")
            columns = self._columns[bus, identifier] = _Columns()
        if not columns.latest_s - OUT_OF_ORDER_S <= time_s < math.inf:
            raise InputError(
                f"{self.path}: {hex_identifier(identifier)}: time runs backwards, from {columns.latest_s:.3f} to "
                f"{time_s:.3f} s; if logs were joined or the logger's clock was set, split the file there"
            )
        columns.latest_s = time_s
        columns.time_s.append(time_s)
        columns.data += data[:64]
        columns.lengths.append(min(len(data), 64))
        columns.flags.append(_FD * (fd or len(data) > 8) | _BITRATE_SWITCH * bitrate_switch)

    def log(self, start: Start, less_s: float = 0.0) -> CanLog:
        """`less_s` is taken off every time."""
        if not self._columns:
            raise InputError(f"{self.path}: holds no data frame of CAN")
        errors = [f"passed over {self.error_frames:,} error frames"] if self.error_frames else []
        frames = tuple(_in_order(*key, self._columns.pop(key), less_s) for key in sorted(self._columns))
        return CanLog(frames=frames, start=start, notices=(*self.notices, *errors))


def _in_order(bus: str, identifier: Identifier, columns: _Columns, less_s: float) -> LoggedFrames:
    time_s = np.frombuffer(columns.time_s) - less_s
    lengths, flags = np.frombuffer(columns.lengths, np.uint8), np.frombuffer(columns.flags, np.uint8)
    data = np.zeros((len(lengths), lengths.max()), np.uint8)
    data[np.arange(data.shape[1]) < lengths[:, None]] = np.frombuffer(columns.data, np.uint8)
    order = time_s.argsort(kind="stable")
    return LoggedFrames(
        bus=bus,
        identifier=identifier,
        time_s=time_s[order],
        data=data[order],
        lengths=lengths[order],
        fd=flags[order] & _FD > 0,
        bitrate_switch=flags[order] & _BITRATE_SWITCH > 0,
    )
