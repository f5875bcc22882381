"""Tables of numbers, as people and spreadsheets save them."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..files import InputError
from ..quantities import MAX_DURATION_S
from .cells import TIME_UNITS, Column, plain, unit_in
from .sheets import read_sheet

__all__ = ["IN_ORDER", "Table", "checked_kss", "plain", "read_kss", "read_kss_rows", "read_table"]

IN_ORDER = "times that never run backwards"


@dataclass(frozen=True)
class Table:
    """Columns by their plain names, NaN where a cell is empty."""

    columns: dict[str, NDArray[np.float64]]
    written: dict[str, Column]

    def require(self, column: str, valid: NDArray[np.bool_], allowed: str) -> None:
        """Refuse the table at the first row that is not valid."""
        self.written[column].require(valid, allowed)


def read_table(path: Path, required: Collection[str], text: Collection[str] = ()) -> Table:
    """The named columns. One whose name ends in `_s` may be in any unit of time, and comes back in seconds.

    Those of `text` may be absent, and are only in `written`.
    """

    def unit(heading: str, name: str) -> str | None:
        return unit_in(heading, name.removesuffix("_s"), TIME_UNITS)

    wants = f"a header row with {' and '.join(required)}"
    sheet = read_sheet(path, lambda heading: any(unit(heading, name) is not None for name in required), wants)
    indexes = []
    for name in required:
        found = [index for index, heading in enumerate(sheet.headings) if unit(heading, name) is not None]
        if not found:
            raise InputError(f"{path}: needs {wants}; its columns: {', '.join(sheet.headings)[:200]}")
        if len(found) > 1:
            raise InputError(f"{path}: two columns give {name}; keep one")
        indexes += found
    of_text = {plain(heading): index for index, heading in enumerate(sheet.headings) if plain(heading) in text}
    written = dict(zip([*required, *of_text], sheet.columns([*indexes, *of_text.values()]), strict=True))
    columns = {}
    for (name, column), index in zip(written.items(), indexes, strict=False):
        units = {unit(column.heading, name) or "", plain(sheet.units[index])} - {""}
        columns[name] = _seconds(column, name, units) if name.endswith("_s") else column.numbers()
    return Table(columns, written)


def read_kss(path: Path) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The times and values of the ratings in a log of `time_s,kss`."""
    time_s, kss = read_kss_rows(path)
    rated = ~np.isnan(kss)
    return time_s[rated], kss[rated]


def read_kss_rows(path: Path) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The time and value of every row in a log of `time_s,kss`. The value is NaN in a row without a rating."""
    table = read_table(path, ("time_s", "kss"))
    time_s = table.columns["time_s"]
    kss = checked_kss(table.written["kss"], table.columns["kss"])
    table.require("time_s", (time_s >= 0) & (time_s <= MAX_DURATION_S), "seconds from the start, up to 48 h")
    table.require("time_s", np.diff(time_s, prepend=0) >= 0, IN_ORDER)
    if np.isnan(kss).all():
        raise InputError(f"{path}: has no KSS ratings")
    return time_s, kss


def checked_kss(column: Column, kss: NDArray[np.float64]) -> NDArray[np.float64]:
    """`kss`, once it is known to hold only ratings from 1 to 9 and NaN."""
    column.require(~((kss < 1) | (kss > 9)), "1 to 9")
    return kss


def _seconds(column: Column, name: str, units: set[str]) -> NDArray[np.float64]:
    if column.is_clock():
        time_s, clock = column.clock_s()
        column.require([clock == "elapsed"], "seconds from the start of the drive, not a time of day")
        return time_s
    factors = {TIME_UNITS.get(unit) for unit in units}
    if len(factors) != 1 or (factor := factors.pop()) is None:
        given = f"got the unit {' and '.join(sorted(units))}" if units else "names no unit"
        raise InputError(f"{column.file}: {column.heading}: {given}; call the column {name}, or {name[:-2]}_min")
    return column.numbers() * factor
