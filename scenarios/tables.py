"""Tables of numbers, as people and spreadsheets save them."""

import csv
import gzip
import re
import zlib
from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from .files import InputError
from .quantities import MAX_DURATION_S

MAX_TABLE_BYTES = 4_000_000_000
_HEAD_LINES = 200
_MAX_LINE_CHARS = 100_000
_EMPTY = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "null", "NULL", "None"]


@dataclass(frozen=True)
class Table:
    """Columns by their plain names, NaN where a cell is empty, and the line of the file that each row is on."""

    path: Path
    columns: dict[str, NDArray[np.float64]]
    lines: NDArray[np.int64]
    passed_over: tuple[str, ...]

    def require(self, column: str, valid: NDArray[np.bool_], allowed: str) -> None:
        """Refuse the table at the first row that is not valid."""
        if not valid.all():
            row = int(np.argmin(valid))
            value = self.columns[column][row]
            given = "an empty cell" if np.isnan(value) else f"{value:.12g}"
            raise InputError(f"{self.path}: line {self.lines[row]}: {column}: got {given}; allowed: {allowed}")

    def times_s(self) -> NDArray[np.float64]:
        time_s = self.columns["time_s"]
        self.require("time_s", np.isfinite(time_s), "seconds, in every row")
        self.require("time_s", np.diff(time_s, prepend=-np.inf) >= 0, "times that never run backwards")
        return time_s

    def ratings(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The times and values of the rows that have a KSS."""
        kss = self.columns["kss"]
        rated = ~np.isnan(kss)
        self.require("kss", ~rated | ((kss >= 1) & (kss <= 9)), "1 to 9")
        return self.times_s()[rated], kss[rated]


def plain(heading: str) -> str:
    """A heading as a name: `Time (s)` is `time_s`, and `EDA [µS]` is `eda_us`."""
    return "_".join(re.findall(r"[^\W_]+", heading.casefold().replace("μ", "u")))


def read_table(path: Path, required: Collection[str], optional: Collection[str] = ()) -> Table:
    """The named columns of a CSV file. The header is the first line that has all the required ones."""
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_TABLE_BYTES // 10**9} GB")
        opener: Callable[..., IO[str]] = gzip.open if path.suffix.lower() == ".gz" else open
        with opener(path, "rt", encoding="utf-8-sig") as file:
            return _parse(path, file, required, optional)
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as CSV UTF-8") from None
    except (EOFError, zlib.error, gzip.BadGzipFile, csv.Error) as error:
        raise InputError(f"{path}: damaged or cut short: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def read_kss(path: Path) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The times and values in a log of `time_s,kss`."""
    table = read_table(path, ("time_s", "kss"))
    time_s = table.times_s()
    table.require("time_s", (time_s >= 0) & (time_s <= MAX_DURATION_S), "seconds from the start, up to 48 h")
    time_s, kss = table.ratings()
    if not len(kss):
        raise InputError(f"{path}: has no KSS ratings")
    return time_s, kss


def _parse(path: Path, file: IO[str], required: Collection[str], optional: Collection[str]) -> Table:
    import pandas as pd

    head = list(islice(iter(lambda: file.readline(_MAX_LINE_CHARS), ""), _HEAD_LINES))
    line, separator, headings = _header(path, head, required)
    names = [plain(heading) for heading in headings]
    wanted = {name: index for index, name in enumerate(names) if name in required or name in optional}
    for name in wanted:
        if names.count(name) > 1:
            raise InputError(f"{path}: line {line}: two columns are called {name}; keep one")
    file.seek(0)
    for _ in range(line):
        file.readline()
    try:
        # The spare column catches cells past the header, which a decimal comma among commas would make.
        frame = pd.read_csv(
            file,
            sep=separator,
            names=range(len(names) + 1),
            skip_blank_lines=False,
            skipinitialspace=True,
            keep_default_na=False,
            na_values=_EMPTY,
            float_precision="round_trip",
            low_memory=False,
        )
    except pd.errors.ParserError as error:
        raise InputError(f"{path}: the rows below line {line} do not match its columns: {error}".strip()) from None
    if not isinstance(frame.index, pd.RangeIndex) or frame[len(names)].notna().any():
        raise InputError(
            f"{path}: rows have more cells than the {len(names)} headings on line {line}; "
            "with decimal commas, separate cells by semicolons"
        )
    frame.index += line + 1
    columns = {name: _numbers(path, name, frame[index], separator) for name, index in wanted.items()}
    filled = ~np.all(np.isnan(list(columns.values())), axis=0)
    return Table(
        path,
        {name: values[filled] for name, values in columns.items()},
        frame.index.to_numpy()[filled],
        tuple(heading for heading, name in zip(headings, names, strict=True) if name and name not in wanted),
    )


def _header(path: Path, head: list[str], required: Collection[str]) -> tuple[int, str, list[str]]:
    for line, text in enumerate(head, 1):
        for separator in ",;\t|":
            headings = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
            if len(headings) > 1 and set(required) <= set(map(plain, headings)):
                return line, separator, headings
    first = next((text.strip() for text in head if text.strip()), None)
    found = f"the file starts {first[:80]!r}" if first else "the file is empty"
    raise InputError(f"{path}: needs a header row with {' and '.join(required)} among its columns; {found}")


def _numbers(path: Path, name: str, cells: Any, separator: str) -> NDArray[np.float64]:
    import pandas as pd

    if cells.dtype.kind not in "fi":
        text = cells.dropna().astype(str).str.strip().str.replace("\N{MINUS SIGN}", "-")
        text = text[~text.isin(_EMPTY)]
        commas = text[text.str.contains(",")]
        if len(commas) and commas.str.fullmatch(r"-?[1-9]\d{0,2},\d{3}").all() and separator != ";":
            raise InputError(
                f"{path}: line {commas.index[0]}: {name}: {commas.iloc[0]!r} has a decimal comma or a thousands "
                "separator; write it with a decimal point and no separator"
            )
        pointed = text if text.str.contains(".", regex=False).any() else text.str.replace(",", ".")
        wrong = text[pd.to_numeric(pointed, errors="coerce").isna()]
        if len(wrong):
            raise InputError(f"{path}: line {wrong.index[0]}: {name}: got {wrong.iloc[0]!r}; allowed: a number")
        cells = pointed.astype(float).reindex(cells.index)
    values: NDArray[np.float64] = cells.to_numpy(dtype=np.float64)
    if np.isinf(values).any():
        raise InputError(f"{path}: line {cells.index[np.isinf(values)][0]}: {name}: got inf; allowed: a finite number")
    return values
