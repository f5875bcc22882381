"""Text tables and workbooks. A Shimmer export is one: a row of names, a row of units, then the samples."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from .....pipeline import CHANNELS
from .....pipeline.signals import Floats
from .....scenarios import InputError
from .....scenarios.tables import IN_ORDER, checked_kss
from .....scenarios.tables.cells import Clock, Column
from .....scenarios.tables.sheets import Sheet, read_sheet
from ..columns import ChosenColumn, ColumnOption, choose_columns, is_known, unit_error
from ..reading import Reading
from ..resampling import spread_stamps
from ..states import level_names, wanted_of
from ..units import Conversion, quantities
from .part import Part, Trace, options_used, unused_columns

UNIX_TIMES_S = (6e8, 4.2e9)  # from 1989 to 2103


def read_table_part(path: Path, reading: Reading) -> Part:
    mappings = reading.mappings
    wants = f"a header row with time_s and any of {', '.join(CHANNELS)}, or --column to map its own (by name or number)"
    numbered = any(each.label.isdecimal() for each in mappings)
    sheet = read_sheet(path, lambda heading: is_known(heading, mappings), wants, reading.encoding, numbered)
    chosen = choose_columns(path, sheet.headings, sheet.units, mappings, quantities())
    notices = unused_columns(path, sheet.headings, chosen, mappings)
    columns = dict(zip(chosen, sheet.columns([choice.index for choice in chosen.values()]), strict=True))
    lines = next(iter(columns.values())).cells.index.to_numpy()
    if not len(lines):
        raise InputError(f"{path}: has a header but no samples")
    values = {
        name: (chosen[name].unit or Conversion()).convert(_numbers(name, column))
        for name, column in columns.items()
        if name != "time"
    }
    if "kss" in values:
        checked_kss(columns["kss"], values["kss"])
    clock: Clock = "elapsed"
    if "time" in chosen:
        time_s, clock = _times(path, columns["time"], chosen["time"])
        zero_s = float(time_s[0])
        time_s = spread_stamps(time_s - zero_s, [each for name, each in values.items() if name != "kss"])
    else:
        zero_s = 0.0
        time_s = _sample_numbers(sheet, lines) / _rate_hz(sheet, reading, mappings, set(values))
    traces = {
        name: Trace(columns[name].heading, time_s, each, chosen[name].unit or Conversion())
        for name, each in values.items()
    }
    return Part(
        path=path,
        traces=traces,
        clock=clock,
        zero_s=zero_s,
        options=options_used(chosen),
        notices=notices,
        timed="time" in chosen,
    )


def _numbers(quantity: str, column: Column) -> Floats:
    """The cells as numbers. A state may be written in words, such as `left`."""
    names = level_names(quantity)
    if not names or column.cells.dtype.kind in "fiu":
        return column.numbers()
    text = column.cells.astype("string").str.strip().str.lower().replace({name: str(n) for name, n in names.items()})
    column.require(~text.str.match(r"[^\W\d]").fillna(False), wanted_of(quantity))
    values = replace(column, cells=text).numbers()
    if not (values == names.get("off")).any():  # then the empty cells, as which "None" is read too, may mean off
        column.require(~np.isnan(values), f"a word for off, as an empty cell or None is a gap: {wanted_of(quantity)}")
    return values


def _times(path: Path, column: Column, choice: ChosenColumn) -> tuple[Floats, Clock]:
    if column.is_clock():
        time_s, clock = column.clock_s()
    elif choice.unit is None:
        raise unit_error(path, "time", column.heading, "names no unit of time")
    else:
        time_s = choice.unit.convert(column.numbers())
        column.require(~np.isnan(time_s), "a time in every row")
        clock = "utc" if UNIX_TIMES_S[0] < time_s[0] < UNIX_TIMES_S[1] else "elapsed"
    column.require(np.diff(time_s, prepend=time_s[0]) >= 0, IN_ORDER)
    return time_s, clock


def _sample_numbers(sheet: Sheet, lines: Floats) -> Floats:
    """Which sample each line is, in a file without times. An empty line is a lost one, unless every other is empty."""
    filled = sheet.frame.index[sheet.frame.notna().any(axis=1)].to_numpy()
    double_spaced = len(filled) > 1 and np.diff(filled).min() > 1
    return np.asarray(np.searchsorted(filled, lines) if double_spaced else lines - filled[0], dtype=np.float64)


def _rate_hz(sheet: Sheet, reading: Reading, mappings: Sequence[ColumnOption], found: set[str]) -> float:
    if reading.rate_hz is None or found == {"kss"}:
        asked = " or ".join(repr(each.label) for each in mappings if each.quantity == "time") or "time_s"
        advice = "map it with --column time=NAME:UNIT"
        if found != {"kss"}:
            advice += ", or give --rate"
        raise InputError(f"{sheet.path}: has no column {asked} among {', '.join(sheet.headings)[:200]}; {advice}")
    return reading.rate_hz
