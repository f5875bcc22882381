"""A file as a sheet of cells: where its header is, what parts its cells, and what lies below."""

import csv
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from ..files import InputError
from .cells import EMPTY, Column

MAX_FILE_BYTES = 1_000_000_000  # also once unpacked
MAX_WORKBOOK_BYTES = 300_000_000
MAX_VALUES = 200_000_000
_HEAD_LINES, _LINE_CHARS = 200, 100_000
_SEPARATORS = ";\t|,"
_NUMERIC = r"\s*[-+\N{MINUS SIGN}]?[.,]?\d"
_DECIMAL_COMMA = r"-?(0,\d+|\d+,(\d\d?|\d{4,}))\s*"  # which no thousands separator could be
_KSS_SCALE = r"\s*1 ?(-|to) ?9\s*"  # the unit of a rating, though it starts like a number

Known = Callable[[str], bool]


@dataclass(frozen=True, eq=False)
class Sheet:
    path: Path
    headings: list[str]
    units: list[str]  # from a row of its own; "" where there is none
    frame: Any
    separator: str
    decimal_commas: bool

    def columns(self, indexes: list[int]) -> list[Column]:
        """These columns, without the rows in which all of them are empty."""
        frame = self.frame[list(dict.fromkeys(indexes))].dropna(how="all")
        return [
            Column(
                file=str(self.path),
                heading=self.headings[at].strip(),
                cells=frame[at],
                separator=self.separator,
                decimal_commas=self.decimal_commas,
            )
            for at in indexes
        ]


class _Header(NamedTuple):
    hits: int  # how many of its headings are known
    line: int  # counted from 1; the cells start below it
    separator: str
    headings: list[str]


_NO_HEADER = _Header(hits=0, line=0, separator="", headings=[])


def check_size(path: Path, size: int, workbook: bool = False) -> None:
    if size > (limit := MAX_WORKBOOK_BYTES if workbook else MAX_FILE_BYTES):
        raise InputError(f"{path}: holds more than the limit of {limit / 1e6:g} MB; split it, or export fewer columns")


def check_values(path: Path, count: int) -> None:
    if count > MAX_VALUES:
        raise InputError(f"{path}: holds more than the limit of {MAX_VALUES:,} values; split it, or export fewer")


def read_sheet(
    path: Path, known: Known, wants: str, encoding: str = "utf-8-sig", numbered: bool = False, text: bool = False
) -> Sheet:
    """The header is the line with most `known` headings. If there is none, `numbered` calls the columns 1, 2, ...

    A sheet of `text` has no row of units, and its cells stay as they are written.
    """
    with _as_input_errors(path, encoding):
        check_size(path, path.stat().st_size)
        with _open(path, known, encoding) as file:
            head = _head(file)
            header = _header(head, known)
            if header.hits:
                return _sheet_below(path, file, head, header, text)
            if numbered and (header := _numbered_header(head)).headings:
                if len(head) == 1:  # one long row is one column
                    column = io.StringIO(_all_text(path, file).replace(header.separator, "\n"))
                    return _sheet_below(
                        path, column, _head(column), _Header(hits=0, line=0, separator=";", headings=["1"])
                    )
                return _sheet_below(path, file, head, header)
    first = next((text.strip() for text in head if text.strip()), None)
    raise InputError(f"{path}: needs {wants}; it starts {first[:120]!r}" if first else f"{path}: the file is empty")


