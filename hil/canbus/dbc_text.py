"""The text of a DBC file, cut into its messages, so that a flaw in one of them spoils no other."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ...scenarios import InputError
from ...scenarios.files import choices

_OPENDBC = "opendbc:"
_COMMENT = re.compile(r'^[ \t]*(?:CM_\s[^"\n]*\s*"(?:\\.|[^"\\])*"\s*;|//[^\n]*)', re.MULTILINE | re.DOTALL)
_STATEMENT_START = re.compile(r"(?:^|(?<=;))(?=[ \t]*(?!SG_\b)[A-Z][A-Z_]*_\b)", re.MULTILINE)
_ATTRIBUTE = r'"(?:GenMsgCycleTime|GenSigStartValue|VFrameFormat|CANFD_BRS|System(?:Message|Signal)LongSymbol)"'
_DEFINITION = re.compile(rf"\s*BA_DEF_(?:DEF_)?\s+(?:\w+\s+)?{_ATTRIBUTE}")
_MESSAGE = re.compile(r"\s*BO_\s+(\w+)\s+(\w+)")
_SIGNAL = re.compile(r"^\s*SG_\s+(\w+)", re.MULTILINE)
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


@dataclass(frozen=True, eq=False)
class MessageText:
    number: str  # its identifier, with the top bit set for an extended one
    name: str
    signal_names: tuple[str, ...]
    statements: tuple[_Statement, ...]

    @property
    def alone(self) -> str:
        """A DBC file of only this message. Each line keeps its number, for errors."""
        text, line = "", 0
        for statement in sorted(self.statements, key=lambda each: each.line):
            text += "\n" * (statement.line - line) + statement.text
            line = statement.line + statement.text.count("\n")
        return text


def message_texts(text: str) -> list[MessageText]:
    """Comments are left out, and so are attributes that mean nothing to the bench."""
    definitions = []
    headers = []
    additions: dict[tuple[str, str | None], list[_Statement]] = defaultdict(list)  # by message number and signal
    for statement in _statements(text):
        if _DEFINITION.match(statement.text):
            definitions.append(statement)
        elif found := _MESSAGE.match(statement.text):
            headers.append((found[1], found[2], statement))
        elif found := _ADDITION.match(statement.text):
            additions[found["message"] or found["signals_message"], found["signal"]].append(statement)
    messages = []
    for number, name, statement in headers:
        signals = _SIGNAL.findall(statement.text)
        own = [each for signal in dict.fromkeys([None, *signals]) for each in additions[number, signal]]
        signal_names = tuple(_full_name(signal, additions[number, signal]) for signal in signals)
        if name != "VECTOR__INDEPENDENT_SIG_MSG":  # where Vector's editor keeps the signals of no message
            full_name = _full_name(name, additions[number, None])
            messages.append(MessageText(number, full_name, signal_names, (*definitions, statement, *own)))
    return messages


def protocol_type(text: str) -> str:
    """The value of that attribute, or else its default."""
    given = dict(_PROTOCOL_TYPE.findall(text))
    return str(given.get("BA_", given.get("BA_DEF_DEF_", "")))


def read_dbc(name: str, folder: Path) -> str:
    """Vector's tools write Windows-1252, and most others UTF-8."""
    if name.startswith(_OPENDBC) and (text := _generated_by_opendbc().get(name.removeprefix(_OPENDBC))):
        return text
    (path,) = dbc_files(name, folder)
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        return path.read_text(encoding="cp1252", errors="replace")
    except OSError as error:
        raise InputError(f"dbc: {path}: {error.strerror}") from None


def dbc_files(name: str, folder: Path) -> list[Path]:
    """The file behind `dbc` in a unit file, or all the files that opendbc generates it from."""
    if not name.startswith(_OPENDBC):
        return [folder / name]
    generated = _generated_by_opendbc()
    from opendbc import DBC_PATH  # type: ignore[import-untyped]

    stored = {path.stem: path for path in Path(DBC_PATH).glob("*.dbc")}
    stem = name.removeprefix(_OPENDBC)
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
    line = 0
    for piece in _STATEMENT_START.split(_COMMENT.sub(lambda found: "\n" * found[0].count("\n"), text)):
        yield _Statement(line, piece)
        line += piece.count("\n")


def _full_name(name: str, additions: list[_Statement]) -> str:
    """A name of more than 32 characters is given by an attribute."""
    return next((found[1] for each in additions if (found := _LONG_NAME.search(each.text))), name)
