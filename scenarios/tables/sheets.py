"""A file as a sheet of cells below their headings."""

import csv
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Any

from ..files import InputError
from .cells import EMPTY, OTHER_ENCODING, UNDECODED, Column
from .headers import NUMERIC, Header, Known, cells_of, find_header, numbered_header, with_units
from .quotes import DITTO, Quoting
from .workbooks import worksheets

MAX_FILE_BYTES = 1_000_000_000  # also once unpacked
MAX_WORKBOOK_BYTES = 300_000_000
MAX_VALUES = 200_000_000
_HEAD_LINES, _LINE_CHARS = 200, 100_000
_DECIMAL_COMMA = r"-?(0,\d+|\d+,(\d\d?|\d{4,}))\s*"  # which no thousands separator could be
_UTF_16 = rb"\xff\xfe|\xfe\xff|\0?(?=.*[a-zA-Z]\0[,;\t]\0)([\t -~]\0){8}"
_CONTROL = r"[\x01-\x08\x0e-\x19\x1c-\x1f]"  # characters that no text has


@dataclass(frozen=True, eq=False)
class Sheet:
    path: Path
    headings: list[str]
    units: list[str]  # from a row of its own; "" where there is none
    frame: Any
    separator: str
    decimal_commas: bool
    has_quotes: bool = False

    def columns(self, indexes: list[int]) -> list[Column]:
        """These columns, without the rows in which all of them are empty. A ditto mark repeats the cell above."""
        frame = self.frame[list(dict.fromkeys(indexes))].dropna(how="all")
        return [self._column(at, frame[at]) for at in indexes]

    def beside(self, column: Column, index: int) -> Column:
        """The column at `index`, with the rows that `column` has."""
        return self._column(index, self.frame[index].loc[column.cells.index])

    def _column(self, index: int, cells: Any) -> Column:
        return Column(
            file=str(self.path),
            heading=self.headings[index].strip(),
            cells=_without_dittos(cells) if self.has_quotes else cells,
            separator=self.separator,
            decimal_commas=self.decimal_commas,
        )


def _without_dittos(cells: Any) -> Any:
    dittos = cells.isin([DITTO])
    return cells.mask(dittos, cells.mask(dittos).ffill()) if dittos.any() else cells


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
    with _as_input_errors(path):
        check_size(path, path.stat().st_size)
        with _open(path, known, encoding) as file:
            head = _head(file)
            _check_is_text(path, "".join(head))
            header = find_header(head, known)
            if not header.hits and numbered:
                header = numbered_header(head)
                if header.headings and len(head) == 1:  # one long row is one column
                    column = io.StringIO("".join(_chunks(path, file)).replace(header.separator, "\n"))
                    return _sheet_below(path, column, Header(hits=0, line=0, separator=";", headings=["1"]), known)
            if header.headings:
                return _sheet_below(path, file, header, known, text)
            _check_is_text(path, file.read(_LINE_CHARS))  # a binary file may begin with lines of text
    if UNDECODED in "".join(head):
        raise InputError(f"{path}: not {encoding.removesuffix('-sig').upper()} text; {OTHER_ENCODING}")
    first = next((line.strip() for line in head if line.strip()), None)
    raise InputError(f"{path}: needs {wants}; it starts {first[:120]!r}" if first else f"{path}: the file is empty")


