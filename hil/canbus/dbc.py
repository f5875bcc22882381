"""DBC files, read by cantools: finding a signal, and what it can hold."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ...scenarios import InputError
from ...scenarios.files import choices
from .dbc_text import MessageText, message_texts, protocol_type, read_dbc

if TYPE_CHECKING:
    from cantools.database.can import Message, Signal

Identifier = tuple[int, bool]  # with whether it is an extended one
_NO_READING = re.compile(
    r"\b(s?na|n a|not? ?avail\w*|unavail\w*|invalid|not ?valid|error|fault\w*|fail\w*|init\w*|unknown|undefined"
    r"|fehler|ungueltig|nicht verfuegbar)\b"
)
_LISTED = 12  # a vehicle's file has thousands of signals


def plain_words(name: str) -> str:
    """Such as "signal not available" for `SignalNot_Available`."""
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)).lower()


@contextmanager
def needing_the_extra() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise InputError(f'CAN needs the package {error.name}: pip install "drowsebench[can]"') from None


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
    def names(self) -> dict[int, str]:
        """Its value table."""
        return {raw: str(name) for raw, name in (self.signal.choices or {}).items()}

    @property
    def unavailable(self) -> list[int]:
        """The raw values that its value table calls "not available", "error" or the like."""
        return [raw for raw, name in self.names.items() if _NO_READING.search(plain_words(name))]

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
        self._name = name
        text = read_dbc(name, folder)
        self._texts = message_texts(text)
        self._messages: dict[MessageText, Message] = {}
        self.is_j1939 = protocol_type(text) == "J1939"
        if not any(each.signal_names for each in self._texts):
            raise InputError(f"dbc: {name}: not a valid DBC file: it holds no signal")
        for signal_name, (low, high) in ranges.items():
            slot = self.find(signal_name, "ranges")
            slot.signal.minimum, slot.signal.maximum = low, high
            if not (low < high and slot.limits[0] < slot.limits[1]):
                raise InputError(f"ranges: got {low:g} to {high:g}; allowed: a rising range that {slot} can hold")

    @property
    def message_names(self) -> list[str]:
        return [each.name for each in self._texts]

    def name_of(self, identifier: Identifier) -> str | None:
        number, extended = identifier
        return next((each.name for each in self._texts if each.number == str(number | extended << 31)), None)

    def message(self, name: str, key: str) -> "Message":
        """`key` is where the unit file gives the name."""
        for each in self._texts:
            if each.name == name:
                return self._parsed(each, key)
        raise self._lacks(name, self.message_names, key)

    def find(self, name: str, key: str) -> DbcSignal:
        """The signal called "Signal" or "Message.Signal"."""
        message_name, _, signal_name = name.rpartition(".")
        found = [each for each in self._texts if signal_name in each.signal_names and message_name in ("", each.name)]
        if len(found) > 1:
            allowed = ", ".join(f"{each.name}.{signal_name}" for each in found[:_LISTED])
            raise InputError(f"{key}: got {name!r}, which several messages have; allowed: {allowed}")
        if not found:
            uses = Counter(signal for each in self._texts for signal in each.signal_names)
            names = [
                f"{each.name}.{signal}" if message_name or uses[signal] > 1 else signal
                for each in self._texts
                for signal in each.signal_names
            ]
            raise self._lacks(name, names, key)
        message = self._parsed(found[0], key)
        slot = DbcSignal(message, message.get_signal_by_name(signal_name))
        if not slot.signal.scale:
            raise InputError(f"{key}: {slot} has the factor 0 in {self._name}")
        return slot

    def find_in(self, message: "Message", name: str, key: str) -> DbcSignal:
        return self.find(f"{message.name}.{name.removeprefix(f'{message.name}.')}", key)

    def _parsed(self, text: MessageText, key: str) -> "Message":
        with needing_the_extra():
            from cantools.database import can, load_string
            from cantools.database.errors import UnsupportedDatabaseFormatError
        if text not in self._messages:
            try:
                database = load_string(text.alone, "dbc")
            except UnsupportedDatabaseFormatError as error:
                raise InputError(f"{key}: {self._name}: {text.name} is flawed: {str(error.e_dbc)[:300]}") from None
            assert isinstance(database, can.Database)
            self._messages[text] = database.messages[0]
        return self._messages[text]

    def _lacks(self, name: str, names: list[str], key: str) -> InputError:
        nearest = ", ".join(get_close_matches(name, names, _LISTED, 0))
        return InputError(f"{key}: got {name!r}, which {self._name} lacks; the nearest: {nearest}")
