"""The vehicle's side of the bus: its channels as the signals that a DBC file names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ...pipeline.signals import CHANNELS, Floats, Signal
from ...scenarios import InputError
from ...scenarios.files import choices
from ..devices.device import Integers, Stream
from .carriers import Codes, Measure, carrier_for
from .dbc import Dbc, DbcSignal
from .settings import SentSignal
from .slcan import Frame


@dataclass
class _Message:
    slot: DbcSignal  # any of its signals
    rate_hz: float | None = None
    carriers: dict[str, Measure | Codes] = field(default_factory=dict)
    constants: dict[str, float] = field(default_factory=dict)  # raw
    counters: list[DbcSignal] = field(default_factory=list)

    @property
    def stream(self) -> Stream:
        cycle_ms = self.slot.message.cycle_time
        rate_hz = self.rate_hz or (
            1000 / cycle_ms if cycle_ms else max(CHANNELS[name].rate_hz for name in self.carriers)
        )
        return Stream(tuple(self.carriers), rate_hz, counted=False, packets=True)

    def frame(self, raw: Mapping[str, float]) -> bytes:
        """Signals that nothing fills have their start value."""
        message = self.slot.message
        start = {signal.name: signal.raw_initial or 0 for signal in message.signals}
        data = message.encode({**start, **self.constants, **raw}, scaling=False, strict=False)
        return Frame(*self.slot.identifier, data, message.is_fd or len(data) > 8).text


class Sender:
    """A stream for each message that carries a channel."""

    streaming = True

    def __init__(
        self, dbc: Dbc, send: Mapping[str, SentSignal], constants: Mapping[str, float | str], counters: Sequence[str]
    ) -> None:
        self._dbc = dbc
        self._filled: set[DbcSignal] = set()
        self._messages: list[_Message] = []
        self._carriers = {channel: self._carry(channel, sent) for channel, sent in send.items()}
        for name, value in constants.items():
            message, slot = self._claim(name, "constants")
            message.constants[slot.signal.name] = _constant(slot, value)
        for name in counters:
            message, slot = self._claim(name, "counters")
            if slot.signal.is_float:
                raise InputError(f"counters: got {slot}, a float; allowed: a signal of whole numbers")
            message.counters.append(slot)
        self.streams = tuple(message.stream for message in self._messages)
        self.identifiers = {message.slot.identifier for message in self._messages}
        self.frame_bytes = max(map(_frame_bytes, self._messages), default=1)

    def frames(self, stream: int, numbers: Integers, samples: Mapping[str, Floats]) -> list[bytes]:
        message = self._messages[stream]
        columns = {
            name: raw.tolist()
            for channel, carrier in message.carriers.items()
            if channel in samples
            for name, raw in carrier.columns(samples[channel]).items()
        }
        for slot in message.counters:
            low, high = map(int, slot.limits)
            columns[slot.signal.name] = [low + number % (high - low + 1) for number in numbers.tolist()]
        return [message.frame(dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True)]

    def hear(self, data: bytes) -> bytes:
        return b""

    def quantise(self, channel: str, values: Floats) -> Floats:
        return self._carriers[channel].quantise(values)

    def require_room(self, signals: Mapping[str, Signal]) -> None:
        """Refuse a drive that a signal would cut off. Most often its sign or its unit is wrong."""
        for channel, carrier in self._carriers.items():
            if channel not in signals or isinstance(carrier, Codes):  # which has one for each level
                continue
            values = signals[channel].values
            (low, high), slack = carrier.span, carrier.step / 2
            if np.any((values < low - slack) | (values > high + slack)):
                span = f"{np.nanmin(values):.4g} to {np.nanmax(values):.4g} {CHANNELS[channel].unit}"
                raise InputError(
                    f"can.send.{channel}: the drive goes from {span.strip()}, "
                    f"and {carrier.slot} holds only {low:.4g} to {high:.4g}"
                )

    def _carry(self, channel: str, sent: SentSignal) -> Measure | Codes:
        allowed = [name for name, each in CHANNELS.items() if each.group != "body"]  # those come from recorders
        if channel not in allowed:
            raise InputError(f"send: got {channel!r}; {choices(channel, allowed)}")
        key = f"send.{channel}"
        claimed = [self._claim(name, key, may_be_new=True) for name in sent.signals]
        message, slot = claimed[0]
        carrier = carrier_for(CHANNELS[channel], sent, [each for _, each in claimed], key)
        if sent.rate_hz and message.rate_hz not in (None, sent.rate_hz):
            raise InputError(
                f"{key}.rate_hz: got {sent.rate_hz:g}; {slot.message.name} has {message.rate_hz:g} already"
            )
        message.rate_hz = message.rate_hz or sent.rate_hz
        message.carriers[channel] = carrier
        return carrier

    def _claim(self, name: str, key: str, may_be_new: bool = False) -> tuple[_Message, DbcSignal]:
        slot = self._dbc.find(name, key)
        if slot in self._filled:
            raise InputError(f"{key}: got {slot}, which holds something else already")
        if slot.message.is_multiplexed():
            raise InputError(f"{key}: got {slot}, in a multiplexed message; the bench reads those, but sends none")
        self._filled.add(slot)
        for message in self._messages:
            if message.slot.message is slot.message:
                return message, slot
        if not may_be_new:
            raise InputError(f"{key}: got {slot}; allowed: a signal of a message that carries a channel")
        self._messages.append(_Message(slot))
        return self._messages[-1], slot


def _frame_bytes(message: _Message) -> int:
    for signal in message.slot.message.signals:
        low, high = DbcSignal(message.slot.message, signal).bit_limits
        if not low <= (signal.raw_initial or 0) <= high:
            raise InputError(f"dbc: the start value of {signal.name}, {signal.raw_initial}, does not fit its bits")
    return len(message.frame({}))


def _constant(slot: DbcSignal, value: float | str) -> float:
    if isinstance(value, str):
        return slot.raw(value, "constants")
    signal, (low, high) = slot.signal, slot.limits
    if not low - 1e-6 <= (raw := (value - signal.offset) / signal.scale) <= high + 1e-6:
        ends = sorted(end * signal.scale + signal.offset for end in (low, high))
        raise InputError(f"constants: got {value:g} for {slot}; it holds {ends[0]:g} to {ends[1]:g}")
    return raw
