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
UNIX_TIMES_S = (6e8, 4.2e9)  # from 1989 to 2103
EMPTY = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "null", "NULL", "None", ".", "-"]
TIME_UNITS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60.0, "h": 3600.0}
TIME_UNITS |= {"sec": 1.0, "secs": 1.0, "seconds": 1.0, "minutes": 60.0, "hours": 3600.0}
TIME_UNITS |= {"msec": 1e-3, "msecs": 1e-3, "milliseconds": 1e-3}
TIME_HEADINGS = r"time|time_?stamp|elapsed(_time)?|clock(_time)?|date_?time|time_of_day"
KSS_HEADINGS = r"kss(_(rating|score))?"

# What times count from: a zero of the file's own, midnight, either of those, 1970 on the local clock, or 1970 in UTC.
Clock = Literal["elapsed", "day", "day_or_elapsed", "local", "utc"]
CLOCKS = {  # in words, from the clock that says most to the one that says least
    "local": "local times",
    "utc": "UTC times",
    "day": "times of day",
    "day_or_elapsed": "times of day",
    "elapsed": "seconds from a start",
}

UNDECODED = "\N{REPLACEMENT CHARACTER}"  # stands for bytes that are not text in the file's encoding
OTHER_ENCODING = "save it as CSV UTF-8 or, for a recording, give its --encoding, such as cp1252, utf-16 or gbk"


def plain(heading: str) -> str:
    """A heading as a name: `Time (s)` is `time_s`, and `EDA [µS]` is `eda_us`."""
    return "_".join(re.findall(r"[^\W_]+", _spelt_out(heading)))


def plain_unit(unit: str) -> str:
    """As `plain`, but a symbol stays, for it may be all of the unit: `(')` is not a missing unit, nor is `[-]`."""
    spelt = re.sub(r"^[\s(\[]*/", "1/", _spelt_out(unit))
    return "_".join(re.findall(r"[^\s_/.,*·^()\[\]\N{MINUS SIGN}\N{EN DASH}-]+", spelt)) or spelt.strip("()[] \t\n")


def _normal(text: str) -> str:
    return unicodedata.normalize("NFKC", re.sub("[º˚]", "°", text))


def _spelt_out(text: str) -> str:
    folded = re.sub("M(?=Ω|[Oo]hm|OHM)", "meg", _normal(text)).casefold()  # or it would be a milliohm
    return folded.replace("μ", "u").replace("°", " deg").replace("ω", "ohm").replace("%", " percent")


def unit_in(heading: str, pattern: str, units: Iterable[str]) -> str | None:
    """The unit that follows the name `pattern`, or "" if none does. None if the heading is about something else."""
    heading = re.sub(r"^(['\"])(.*)\1$", r"\2", _normal(heading[:200]).strip())
    bracketed = re.fullmatch(r"(.*?)[(\[](.*)[)\]]\W*", heading)
    with_symbol = bracketed or re.fullmatch(r"(.*?)([^\w\s°%.:*,;=-]+)", heading)
    name, unit = with_symbol.groups() if with_symbol else (heading, "")
    match = re.fullmatch(rf"(?:{pattern})(?:_(?:in_)?(?P<unit>{'|'.join(units)}))?", plain(name))
    return match and (plain_unit(unit) or match["unit"] or "")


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
            if UNDECODED in given:
                allowed += f". The file has another encoding; {OTHER_ENCODING}"
            raise InputError(f"{self.file}: line {line}: {self.heading}: got {given}; allowed: {allowed}")

    def words(self) -> list[str]:
        """The cells as text, and "" where one is empty."""
        return list(stripped(self.cells).fillna(""))

    def numbers(self) -> NDArray[np.float64]:
        """The cells as numbers, and NaN where one is empty."""
        import pandas as pd

        cells = self.cells
        if cells.dtype.kind not in "fiu":
            text = self._with_decimal_points(cells.astype("string"))
            try:
                cells = text.astype(float)
            except ValueError:
                text = stripped(text)
                self.require(text.isna() | pd.to_numeric(text, errors="coerce").notna(), "a number")
                cells = text.astype(float)
        values: NDArray[np.float64] = cells.to_numpy(dtype=np.float64)
        self.require(~np.isinf(values), "a finite number")
        return values

    def _with_decimal_points(self, text: Any) -> Any:
        """The cells with decimal points and no thousands separators. Where 1,200 could be either, it is refused."""
        whole = "\n".join(text.dropna().tolist())  # one search of this spares most columns every step
        if not whole.isascii() or " " in whole:
            text = stripped(text.str.normalize("NFKC").str.replace("\N{MINUS SIGN}", "-"))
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


def stripped(cells: Any) -> Any:
    """The cells as text without spaces around it, and missing where one is empty."""
    text = cells.astype("string").str.strip()
    return text.mask(text.isin(EMPTY))
