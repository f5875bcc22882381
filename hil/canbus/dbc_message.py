"""Parse one message of a DBC file, as far as it is sound."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...scenarios import InputError
from .dbc_text import DbcPiece, MessageText, as_file

if TYPE_CHECKING:
    from cantools.database.can import Message

_OVERLAP = re.compile(r"signals (\w+) and (\w+) are overlapping")


@contextmanager
def needing_the_extra() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise InputError(f"CAN needs the package {error.name}; install drowsebench with the extra `can`") from None


@dataclass(frozen=True)
class ParsedMessage:
    message: "Message | None"  # None if its own line is flawed
    flaws: dict[str | None, str]  # by signal. None stands for the message's own line and attributes.


def parse_message(text: MessageText, only: Collection[str] | None = None) -> ParsedMessage:
    """Without its flawed pieces. With `only`, it has just these signals and the multiplexers."""
    pieces = [each for each in text.pieces if only is None or each.signal in (None, *only) or each.is_multiplexer]
    if not isinstance(whole := _load(pieces), str):
        return ParsedMessage(whole, {})
    header, *others = pieces
    if isinstance(message := _load([header]), str):
        return ParsedMessage(None, {None: message})
    sound = [header]
    flaws: dict[str | None, str] = {}
    for piece in others:
        if piece.signal and piece.signal in flaws:
            continue
        if isinstance(loaded := _load([*sound, piece]), str):
            overlap = _OVERLAP.search(loaded)
            flaws |= dict.fromkeys([piece.signal, *(overlap.groups() if overlap else ())], loaded)
        else:
            message = loaded
            sound.append(piece)
    return ParsedMessage(message, flaws)


def _load(pieces: Sequence[DbcPiece]) -> "Message | str":
    """The message, or what is wrong with it."""
    with needing_the_extra():
        from cantools.database import UnsupportedDatabaseFormatError, can, load_string  # type: ignore[attr-defined]
    try:
        database = load_string(as_file(pieces), "dbc")
    except UnsupportedDatabaseFormatError as error:
        return str(error.e_dbc)[:300]
    assert isinstance(database, can.Database)
    return database.messages[0]
