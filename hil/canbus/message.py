"""One message that the bench sends: what fills its signals, and how a frame of it is made."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ...pipeline.signals import CHANNELS, Floats
from ...scenarios import InputError
from ..devices.device import Integers, Stream
from ..devices.watch import watched
from . import j1939
from .blank_frame import blank_frame
from .carriers import Codes, Measure
from .checksums import E2eChecksum, SignalChecksum
from .dbc import Dbc, DbcSignal
from .names import looks_like_a_checksum, looks_like_a_counter
from .pages import pages_in_turn
from .settings import ChecksumSettings, MessageSettings
from .slcan import Frame
from .traffic import hex_identifier

if TYPE_CHECKING:
    from cantools.database.can import Message

Hook = Callable[[int, bytearray, int], object]  # takes the identifier, the data and the frame's number
NOT_AVAILABLE = "not available"  # as a constant: all bits set


class SentMessage:
    """`carry`, `hold` and `count` fill its signals. `complete` comes after them, and before the first frame."""

    def __init__(
        self, dbc: Dbc, message: "Message", settings: MessageSettings, is_j1939: bool, switches_bitrate: bool
    ) -> None:
        self.name = message.name
        self.settings = settings
        self.rate_hz = settings.rate_hz
        self.hook: Hook | None = None
        self._key = key = f"messages.{message.name}"
        self._message = message
        self.is_j1939 = is_j1939
        self._slots = [DbcSignal(message, signal) for signal in message.signals]
        self._filled: list[DbcSignal] = []
        self._carriers: list[tuple[str, Measure | Codes]] = []
        self._constants: dict[str, float] = {}  # raw
        self._counters: list[DbcSignal] = []
        self._last_frames: dict[str, tuple[Integers, Floats]] = {}  # their numbers and samples, by channel
        self.blank = blank_frame(message, settings, key, is_j1939=is_j1939, switches_bitrate=switches_bitrate)
        self._checksums = [self._checksum(dbc, each) for each in settings.checksum]
        for name, value in settings.constants.items():
            self.hold(dbc.find_in(message, name, f"{key}.constants"), value, f"{key}.constants")
        for name in settings.counter:
            self.count(dbc.find_in(message, name, f"{key}.counter"), f"{key}.counter")

    def carry(self, channel: str, carrier: Measure | Codes, slots: list[DbcSignal], key: str) -> None:
        for slot in slots:
            self._claim(slot, key)
        self._carriers.append((channel, carrier))

    def hold(self, slot: DbcSignal, value: float | str, key: str) -> None:
        self._constants[slot.signal.name] = _constant(slot, value, key)
        self._claim(slot, key)

    def count(self, slot: DbcSignal, key: str) -> None:
        if slot.signal.is_float:
            raise InputError(f"{key}: got {slot}, a float; allowed: a signal of whole numbers")
        if not any(isinstance(each, E2eChecksum) and slot.mask & each.mask for each in self._checksums):
            self._claim(slot, key)
            self._counters.append(slot)

    def complete(self) -> None:
        self._pages = pages_in_turn(self._message, self._constants, self.settings.pages, self._key)
        if unsent := [slot for slot in self._filled if not self._is_sent(slot)]:
            raise InputError(f"{self._key}: {unsent[0]} is on no page that is sent; check pages and the multiplexer")
        for slot in filter(looks_like_a_counter, self._unfilled()):
            self.count(slot, self._key)
        self._resting = {slot.signal.name: self._resting_value(slot) for slot in self._slots} | self._constants
        channels = tuple(dict.fromkeys(channel for channel, _ in self._carriers))
        if not self.rate_hz and self._message.cycle_time:
            self.rate_hz = 1000 / self._message.cycle_time
        if not (self.rate_hz or channels):
            raise InputError(f"{self._key}.rate_hz: is needed, as the DBC gives {self.name} no cycle time")
        rate_hz = self.rate_hz or max(CHANNELS[name].rate_hz for name in channels)
        self.stream = Stream(channels, rate_hz, counted=False, packets=True, by_users_code=bool(self.settings.hook))

    def require_acceptable(self) -> None:
        """Refuse to send what a unit that checks would throw away, as it would then seem to raise no false alarm."""
        if not self.settings.hook and (unset := list(filter(looks_like_a_checksum, self._unfilled()))):
            name = unset[0].signal.name
            raise InputError(
                f"can.{self._key}.checksum: is needed, as {unset[0]} looks like one; or give a hook, or "
                f"constants = {{ {name} = 0 }} if the unit does not check it"
            )
        if (
            self.is_j1939
            and self.settings.source_address is None
            and self.blank.identifier & 0xFF == j1939.NULL_ADDRESS
        ):
            raise InputError(
                f"can.{self._key}.source_address: is needed, as the DBC gives {self.name} the null address 0xFE; "
                "give that of the node which sends it in the vehicle"
            )

    def frames(self, numbers: Integers, samples: Mapping[str, Floats]) -> list[bytes]:
        columns = self._columns(numbers, samples)
        return [
            self._frame(number, {name: column[row] for name, column in columns.items()}).text
            for row, number in enumerate(numbers.tolist())
        ]

    def altered(self, frames: Sequence[Frame], numbers: Integers, samples: Mapping[str, Floats]) -> list[Frame]:
        """Logged frames with those of these samples that are not NaN, and with their checksums made anew."""
        slots = {slot.signal.name: slot for slot in self._slots}
        changes = [
            (slots[name], raw.tolist())
            for channel, carrier in self._carriers
            if channel in samples
            for name, raw in self._changed_columns(channel, carrier, numbers, samples[channel]).items()
        ]
        altered = []
        for row, frame in enumerate(frames):
            data = was = frame.data[: self._message.length]
            for slot, raw in changes if len(was) == self._message.length else ():
                if not math.isnan(raw[row]) and slot.is_in(was):
                    data = slot.written(data, raw[row])
            if data != was:
                for checksum in self._checksums:
                    data = checksum.protect_anew(data)
                data = self._hooked(data, int(numbers[row])) if self.settings.hook else data
            altered.append(frame._replace(data=data + frame.data[len(data) :]))
        return altered

    def _changed_columns(
        self, channel: str, carrier: Measure | Codes, numbers: Integers, values: Floats
    ) -> dict[str, Floats]:
        if isinstance(carrier, Measure) and carrier.is_derivative:
            values = self._derivative(channel, numbers, values)
        return {name: np.where(np.isnan(values), np.nan, raw) for name, raw in carrier.columns(values).items()}

    def summary(self) -> str:
        parts = [", ".join(self.stream.channels) or "constants"]
        parts += [f"counter {slot.signal.name}" for slot in self._counters]
        parts += [f"checksum {each.kind}" for each in self._checksums]
        if self.settings.hook:
            parts.append(f"hook {self.settings.hook}")
        return f"{self.name} ({hex_identifier(self.blank[:2])}), {self.stream.rate_hz:g} Hz: {'; '.join(parts)}"

    def _columns(self, numbers: Integers, samples: Mapping[str, Floats]) -> dict[str, list[float]]:
        """The raw values of the signals that change."""
        columns: dict[str, list[float]] = {}
        for channel, carrier in self._carriers:
            if channel in samples:
                values = samples[channel]
                if isinstance(carrier, Measure) and carrier.is_derivative:
                    values = self._derivative(channel, numbers, values)
                columns |= {name: raw.tolist() for name, raw in carrier.columns(values).items()}
        for slot in self._counters:
            low, high = _counter_limits(slot)
            turns = [self._turns_before(number, slot) for number in numbers.tolist()]
            columns[slot.signal.name] = [low + turn % (high - low + 1) for turn in turns]
        return columns

    def _derivative(self, channel: str, numbers: Integers, values: Floats) -> Floats:
        """The change in a second since the frame before, which is all that a sensor can know.

        The frames at the end of the last call may be asked for again.
        """
        last_numbers, last_values = self._last_frames.get(channel, (numbers, values))
        if earlier := int(last_numbers.searchsorted(numbers[0])):
            number_before, value_before = last_numbers[earlier - 1], last_values[earlier - 1]
        else:
            number_before, value_before = -1, values[0]
        numbers, values = np.append(number_before, numbers), np.append(value_before, values)
        self._last_frames[channel] = numbers, values
        return np.diff(values) / np.diff(numbers) * self.stream.rate_hz

    def _turns_before(self, number: int, slot: DbcSignal) -> int:
        """How many earlier frames had this signal."""
        has_it = [slot.signal.name in page.signal_names for page in self._pages]
        rounds, rest = divmod(number, len(self._pages))
        return rounds * sum(has_it) + sum(has_it[:rest])

    def _frame(self, number: int, raw: Mapping[str, float]) -> Frame:
        page = self._pages[number % len(self._pages)]
        values = {**self._resting, **raw, **page.multiplexers}
        data = self._message.encode(values, scaling=False, padding=self.is_j1939, strict=False)
        for settings, checksum in zip(self.settings.checksum, self._checksums, strict=True):
            if not settings.signal or settings.signal.rpartition(".")[2] in page.signal_names:
                data = checksum.protect(data, number)
        return self.blank._replace(data=self._hooked(data, number) if self.settings.hook else data)

    def _hooked(self, data: bytes, number: int) -> bytes:
        assert self.hook, "the sender loads the hooks before a drive"
        with watched():
            made = self.hook(self.blank.identifier, bytearray(data), number)
        if not isinstance(made, bytes | bytearray) or len(made) != len(data):
            raise InputError(f"can.{self._key}.hook: gave {made!r:.80}; allowed: the frame's {len(data)} bytes")
        return bytes(made)

    def _claim(self, slot: DbcSignal, key: str) -> None:
        if slot in self._filled:
            raise InputError(f"{key}: got {slot}, which holds something else already")
        for checksum in self._checksums:
            if isinstance(checksum, E2eChecksum) and slot.mask & checksum.mask:
                raise InputError(f"{key}: got {slot}, which lies in the header of {checksum.kind}; check its offset")
        if slot.signal.is_multiplexer and slot.signal.name not in self._constants:
            raise InputError(f"{key}: got {slot}, a multiplexer; allowed for that: a constant, or pages")
        self._filled.append(slot)

    def _is_sent(self, slot: DbcSignal) -> bool:
        return any(slot.signal.name in page.signal_names for page in self._pages)

    def _unfilled(self) -> list[DbcSignal]:
        """The signals of its pages that nothing sets."""
        headers = [each.mask for each in self._checksums if isinstance(each, E2eChecksum)]
        return [
            slot
            for slot in self._slots
            if slot not in self._filled and self._is_sent(slot) and not any(slot.mask & header for header in headers)
        ]

    def _resting_value(self, slot: DbcSignal) -> float:
        if self.is_j1939 and not slot.signal.is_float:
            return _all_bits_set(slot)
        (low, high), start = slot.bit_limits, slot.signal.raw_initial or 0
        if not low <= start <= high:
            raise InputError(f"dbc: the start value of {slot.signal.name}, {start}, does not fit its bits")
        return start

    def _checksum(self, dbc: Dbc, settings: ChecksumSettings) -> SignalChecksum | E2eChecksum:
        key = f"{self._key}.checksum"
        if not settings.signal:
            return E2eChecksum(settings, self._message, key)
        slot = dbc.find_in(self._message, settings.signal, f"{key}.signal")
        self._filled.append(slot)
        return SignalChecksum(settings, slot, self.blank.identifier, key)


def _counter_limits(slot: DbcSignal) -> tuple[int, int]:
    """A stated range of 0 to 1 is only what a DBC editor gives each new signal."""
    low, high = slot.bit_limits if slot.limits == (0, 1) else slot.limits
    return int(low), int(high)


def _all_bits_set(slot: DbcSignal) -> int:
    return -1 if slot.signal.is_signed else int(slot.bit_limits[1])


def _constant(slot: DbcSignal, value: float | str, key: str) -> float:
    if value == NOT_AVAILABLE and value not in slot.names.values() and not slot.signal.is_float:
        return _all_bits_set(slot)
    if isinstance(value, str):
        return slot.raw(value, key)
    signal, (low, high) = slot.signal, slot.limits
    if not low - 1e-6 <= (raw := (value - signal.offset) / signal.scale) <= high + 1e-6:
        ends = sorted(end * signal.scale + signal.offset for end in (low, high))
        raise InputError(f"{key}: got {value:g} for {slot}; it holds {ends[0]:g} to {ends[1]:g}")
    return raw