@contextmanager
def _as_input_errors(path: Path, encoding: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise InputError(
            f"{path}: not {encoding.removesuffix('-sig').upper()} text; save it as CSV UTF-8 or, for a recording, "
            "give its --encoding, such as cp1252, utf-16 or gbk"
        ) from None
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, csv.Error) as error:
        raise InputError(f"{path}: damaged or cut short: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def _open(path: Path, known: Known, encoding: str) -> IO[str]:
    if path.suffix.lower() == ".xlsx":
        return _worksheet(path, known)
    return gzip.open(path, "rt", encoding=encoding) if path.suffix.lower() == ".gz" else path.open(encoding=encoding)


def _worksheet(path: Path, known: Known) -> IO[str]:
    """The one sheet that has the headings, as text, so that all tables are read in one way."""
    from python_calamine import CalamineError, CalamineWorkbook

    with zipfile.ZipFile(path) as archive:
        check_size(path, sum(member.file_size for member in archive.infolist()), workbook=True)
    texts = {}
    try:
        with CalamineWorkbook.from_path(path) as book:
            for name in book.sheet_names:
                texts[name] = io.StringIO()
                rows = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
                csv.writer(texts[name], delimiter="\t", lineterminator="\n").writerows(map(_as_shown, rows))
    except CalamineError as error:
        raise InputError(f"{path}: damaged or cut short: {error}") from None
    hits = {name: _header(_head(text), known).hits for name, text in texts.items()}
    best = [name for name in hits if hits[name] == max(hits.values())]
    if len(best) > 1 and hits[best[0]]:
        raise InputError(f"{path}: the sheets {best[0]!r} and {best[1]!r} both hold such a table; keep one")
    return texts[best[0]]


def _as_shown(row: list[Any]) -> list[Any]:
    """The row with whole numbers as integers. As 12.0, one would suggest that a text cell's 1.200 has decimals."""
    return [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row]


def _head(file: IO[str]) -> list[str]:
    """The first lines, up to one that is too long or has no end."""
    file.seek(0)
    lines = list(islice(iter(lambda: file.readline(_LINE_CHARS), ""), _HEAD_LINES))
    return lines[: next((at + 1 for at, text in enumerate(lines) if not text.endswith("\n")), None)]


def _cells(text: str, separator: str) -> list[str]:
    return next(
        csv.reader([text.strip() if separator == " " else text], delimiter=separator, skipinitialspace=True), []
    )


def _header(head: list[str], known: Known) -> _Header:
    """The line and separator that give the most known headings.

    Spaces part cells only where nothing else does. A title may name a channel too, so a tie goes against them.
    """
    found = [_NO_HEADER]
    for line, text in enumerate(head, 1):
        separators = [each for each in _SEPARATORS if each in text]
        if not separators:
            separators = [";", " "] if " " in text.strip() else [";"]
        for separator in separators:
            headings = _cells(text, separator)
            hits = sum(known(each) for each in headings if not re.fullmatch(r"[\d\W]*", each))
            found.append(_Header(hits=hits, line=line, separator=separator, headings=headings))
    return max(found, key=lambda each: (each.hits, each.separator != " ", -each.line, len(each.headings)))


def _numbered_header(head: list[str]) -> _Header:
    """A header of 1, 2 and so on, above the first line that starts with a number."""
    for line, text in enumerate(head):
        if re.match(_NUMERIC, text):
            separator = next((each for each in _SEPARATORS + " " if each in text.strip()), ";")
            numbers = [str(at + 1) for at in range(len(_cells(text, separator)))]
            return _Header(hits=0, line=line, separator=separator, headings=numbers)
    return _NO_HEADER


def _chunks(path: Path, file: IO[str]) -> Iterator[str]:
    file.seek(0)
    size = 0
    while chunk := file.read(1 << 22):
        check_size(path, size := size + len(chunk))
        if "\0" in chunk:
            raise InputError(f"{path}: holds zero bytes, so it is damaged or has another --encoding")
        yield chunk


def _all_text(path: Path, file: IO[str]) -> str:
    return "".join(_chunks(path, file))


def _check_whole(path: Path, file: IO[str], header: _Header) -> None:
    """Before anything is parsed, refuse a file that is past the limits or whose last row is cut short."""
    lines, tail = 0, ""
    for chunk in _chunks(path, file):
        lines += chunk.count("\n")
        check_values(path, lines * (len(header.headings) + 1))
        tail = (tail + chunk[-_LINE_CHARS:])[-_LINE_CHARS:]
    *_, before, last = ["", *tail.rsplit("\n", 2)]
    if re.match(_NUMERIC, last) and len(_cells(last, header.separator)) < len(_cells(before, header.separator)):
        raise InputError(
            f"{path}: line {lines + 1}: cut short at {last[-40:]!r}; copy the file again, or drop that row"
        )


def _units_row(head: list[str], header: _Header) -> tuple[int, list[str]]:
    """The last line before the samples, and the unit of each column: "" unless a row below the header gives it."""
    blank = [""] * len(header.headings)
    for line, text in enumerate(head[header.line :], header.line + 1):
        cells = ["" if cell.strip() in EMPTY else cell for cell in _cells(text, header.separator)]
        if any(re.match(_NUMERIC, cell) and not re.fullmatch(_KSS_SCALE, cell) for cell in cells):
            break
        if any(cells):
            return line, (cells + blank)[: len(blank)]
    return header.line, blank


def _sheet_below(path: Path, file: IO[str], head: list[str], header: _Header, as_text: bool = False) -> Sheet:
    import pandas as pd

    _check_whole(path, file, header)
    separator, headings = header.separator, header.headings
    line, units = (header.line, [""] * len(headings)) if as_text else _units_row(head, header)
    commas = any(re.fullmatch(_DECIMAL_COMMA, cell) for text in head[line:] for cell in _cells(text, separator))
    file.seek(0)
    for _ in range(line):
        file.readline()
    # Before 3.1, pandas gets the last digit wrong unless asked.
    exactly: Any = {"float_precision": "round_trip"} if [*map(int, pd.__version__.split(".")[:2])] < [3, 1] else {}
    spare = len(headings)  # catches cells past the header, which a decimal comma among commas would make
    too_many = InputError(
        f"{path}: rows have more cells than the {spare} headings on line {header.line}; "
        "with decimal commas, separate cells by semicolons"
    )
    try:
        frame = pd.read_csv(
            file,
            sep=r"\s+" if separator == " " else separator,
            names=range(spare + 1),
            dtype=str if as_text or separator == ";" or commas else None,
            skip_blank_lines=False,
            skipinitialspace=True,
            keep_default_na=False,
            na_values=[""] if as_text else EMPTY,
            low_memory=False,
            **exactly,
        )
    except pd.errors.ParserError as error:
        raise too_many if "fields" in str(error) else csv.Error(str(error).strip()) from None
    if not isinstance(frame.index, pd.RangeIndex) or frame[spare].notna().any():
        raise too_many
    frame.index += line + 1
    return Sheet(path=path, headings=headings, units=units, frame=frame, separator=separator, decimal_commas=commas)
