"""Headings, numbers and times, as they are spelt in the cells of a table."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ..files import InputError

DAY_S = 86_400
EMPTY = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "null", "NULL", "None", ".", "-"]
TIME_UNITS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60.0, "h": 3600.0}
TIME_UNITS |= {"sec": 1.0, "secs": 1.0, "seconds": 1.0, "msec": 1e-3, "minutes": 60.0, "hours": 3600.0}

# What times count from: a zero of the file's own, midnight, 1970 on the local clock, or 1970 in UTC.
Clock = Literal["elapsed", "day", "local", "utc"]

_TIME_OF_DAY = r"(?i)^(?:(\d{1,2}):)?([0-5]?\d):([0-5]\d(?:\.\d+)?)\s*(?:([ap])m)?$"


def plain(heading: str) -> str:
    """A heading as a name: `Time (s)` is `time_s`, and `EDA [µS]` is `eda_us`."""
    folded = unicodedata.normalize("NFKC", heading).casefold()
    spelt = folded.replace("μ", "u").replace("°", " deg").replace("ω", "ohm").replace("%", " percent")
    return "_".join(re.findall(r"[^\W_]+", spelt))


def unit_in(heading: str, pattern: str, units: Iterable[str]) -> str | None:
    """The unit that follows the name `pattern`, or "" if none does. None if the heading is about something else."""
    bracketed = re.fullmatch(r"(.*?)[(\[](.*)[)\]]\s*", unicodedata.normalize("NFKC", heading[:200]))
    name, unit = bracketed.groups() if bracketed else (heading[:200], "")
    match = re.fullmatch(rf"(?:{pattern})(?:_(?:in_)?(?P<unit>{'|'.join(units)}))?", plain(name))
    return match and (plain(unit) or match["unit"] or "")


@dataclass(frozen=True, eq=False)
class Column:
    """One column of a table. `cells` is a pandas series, whose index is the line of the file."""

    file: str
    heading: str
    cells: Any
    separator: str
    decimal_commas: bool  # seen in any column of its sheet

    def require(self, valid: Any, allowed: str) -> None:
        """Refuse the column at the first row that is not valid."""
        if not np.all(valid):
            row = int(np.argmin(valid))
            given = _described(self.cells.iloc[row])
            line = self.cells.index[row]
            raise InputError(f"{self.file}: line {line}: {self.heading}: got {given}; allowed: {allowed}")

    def words(self) -> list[str]:
        """The cells as text, and "" where one is empty."""
        return list(_stripped(self.cells).fillna(""))

    def numbers(self) -> NDArray[np.float64]:
        """The cells as numbers, and NaN where one is empty."""
        import pandas as pd

        cells = self.cells
        if cells.dtype.kind not in "fiu":
            text = self._with_decimal_points(cells.astype("string"))
            try:
                cells = text.astype(float)
            except ValueError:
                text = _stripped(text)
                self.require(text.isna() | pd.to_numeric(text, errors="coerce").notna(), "a number")
                cells = text.astype(float)
        values: NDArray[np.float64] = cells.to_numpy(dtype=np.float64)
        self.require(~np.isinf(values), "a finite number")
        return values

    def is_clock(self) -> bool:
        first = self.cells.first_valid_index()
        return first is not None and ":" in str(self.cells[first])

    def clock_s(self) -> tuple[NDArray[np.float64], Clock]:
        """Times of day, or dates with times, in seconds. A stopwatch is told by its start at zero."""
        text = _stripped(self.cells).str.replace(r"(:\d\d),", r"\1.", regex=True)
        self.require(text.notna(), "a time in every row")
        if not re.match(r"\d+:", text.iloc[0]):
            return self._dates_s(text)
        parts = text.str.extract(_TIME_OF_DAY)
        self.require(parts[2].notna(), "hh:mm:ss, with any decimals")
        if parts[0].isna().all() and not parts[2].str.contains(".", regex=False).any():
            self.require([False], "hh:mm:ss; this could be hours and minutes, or minutes and seconds")
        hours, minutes, secs = (parts[index].astype(float).fillna(0).to_numpy() for index in range(3))
        hours = np.where(parts[3].isna(), hours, hours % 12 + 12 * parts[3].isin(["p", "P"]))
        time_s = 3600 * hours + 60 * minutes + secs
        time_s += DAY_S * np.cumsum(np.diff(time_s, prepend=time_s[0]) < -DAY_S / 2)
        return time_s, "day" if time_s[0] and parts[0].notna().any() else "elapsed"

    def _dates_s(self, text: Any) -> tuple[NDArray[np.float64], Clock]:
        import pandas as pd

        first = text.iloc[0]
        if re.match(r"\d{4}\D", first):
            layouts = ["ISO8601"]
        else:  # Read the wrong way round, the next day is a month away. Only the time of day is kept.
            text = text.str.replace(r"^(\d+)\W(\d+)\W(\d+)\W+(\d+:\d+:\d+)\.?(\d*)", r"\1 \2 \3 \4.\g<5>0", regex=True)
            year = "%Y" if re.match(r"\d+\W\d+\W\d{4}", first) else "%y"
            hour = "%I:%M:%S.%f %p" if first[-1] in "mM" else "%H:%M:%S.%f"
            layouts = [f"%d %m {year} {hour}", f"%m %d {year} {hour}"]
        readings = [pd.to_datetime(text, format=layout, utc=True, errors="coerce") for layout in layouts]
        moments = min(readings, key=lambda each: (each.isna().sum(), each.max() - each.min()))
        self.require(moments.notna(), "a date and time such as 2024-03-31 14:05:00.25")
        time_s = (moments - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy()
        if len(layouts) > 1:
            return time_s - time_s[0] // DAY_S * DAY_S, "day"
        return time_s, "utc" if re.search(r"(?i)(z|:.*[-+]\d\d:?\d*)$", first) else "local"

    def _with_decimal_points(self, text: Any) -> Any:
        """The cells with decimal points and no thousands separators. Where 1,200 could be either, it is refused."""
        whole = "\n".join(text.dropna().tolist())  # one search of this spares most columns every step
        if not whole.isascii() or " " in whole:
            text = _stripped(text.str.normalize("NFKC").str.replace("\N{MINUS SIGN}", "-"))
            text = text.str.replace(r"(?<=\d) (?=\d{3}\b)", "", regex=True)
            whole = "\n".join(text.dropna().tolist())
        for thousands, decimal in (",.", ".,"):
            if re.search(rf"[{thousands}]\d{{3}}[{decimal}]\d", whole):
                grouped = text.str.fullmatch(rf"[-+]?\d{{1,3}}([{thousands}]\d{{3}})*([{decimal}]\d+)?")
                self.require(grouped.fillna(True), "a number written like the others in its column")
                return text.str.replace(thousands, "").str.replace(",", ".")
        for mark in ",.":
            marks = whole.count(mark)
            # A mark is doubted where the sheet suggests the other; among semicolons, also beside whole numbers.
            foreign = self.decimal_commas if mark == "." else self.separator != ";"
            doubtful = marks and (foreign or (self.separator == ";" and marks < text.count()))
            if doubtful and len(re.findall(rf"(?m)^-?[1-9]\d{{0,2}}[{mark}]\d{{3}}$", whole)) == marks:
                allowed = f"no thousands separator; if {mark!r} marks decimals, add a last 0"
                self.require(~text.str.contains(mark, regex=False).fillna(False), allowed)
        return text.str.replace(",", ".") if "," in whole else text


def _described(cell: str | float) -> str:
    if isinstance(cell, str):
        return repr(cell[:60])
    return "an empty cell" if cell != cell else f"{cell:.15g}"  # only NaN differs from itself


def _stripped(cells: Any) -> Any:
    text = cells.astype("string").str.strip()
    return text.mask(text.isin(EMPTY))
