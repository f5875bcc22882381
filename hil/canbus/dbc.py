"""DBC files, read by cantools: finding a signal, and what it can hold."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...scenarios import InputError
from ...scenarios.files import choices
from .dbc_message import ParsedMessage, parse_message
from .dbc_text import MessageText, message_texts, protocol_type, read_dbc
from .words import names_a_protection, says_no_reading

if TYPE_CHECKING:
    from cantools.database.can import Message, Signal

Identifier = tuple[int, bool]  # with whether it is an extended one
_UNIT_SPELLINGS = {  # in the files of Volkswagen and Hyundai
    "unit_degreofarc": "deg",
    "unit_degreofarcpersecon": "deg/s",
    "unit_kilometerperhour": "km/h",
    "unit_meterperseconsquar": "m/s2",
    "km^h": "km/h",
}
_LISTED = 12  # a vehicle's file has thousands of signals


def usual_unit(spelling: str) -> str:
    return _UNIT_SPELLINGS.get(spelling.strip().lower(), spelling.strip())


@dataclass(frozen=True)
class DbcSignal:
    """A signal in its message."""

    message: "Message"
    signal: "Signal"

    def __str__(self) -> str:
        return f"{self.message.name}.{self.signal.name}"

    @property
    def identifier(self) -> Identifier:
        return self.message.frame_id, self.message.is_extended_frame

    @property
    def multiplexer(self) -> "DbcSignal | None":
        """The signal whose value says whether a frame has this one."""
        name = self.signal.multiplexer_signal
        return DbcSignal(self.message, self.message.get_signal_by_name(name)) if name else None

    @property
    def unit(self) -> str:
        return usual_unit(self.signal.unit or "")

    @property
    def names(self) -> dict[int, str]:
        """Its value table."""
        return {raw: str(name) for raw, name in (self.signal.choices or {}).items()}

    @property
    def unavailable(self) -> list[int]:
        """The raw values that its value table calls "not available", "error" or the like."""
        return [raw for raw, name in self.names.items() if says_no_reading(name)]

    @property
    def bit_limits(self) -> tuple[float, float]:
        """The raw values that its bits can hold."""
        signal = self.signal
        if signal.is_float:
            return -math.inf, math.inf
        low = -(2 ** (signal.length - 1)) if signal.is_signed else 0
        return low, low + 2**signal.length - 1

    @cached_property
    def limits(self) -> tuple[float, float]:
        """The raw values that are within its stated range too."""
        signal, (low, high) = self.signal, self.bit_limits
        if signal.minimum is None or signal.maximum is None:
            return low, high
        least, most = sorted((end - signal.offset) / signal.scale for end in (signal.minimum, signal.maximum))
        if not signal.is_float:
            least = math.ceil(least - 1e-3)
            most = math.floor(most + 1e-3)
        return max(low, least), min(high, most)

    @property
    def mask(self) -> int:
        """Its bits in the frame, where that is read as one big-endian number."""
        return self.placed(-1)

    def placed(self, raw: int) -> int:
        """The frame, as one big-endian number, with only the low bits of this value in it."""
        signal, size = self.signal, self.message.length
        bits: int = raw & (2**signal.length - 1)
        if signal.byte_order == "little_endian":
            return int.from_bytes((bits << signal.start).to_bytes(size, "little"))
        bits_before = signal.start // 8 * 8 + 7 - signal.start % 8
        return bits << (8 * size - bits_before - signal.length)

    def is_in(self, data: bytes) -> bool:
        """Whether this whole frame is of a page that has it."""
        if not (multiplexer := self.multiplexer):
            return True
        pages = map(multiplexer.placed, self.signal.multiplexer_ids or ())
        return multiplexer.is_in(data) and int.from_bytes(data) & multiplexer.mask in pages

    def written(self, data: bytes, raw: float) -> bytes:
        """This whole frame with the signal at a raw value."""
        signal = self.signal
        bits = int.from_bytes(np.array(raw, f">f{signal.length // 8}").tobytes()) if signal.is_float else round(raw)
        return (int.from_bytes(data) & ~self.mask | self.placed(bits)).to_bytes(len(data))

    def raw(self, choice: int | str, key: str) -> int:
        """A raw value that is given as such, or by its name."""
        numbers = {name: raw for raw, name in self.names.items()}
        low, high = self.bit_limits
        if isinstance(choice, int) and low <= choice <= high:
            return choice
        if isinstance(choice, str) and choice in numbers:
            return numbers[choice]
        allowed = choices(str(choice), [*numbers, f"a raw value from {low} to {high}"])
        raise InputError(f"{key}: got {choice!r} for {self}; {allowed}")


class Dbc:
    """Only the messages in use must be sound. `ranges` take the place of those that it states for signals."""

    def __init__(self, name: str, folder: Path, ranges: Mapping[str, tuple[float, float]]) -> None:
        self.name = name
        text = read_dbc(name, folder)
        self.texts = message_texts(text)
        self._messages: dict[MessageText, ParsedMessage] = {}
        self._ranges = ranges
        self.is_j1939 = protocol_type(text) == "J1939"
        if not any(each.signal_names for each in self.texts):
            raise InputError(f"dbc: {name}: not a valid DBC file: it holds no signal")
        for signal_name, (low, high) in ranges.items():
            slot = self.find(signal_name, "ranges")
            slot.signal.minimum, slot.signal.maximum = low, high
            if not (low < high and slot.limits[0] < slot.limits[1]):
                raise InputError(f"ranges: got {low:g} to {high:g}; allowed: a rising range that {slot} can hold")

    @property
    def message_names(self) -> list[str]:
        return [each.name for each in self.texts]

    def name_of(self, identifier: Identifier) -> str | None:
        return next((each.name for each in self.texts if each.identifier == identifier), None)

    def message(self, name: str, key: str) -> "Message":
        """`key` is where the unit file gives the name."""
        for each in self.texts:
            if each.name == name:
                return self._parsed(each, key)
        raise self._lacks(name, self.message_names, key)

    def find(self, name: str, key: str) -> DbcSignal:
        """The signal called "Signal" or "Message.Signal"."""
        text, signal_name = self.locate(name, key), name.rpartition(".")[2]
        return self._slot(self._parsed(text, key, signal_name), signal_name, key)

    def for_reading(self, text: MessageText, signal_names: Sequence[str], key: str) -> list[DbcSignal]:
        """The signals in a message that has only them and the multiplexers, so that no other flaw matters."""
        parsed = parse_message(text, signal_names)
        flaws = [parsed.flaws[name] for name in signal_names if name in parsed.flaws]
        if parsed.message is None or flaws:
            raise self._flawed(text, flaws[0] if flaws else parsed.flaws[None], key)
        if strangers := [name for name in signal_names if name not in text.signal_names]:
            raise InputError(f"{key}: got {strangers[0]}, which {text.name} lacks; allowed: signals of one message")
        slots = [self._slot(parsed.message, name, key) for name in signal_names]
        for slot in slots:
            if stated := self._ranges.get(str(slot)) or self._ranges.get(slot.signal.name):
                slot.signal.minimum, slot.signal.maximum = stated
        return slots

    def marks_as_j1939(self, text: MessageText) -> bool:
        """Whether the message's own attribute says so."""
        if not any("J1939PG" in each.text for piece in text.pieces for each in piece.statements):
            return False
        message = parse_message(text, ()).message
        return message is not None and message.protocol == "j1939"

    def locate(self, name: str, key: str) -> MessageText:
        """The message of the signal called "Signal" or "Message.Signal"."""
        message_name, _, signal_name = name.rpartition(".")
        found = [each for each in self.texts if signal_name in each.signal_names and message_name in ("", each.name)]
        if len(found) > 1:
            allowed = ", ".join(f"{each.name}.{signal_name}" for each in found[:_LISTED])
            raise InputError(f"{key}: got {name!r}, which several messages have; allowed: {allowed}")
        if not found:
            uses = Counter(signal for each in self.texts for signal in each.signal_names)
            names = [
                f"{each.name}.{signal}" if message_name or uses[signal] > 1 else signal
                for each in self.texts
                for signal in each.signal_names
            ]
            raise self._lacks(name, names, key)
        return found[0]

    def _slot(self, message: "Message", signal_name: str, key: str) -> DbcSignal:
        slot = DbcSignal(message, message.get_signal_by_name(signal_name))
        if not slot.signal.scale:
            raise InputError(f"{key}: {slot} has the factor 0 in {self.name}")
        return slot

    def find_in(self, message: "Message", name: str, key: str) -> DbcSignal:
        return self.find(f"{message.name}.{name.removeprefix(f'{message.name}.')}", key)

    def _parsed(self, text: MessageText, key: str, signal_name: str | None = None) -> "Message":
        """A flaw in a signal other than this one is passed over, unless a frame would then lack its protection."""
        if text not in self._messages:
            self._messages[text] = parse_message(text)
        parsed = self._messages[text]
        for name, flaw in parsed.flaws.items():
            if name in (None, signal_name) or names_a_protection(name or ""):
                raise self._flawed(text, flaw, key)
        assert parsed.message
        return parsed.message

    def _flawed(self, text: MessageText, flaw: str, key: str) -> InputError:
        return InputError(f"{key}: {self.name}: {text.name} is flawed: {flaw}")

    def _lacks(self, name: str, names: list[str], key: str) -> InputError:
        nearest = ", ".join(get_close_matches(name, names, _LISTED, 0))
        return InputError(f"{key}: got {name!r}, which {self.name} lacks; the nearest: {nearest}")