@contextmanager
def _as_input_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise InputError(f"{path}: is not in the encoding that was given: {error}") from None
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: damaged, cut short or not what its name says: {error}") from None
    except csv.Error as error:
        raise InputError(f"{path}: cannot be read as a table: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def _open(path: Path, known: Known, encoding: str) -> IO[str]:
    """Bytes that are not text become a mark, which does harm only in a cell that is needed."""
    if path.suffix.lower() == ".xlsx":
        return _worksheet(path, known)
    if path.suffix.lower() == ".gz":
        return gzip.open(path, "rt", encoding=encoding, errors="replace")
    return path.open(encoding=encoding, errors="replace")


def _worksheet(path: Path, known: Known) -> IO[str]:
    """The one sheet that has the headings."""
    with zipfile.ZipFile(path) as archive:
        check_size(path, sum(member.file_size for member in archive.infolist()), workbook=True)
    texts = worksheets(path)
    hits = {name: find_header(_head(text), known).hits for name, text in texts.items()}
    best = [name for name in hits if hits[name] == max(hits.values())]
    if len(best) > 1 and hits[best[0]]:
        raise InputError(f"{path}: the sheets {best[0]!r} and {best[1]!r} both hold such a table; keep one")
    return texts[best[0]]


def _head(file: IO[str]) -> list[str]:
    """The first lines, up to one that is too long or has no end."""
    file.seek(0)
    lines = list(islice(iter(lambda: file.readline(_LINE_CHARS), ""), _HEAD_LINES))
    return lines[: next((at + 1 for at, text in enumerate(lines) if not text.endswith("\n")), None)]


def _check_is_text(path: Path, start: str) -> None:
    """Zero bytes after some lines of text are damage, which `_chunks` reports."""
    before, zero, _ = start.partition("\0")
    if zero:
        with path.open("rb") as file:
            if re.match(_UTF_16, file.read(40)):
                raise InputError(f"{path}: seems to be UTF-16 text; {OTHER_ENCODING}")
    has_control_bytes = len(re.findall(_CONTROL, start)) > len(start) / 100
    starts_with_no_text = zero and ("\n" not in before or UNDECODED in before[:4])
    if has_control_bytes or starts_with_no_text or start.startswith("%PDF-"):
        raise InputError(f"{path}: is a binary file, of no format that is read here; export it as CSV")


def _chunks(path: Path, file: IO[str]) -> Iterator[str]:
    file.seek(0)
    size = 0
    while chunk := file.read(1 << 22):
        check_size(path, size := size + len(chunk))
        if "\0" in chunk:
            raise InputError(f"{path}: holds zero bytes, so it is damaged or is no text file")
        yield chunk


def _check_whole(path: Path, file: IO[str], header: Header) -> bool:
    """Refuse a file that is past the limits or whose last row lacks numbers. Returns whether it has any quote."""
    lines, tail, has_quotes = 0, "", False
    for chunk in _chunks(path, file):
        lines += chunk.count("\n")
        check_values(path, lines * (len(header.headings) + 1))
        tail = (tail + chunk[-_LINE_CHARS:])[-_LINE_CHARS:]
        has_quotes = has_quotes or '"' in chunk
    *_, before, last = ["", *tail.rsplit("\n", 2)]
    missing = cells_of(before, header.separator)[len(cells_of(last, header.separator)) :]
    if re.match(NUMERIC, last) and '"' not in last and any(re.match(NUMERIC, cell) or not cell for cell in missing):
        raise InputError(
            f"{path}: line {lines + 1}: cut short at {last[-40:]!r}; copy the file again, or drop that row"
        )
    return has_quotes


def _from_line(file: IO[str], line: int) -> IO[str]:
    """The file, with this many lines behind it."""
    file.seek(0)
    for _ in range(line):
        file.readline()
    return file


def _without_stray_quotes(file: IO[str], header: Header) -> IO[str]:
    quoting = Quoting(header.separator, len(header.headings))
    if quoting.are_plain(iter(_from_line(file, header.line).readline, "")):
        return file
    lines = _from_line(file, 0).readlines()
    return io.StringIO("".join([*lines[: header.line], *quoting.mended(lines[header.line :])]))


def _sheet_below(path: Path, file: IO[str], header: Header, known: Known, as_text: bool = False) -> Sheet:
    if has_quotes := _check_whole(path, file, header):
        file = _without_stray_quotes(file, header)
    head, separator = _head(file), header.separator
    header, units = (header, [""] * len(header.headings)) if as_text else with_units(head, header)
    rows = [cells_of(text, separator) for text in head[header.line :]]
    commas = any(re.fullmatch(_DECIMAL_COMMA, cell) for row in rows for cell in row)
    cells = {"dtype": str if as_text or separator == ";" or commas else None, "na_values": [""] if as_text else EMPTY}
    frame = _frame(file, header, cells)
    if frame is None:
        _check_surplus_is_words(path, file, header, known)
        frame = _frame(file, header, cells, cut_to_header=True)
    frame.index += header.line + 1
    return Sheet(path, header.headings, units, frame, separator, decimal_commas=commas, has_quotes=has_quotes)


def _frame(file: IO[str], header: Header, cells: dict[str, Any], cut_to_header: bool = False) -> Any:
    """The rows below the header. None if one has more cells than it, as a decimal comma among commas would make."""
    import pandas as pd

    width = len(header.headings)
    options = cells | (
        {"names": range(width), "usecols": range(width)} if cut_to_header else {"names": range(width + 1)}
    )
    if [*map(int, pd.__version__.split(".")[:2])] < [3, 1]:  # which get the last digit wrong unless asked
        options["float_precision"] = "round_trip"
    try:
        frame = pd.read_csv(
            _from_line(file, header.line),
            sep=r"\s+" if header.separator == " " else header.separator,
            skip_blank_lines=False,
            skipinitialspace=True,
            keep_default_na=False,
            low_memory=False,
            **options,
        )
    except pd.errors.ParserError as error:
        if "fields" in str(error) and not cut_to_header:
            return None
        raise csv.Error(str(error).strip()) from None
    return frame if cut_to_header or (isinstance(frame.index, pd.RangeIndex) and frame[width].isna().all()) else None


def _check_surplus_is_words(path: Path, file: IO[str], header: Header, known: Known) -> None:
    """Cells past the header do no harm if they are a remark on some rows, or the rest of a note in the last column."""
    width = len(header.headings)
    starts_at = width if known(header.headings[-1]) else width - 1
    rows = csv.reader(_from_line(file, header.line), delimiter=header.separator, skipinitialspace=True)
    some_fit = False
    for row in rows:
        if not any(row[width:]):
            some_fit = some_fit or any(row)
        elif re.match(NUMERIC, row[starts_at]) or row[starts_at] in EMPTY:
            break
    else:
        if some_fit:
            return
    raise InputError(
        f"{path}: rows have more cells than the {width} headings on line {header.line}; "
        "with decimal commas, separate cells by semicolons"
    )
