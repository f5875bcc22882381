"""DBC files, read by cantools: finding a signal, and what it can hold."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING

from ...scenarios import InputError
from ...scenarios.files import choices

if TYPE_CHECKING:
    from cantools.database.can import Message, Signal

Identifier = tuple[int, bool]  # with whether it is an extended one
_LISTED = 12  # a vehicle's file has thousands of signals


@contextmanager
def needing_the_extra() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise InputError(f'CAN needs the package {error.name}: pip install "drowsebench[can]"') from None


@dataclass(frozen=True, eq=False)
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
    def bit_limits(self) -> tuple[float, float]:
        """The raw values that its bits can hold."""
        signal = self.signal
        if signal.is_float:
            return -math.inf, math.inf
        low = -(2 ** (signal.length - 1)) if signal.is_signed else 0
        return low, low + 2**signal.length - 1

    @property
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
    def __init__(self, path: Path) -> None:
        with needing_the_extra():
            from cantools.database import can, load_string
            from cantools.database.errors import UnsupportedDatabaseFormatError
        try:
            database = load_string(_text(path), "dbc", strict=False)  # only the messages in use must be sound
        except OSError as error:
            raise InputError(f"dbc: {path}: {error.strerror}") from None
        except UnsupportedDatabaseFormatError as error:
            raise InputError(f"dbc: {path}: not a valid DBC file: {str(error.e_dbc)[:300]}") from None
        assert isinstance(database, can.Database)
        self._path = path
        self._slots = [DbcSignal(message, signal) for message in database.messages for signal in message.signals]
        if not self._slots:
            raise InputError(f"dbc: {path}: holds no signal")

    def find(self, name: str, key: str) -> DbcSignal:
        """`key` is where the unit file gives the name."""
        found = [slot for slot in self._slots if name in (slot.signal.name, str(slot))]
        if len(found) > 1:
            raise InputError(f"{key}: got {name!r}, which several messages have; allowed: {', '.join(map(str, found))}")
        if not found:
            raise InputError(f"{key}: got {name!r}, which {self._path} lacks; {self._nearest(name)}")
        self._require_sound(found[0], key)
        return found[0]

    def _require_sound(self, slot: DbcSignal, key: str) -> None:
        from cantools.database.errors import Error

        if not slot.signal.scale:
            raise InputError(f"{key}: {slot} has the factor 0 in {self._path}")
        try:
            slot.message.refresh(strict=True)
        except Error as error:
            raise InputError(f"{key}: {self._path}: {error}") from None

    def _nearest(self, name: str) -> str:
        uses = Counter(slot.signal.name for slot in self._slots)
        names = [str(slot) if "." in name or uses[slot.signal.name] > 1 else slot.signal.name for slot in self._slots]
        return f"the nearest: {', '.join(get_close_matches(name, names, _LISTED, 0))}"


def _text(path: Path) -> str:
    """Vector's tools write Windows-1252, and most others UTF-8."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        return path.read_text(encoding="cp1252", errors="replace")
