"""A table that must have certain columns, such as `start_s,end_s`."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..files import InputError
from .cells import KSS_HEADINGS, TIME_HEADINGS, TIME_UNITS, Column, plain, plain_unit, unit_in
from .dates import with_date_column
from .people import check_one_drive, person_in
from .sheets import read_sheet
from .times import ClockTimes, is_clock, read_clock

IN_ORDER = "times that never run backwards"
_HEADINGS = {"time_s": TIME_HEADINGS, "start_s": "start(_time)?", "end_s": "end(_time)?", "kss": KSS_HEADINGS}


@dataclass(frozen=True)
class Table:
    """Columns by their plain names, NaN where a cell is empty."""

    columns: dict[str, NDArray[np.float64]]
    written: dict[str, Column]
    times: dict[str, ClockTimes]  # of the columns of times, unless there are no rows
    person: str | None

    def require(self, column: str, valid: NDArray[np.bool_], allowed: str) -> None:
        """Refuse the table at the first row that is not valid."""
        self.written[column].require(valid, allowed)


def read_table(path: Path, required: Collection[str], text: Collection[str] = ()) -> Table:
    """The named columns. One whose name ends in `_s` may be in any unit of time, and comes back in seconds.

    Those of `text` may be absent, and are only in `written`.
    """

    def unit(heading: str, name: str) -> str | None:
        return unit_in(heading, _HEADINGS.get(name, name.removesuffix("_s")), TIME_UNITS)

    wants = f"a header row with {' and '.join(required)}"
    sheet = read_sheet(path, lambda heading: any(unit(heading, name) is not None for name in required), wants)
    indexes = []
    for name in required:
        found = [index for index, heading in enumerate(sheet.headings) if unit(heading, name) is not None]
        own = [
            index for index in found if unit_in(sheet.headings[index], name.removesuffix("_s"), TIME_UNITS) is not None
        ]
        found = own or found
        found = [index for index in found if name.endswith("_s") and unit(sheet.headings[index], name)] or found
        if not found:
            raise InputError(f"{path}: needs {wants}; its columns: {', '.join(sheet.headings)[:200]}")
        if len(found) > 1:
            raise InputError(f"{path}: two columns give {name}; keep one")
        indexes += found
    of_text = {plain(heading): index for index, heading in enumerate(sheet.headings) if plain(heading) in text}
    written = dict(zip([*required, *of_text], sheet.columns([*indexes, *of_text.values()]), strict=True))
    person = person_in(sheet, are_ratings="kss" in required)
    check_one_drive(sheet, may_follow="kss" in required)
    columns, times = {}, {}
    for (name, column), index in zip(written.items(), indexes, strict=False):
        if not name.endswith("_s") or column.cells.empty:
            columns[name] = column.numbers()
            continue
        if is_clock(column):
            bare = read_clock(column, sheet.units[index])
        else:
            units = {unit(column.heading, name) or "", plain_unit(sheet.units[index])} - {""}
            bare = ClockTimes(_seconds(column, name, units), "elapsed")
        times[name] = with_date_column(sheet, column, bare)
        columns[name] = times[name].time_s
    return Table(columns, written, times, person)


def _seconds(column: Column, name: str, units: set[str]) -> NDArray[np.float64]:
    factors = {TIME_UNITS.get(unit) for unit in units}
    if len(factors) != 1 or (factor := factors.pop()) is None:
        given = f"got the unit {' and '.join(sorted(units))}" if units else "names no unit"
        raise InputError(f"{column.file}: {column.heading}: {given}; call the column {name}, or {name[:-2]}_min")
    return column.numbers() * factor
