"""A Shimmer3 GSR+ unit, by its public Bluetooth protocol. It has no belt, so breathing is on a free analog input.

Breathing is on external ADC 7 and the pulse on internal ADC 13, each from -8 to 8. Skin conductance has the four ranges
of the real unit, which switch automatically. The client `pyshimmer` reads it unmodified.

It is silent until it is started. It obeys the commands for start, stop, rate, sensors and GSR range, answers those for
the versions, inquiry, status and ping, and reads back other settings. The rest, such as reading or writing its memories
and switching on a CRC, get no answer.
"""

import struct
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from ...pipeline.signals import Floats
from . import shimmer_commands as commands
from .device import Integers, Stream
from .shimmer_commands import Command


class _Input(NamedTuple):
    channel_id: int
    sensor_bit: int


INPUTS = {"resp": _Input(0x0D, 0x02), "ppg": _Input(0x12, 0x100), "eda": _Input(0x1C, 0x04)}  # in the frame's order
CLOCK_HZ = 32768
ANALOG_STEP = 16 / 4096  # of resp and ppg, about mid-scale; this scale is ours

_FEEDBACK_KOHM = np.array([40.2, 287, 1000, 3300])
_RANGE_ENDS_KOHM, _AUTO_RANGE = (63, 220, 680), 4
_GSR_SHIFT = 25  # the place of the range's three bits in the setup
_LEAST_DIVIDER = 32


class Shimmer:
    def __init__(self, channels: Collection[str]) -> None:
        self._channels = tuple(name for name in INPUTS if name in channels)
        self._enabled = self._channels
        self._divider = 512
        self._settings = commands.blank_settings() | {
            Command.SET_SETUP: (_AUTO_RANGE << _GSR_SHIFT).to_bytes(4, "little")
        }
        self._heard = b""
        self.streaming = False

    @property
    def streams(self) -> tuple[Stream, ...]:
        return (Stream(self._channels, CLOCK_HZ / self._divider),)

    @property
    def frame_bytes(self) -> int:
        return 4 + 2 * len(self._enabled)

    def frames(self, stream: int, numbers: Integers, samples: Mapping[str, Floats]) -> list[bytes]:
        zeros = np.zeros(len(numbers))
        heads = numbers * self._divider % 2**24 << 8  # the packet type, 0, then the time stamp
        columns = [self._counts(name, samples.get(name, zeros)).tolist() for name in self._enabled]
        return [struct.pack(f"<I{len(columns)}H", *row) for row in zip(heads.tolist(), *columns, strict=True)]

    def hear(self, data: bytes) -> bytes:
        heard, reply = self._heard + data, b""
        while heard and len(heard) >= (size := commands.size_of(heard)):
            if (answer := self._obey(heard[0], heard[1:size])) is not None:
                reply += commands.ACKNOWLEDGED + answer
            heard = heard[size:]
        self._heard = heard
        return reply

    def quantise(self, channel: str, values: Floats) -> Floats:
        counts = self._counts(channel, np.nan_to_num(values))
        if channel == "eda":
            read = 1000 * ((counts & 0xFFF) * 6 / 4095 - 1) / _FEEDBACK_KOHM[counts >> 14]
        else:
            read = (counts - 2048) * ANALOG_STEP
        return np.where(np.isnan(values), np.nan, read)

    def _counts(self, channel: str, values: Floats) -> Integers:
        if channel != "eda":
            return _converted(values / ANALOG_STEP + 2048)
        skin_kohm = 1000 / np.maximum(values, 1e-3)
        ranges = np.searchsorted(_RANGE_ENDS_KOHM, skin_kohm)
        if self._gsr_range != _AUTO_RANGE:
            ranges[:] = self._gsr_range
        volts = 0.5 * (1 + _FEEDBACK_KOHM[ranges] / skin_kohm)
        return _converted(volts * 4095 / 3) | ranges << 14

    @property
    def _setup(self) -> int:
        return int.from_bytes(self._settings[Command.SET_SETUP], "little")

    @property
    def _gsr_range(self) -> int:
        return min(self._setup >> _GSR_SHIFT & 0b111, _AUTO_RANGE)

    def _obey(self, command: int, argument: bytes) -> bytes | None:
        """What follows the acknowledgement, or None for a command that is not emulated."""
        number = int.from_bytes(argument, "little")
        if command in (*commands.STARTS, *commands.STOPS):
            self.streaming = command in commands.STARTS
        elif command == Command.SET_RATE:
            self._divider = max(number, _LEAST_DIVIDER)
        elif command == Command.SET_SENSORS:
            self._enabled = tuple(name for name in self._channels if number & INPUTS[name].sensor_bit)
        elif command == Command.SET_GSR_RANGE:
            setup = self._setup & ~(0b111 << _GSR_SHIFT) | min(number, _AUTO_RANGE) << _GSR_SHIFT
            self._settings[Command.SET_SETUP] = setup.to_bytes(4, "little")
        elif command in self._settings:
            self._settings[command] = argument
        elif command not in commands.ONLY_ACKNOWLEDGED and (command, number) != (Command.SET_CRC, 0):
            return self._answer(command)
        return b""

    def _answer(self, question: int) -> bytes | None:
        ids = bytes(INPUTS[name].channel_id for name in self._enabled)
        answers: dict[int, bytes] = {
            Command.INQUIRY: struct.pack("<BHIBB", 0x02, self._divider, self._setup, len(ids), 1) + ids,
            Command.GET_RATE: struct.pack("<BH", 0x04, self._divider),
            Command.GET_GSR_RANGE: bytes([0x22, self._gsr_range]),
            Command.GET_FIRMWARE_VERSION: struct.pack("<BHHBB", 0x2F, 3, 0, 16, 0),  # LogAndStream 0.16.0
            Command.GET_DEVICE_VERSION: bytes([0x25, 3]),  # a Shimmer3
            Command.GET_DEVICE_VERSION_AS_SHIMMER2: bytes([0x25, 3]),
            Command.GET_BUFFER_SIZE: bytes([0x35, 1]),
            Command.GET_STATUS: bytes([0x8A, 0x71, 0x12 if self.streaming else 0]),  # sensing and streaming
        }
        read_back = {setter + 2: bytes([setter + 1]) + value for setter, value in self._settings.items()}
        return (answers | read_back).get(question)


def _converted(counts: Floats) -> Integers:
    return np.array(np.clip(np.rint(counts), 0, 4095), np.int64)
