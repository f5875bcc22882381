"""A Shimmer3 GSR+ unit, by its public Bluetooth protocol. It has no belt, so breathing is on a free analog input."""

import struct
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from ...pipeline.signals import Floats
from .device import Integers, Stream


class _Input(NamedTuple):
    channel_id: int
    sensor_bit: int


INPUTS = {"resp": _Input(0x0D, 0x02), "ppg": _Input(0x12, 0x100), "eda": _Input(0x1C, 0x04)}  # in the frame's order
CLOCK_HZ = 32768
ANALOG_STEP = 16 / 4096  # of resp and ppg, about mid-scale; this scale is ours

_INQUIRY, _GET_RATE, _SET_RATE, _START, _SET_SENSORS, _STOP = 0x01, 0x03, 0x05, 0x07, 0x08, 0x20
_SET_GSR_RANGE, _GET_VERSION, _SET_POWER, _GET_STATUS, _PING, _SET_STATUS_ACK = 0x21, 0x2E, 0x5E, 0x72, 0x96, 0xA3
_ARGUMENT_BYTES = {_SET_RATE: 2, _SET_SENSORS: 3, _SET_GSR_RANGE: 1, _SET_POWER: 1, _SET_STATUS_ACK: 1}
_ARGUMENT_BYTES |= dict.fromkeys((_INQUIRY, _GET_RATE, _START, _STOP, _GET_VERSION, _GET_STATUS, _PING), 0)
_FEEDBACK_KOHM = np.array([40.2, 287, 1000, 3300])
_RANGE_ENDS_KOHM, _AUTO_RANGE = (63, 220, 680), 4
_LEAST_DIVIDER = 32


class Shimmer:
    def __init__(self, channels: Collection[str]) -> None:
        self._channels = tuple(name for name in INPUTS if name in channels)
        self._enabled = self._channels
        self._divider = 512
        self._gsr_range = _AUTO_RANGE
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
        while heard and len(heard) > (size := _ARGUMENT_BYTES.get(heard[0], 0)):
            if heard[0] in _ARGUMENT_BYTES:  # any other goes unanswered
                reply += b"\xff" + self._obey(heard[0], int.from_bytes(heard[1 : 1 + size], "little"))
            heard = heard[1 + size :]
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

    def _obey(self, command: int, argument: int) -> bytes:
        if command in (_START, _STOP):
            self.streaming = command == _START
        elif command == _SET_RATE:
            self._divider = max(argument, _LEAST_DIVIDER)
        elif command == _SET_SENSORS:
            self._enabled = tuple(name for name in self._channels if argument & INPUTS[name].sensor_bit)
        elif command == _SET_GSR_RANGE:
            self._gsr_range = min(argument, _AUTO_RANGE)
        ids = bytes(INPUTS[name].channel_id for name in self._enabled)
        return {
            _INQUIRY: struct.pack("<BHIBB", 0x02, self._divider, self._gsr_range << 25, len(ids), 1) + ids,
            _GET_RATE: struct.pack("<BH", 0x04, self._divider),
            _GET_VERSION: struct.pack("<BHHBB", 0x2F, 3, 0, 16, 0),  # LogAndStream 0.16.0
            _GET_STATUS: bytes([0x8A, 0x71, 0x12 if self.streaming else 0]),  # sensing and streaming
        }.get(command, b"")


def _converted(counts: Floats) -> Integers:
    return np.array(np.clip(np.rint(counts), 0, 4095), np.int64)
