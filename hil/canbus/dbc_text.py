"""The text of a DBC file, cut into its messages, so that a flaw in one of them spoils no other."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ...scenarios import InputError
from ...scenarios.files import choices

MAX_DBC_BYTES = 50_000_000
OPENDBC = "opendbc:"
_COMMENT = re.compile(r'^[ \t]*(?:CM_\s[^"\n]*\s*"(?:\\.|[^"\\])*"\s*;|//[^\n]*)', re.MULTILINE | re.DOTALL)
_STATEMENT_START = re.compile(r"(?:^|(?<=;))(?=[ \t]*(?!SG_\b)[A-Z][A-Z_]*_\b)", re.MULTILINE)
_ATTRIBUTE = r'"(?:GenMsgCycleTime|GenSigStartValue|VFrameFormat|CANFD_BRS|System(?:Message|Signal)LongSymbol)"'
_DEFINITION = re.compile(rf"\s*BA_DEF_(?:DEF_)?\s+(?:\w+\s+)?{_ATTRIBUTE}")
_MESSAGE = re.compile(r"\s*BO_\s+(\w+)\s+(\w+)")
_SIGNAL_START = re.compile(r"^(?=[ \t]*SG_\s)", re.MULTILINE)
_SIGNAL = re.compile(r"\s*SG_\s+(\w+)(\s+(?:m\d+)?M\s*:)?")
_ADDITION = re.compile(  # to a message, or to one of its signals
    rf"\s*(?:BA_\s+{_ATTRIBUTE}\s+BO_\s+(?P<message>\d+)"
    rf"|(?:BA_\s+{_ATTRIBUTE}\s+SG_|VAL_|SIG_VALTYPE_|SG_MUL_VAL_)\s+(?P<signals_message>\d+)\s+(?P<signal>\w+))"
)
_PROTOCOL_TYPE = re.compile(r'^[ \t]*(BA_|BA_DEF_DEF_)\s+"ProtocolType"\s+"(\w*)"', re.MULTILINE)
_LONG_NAME = re.compile(r'LongSymbol"[^"]*"(\w+)"')


@dataclass(frozen=True)
class _Statement:
    line: int  # of its start, from 0
    text: str


_Additions = dict[tuple[str, str | None], list[_Statement]]  # by message number and signal


@dataclass(frozen=True)
class DbcPiece:
    """Statements that stand or fall together."""

    statements: tuple[_Statement, ...]
    signal: str | None = None  # whose they are, by its full name
    is_multiplexer: bool = False


@dataclass(frozen=True, eq=False)
class MessageText:
    number: str  # its identifier, with the top bit set for an extended one
    name: str
    sender: str
    signal_names: tuple[str, ...]
    pieces: tuple[DbcPiece, ...]  # its own line first, and each piece after those that it needs

    @property
    def identifier(self) -> tuple[int, bool] | None:
        """With whether it is an extended one."""
        return (int(self.number) & 0x7FFFFFFF, int(self.number) >= 2**31) if self.number.isdecimal() else None


def as_file(pieces: Iterable[DbcPiece]) -> str:
    """A DBC file of only these. Each line keeps its number, for errors."""
    text, line = "", 0
    for statement in sorted((each for piece in pieces for each in piece.statements), key=lambda each: each.line):
        text += "\n" * (statement.line - line) + statement.text
        line = statement.line + statement.text.count("\n")
    return text


def message_texts(text: str) -> list[MessageText]:
    """Comments are left out, and so are attributes that mean nothing to the bench."""
    definitions = []
    headers = []
    additions: _Additions = defaultdict(list)
    for statement in _statements(text):
        if _DEFINITION.match(statement.text):
            definitions.append(statement)
        elif found := _MESSAGE.match(statement.text):
            headers.append((found[1], found[2], statement))
        elif found := _ADDITION.match(statement.text):
            additions[found["message"] or found["signals_message"], found["signal"]].append(statement)
    return [
        _message_text(number, name, statement, definitions, additions)
        for number, name, statement in headers
        if name != "VECTOR__INDEPENDENT_SIG_MSG"  # where Vector's editor keeps the signals of no message
    ]


def _message_text(
    number: str, name: str, whole: _Statement, definitions: list[_Statement], additions: _Additions
) -> MessageText:
    header, *lines = _split(_SIGNAL_START, whole.text, whole.line)
    names, layouts, extras = [], [], []
    for line in lines:
        found = _SIGNAL.match(line.text)
        own = additions[number, found[1]] if found else []
        names.append(_full_name(found[1] if found else "", own))
        apart = [each for each in own if each.text.lstrip().startswith(("VAL_", "BA_"))]
        is_multiplexer = bool(found and found[2])
        layouts.append(DbcPiece((line, *(each for each in own if each not in apart)), names[-1], is_multiplexer))
        extras += [DbcPiece((each,), names[-1]) for each in apart]
    layouts.sort(key=lambda each: not each.is_multiplexer)
    attributes = DbcPiece((*definitions, *additions[number, None]))
    pieces = (DbcPiece((header,)), attributes, *layouts, *extras)
    return MessageText(number, _full_name(name, additions[number, None]), header.text.split()[-1], tuple(names), pieces)


def protocol_type(text: str) -> str:
    """The value of that attribute, or else its default."""
    given = dict(_PROTOCOL_TYPE.findall(text))
    return str(given.get("BA_", given.get("BA_DEF_DEF_", "")))


def read_dbc(name: str, folder: Path) -> str:
    """Vector's tools write Windows-1252, and most others UTF-8."""
    if name.startswith(OPENDBC) and (text := _generated_by_opendbc().get(name.removeprefix(OPENDBC))):
        return text
    (path,) = dbc_files(name, folder)
    try:
        if path.stat().st_size > MAX_DBC_BYTES:
            raise InputError(f"dbc: {path}: holds more than the limit of {MAX_DBC_BYTES / 1e6:g} MB")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        return path.read_text(encoding="cp1252", errors="replace")
    except OSError as error:
        raise InputError(f"dbc: {path}: {error.strerror}") from None


def dbc_files(name: str, folder: Path) -> list[Path]:
    """The file behind `dbc` in a unit file, or all the files that opendbc generates it from."""
    if not name.startswith(OPENDBC):
        return [folder / name]
    generated = _generated_by_opendbc()
    from opendbc import DBC_PATH  # type: ignore[import-untyped]

    stored = {path.stem: path for path in Path(DBC_PATH).glob("*.dbc")}
    stem = name.removeprefix(OPENDBC)
    if stem in generated:
        return sorted(Path(DBC_PATH).glob("generator/*/*.dbc"))
    if stem not in stored:
        raise InputError(f"dbc: got {name!r}; {choices(stem, sorted([*stored, *generated]))}")
    return [stored[stem]]


def _generated_by_opendbc() -> dict[str, str]:
    try:
        from opendbc import get_generated_dbcs
    except ImportError:
        raise InputError('dbc: needs the package opendbc, and Python below 3.13: pip install "opendbc>=0.3"') from None
    return dict(get_generated_dbcs())


def _statements(text: str) -> Iterator[_Statement]:
    return _split(_STATEMENT_START, _COMMENT.sub(lambda found: "\n" * found[0].count("\n"), text), 0)


def _split(start: re.Pattern[str], text: str, line: int) -> Iterator[_Statement]:
    for part in start.split(text):
        yield _Statement(line, part)
        line += part.count("\n")


def _full_name(name: str, additions: list[_Statement]) -> str:
    """A name of more than 32 characters is given by an attribute."""
    return next((found[1] for each in additions if (found := _LONG_NAME.search(each.text))), name)
