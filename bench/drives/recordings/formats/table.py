"""Text tables and workbooks. A Shimmer export is one, with further rows in its header."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from .....pipeline import CHANNELS
from .....pipeline.signals import Floats
from .....scenarios import InputError
from .....scenarios.tables import checked_kss
from .....scenarios.tables.cells import Column, plain
from .....scenarios.tables.people import check_one_drive, person_among_samples, person_in
from .....scenarios.tables.ratings import check_one_rater
from .....scenarios.tables.sheets import Sheet, read_sheet
from .....scenarios.tables.times import SAY_WHICH, ClockTimes
from ..codes import measurements
from ..columns import ColumnOption, choose_columns, is_known
from ..flaws import about_channel
from ..reading import Reading
from ..resampling import spread_stamps
from ..states import level_names, wanted_of
from ..units import Conversion, quantities
from .part import Part, Trace, options_used, unused_columns
from .table_times import sample_numbers, stamped_times


def read_table_part(path: Path, reading: Reading) -> Part:
    mappings = reading.mappings
    wants = f"a header row with time_s and any of {', '.join(CHANNELS)}, or --column to map its own (by name or number)"
    numbered = any(each.label.isdecimal() for each in mappings)
    sheet = read_sheet(path, lambda heading: is_known(heading, mappings), wants, reading.encoding, numbered)
    return part_from_sheet(sheet, reading)


def part_from_sheet(sheet: Sheet, reading: Reading) -> Part:
    path, mappings = sheet.path, reading.mappings
    chosen = choose_columns(path, sheet.headings, sheet.units, mappings, quantities())
    notices = unused_columns(path, sheet.headings, chosen, mappings)
    columns = dict(zip(chosen, sheet.columns([choice.index for choice in chosen.values()]), strict=True))
    first = next(iter(columns.values()))
    if not len(first.cells):
        raise InputError(f"{path}: has a header but no samples")
    if set(chosen) <= {"time", "kss"}:
        person = person_in(sheet, are_ratings=True)
        check_one_drive(sheet, may_follow=True)
    else:
        person = person_among_samples(sheet, columns.get("time"))
    units = {name: choice.unit or Conversion() for name, choice in chosen.items() if name != "time"}
    values = {}
    for name, unit in units.items():
        with about_channel(name):
            values[name], of_codes = measurements(name, columns[name].heading, _numbers(name, columns[name]), unit)
        notices += of_codes
    if "kss" in values:
        with about_channel("kss"):
            checked_kss(columns["kss"], values["kss"])
    if "time" in chosen:
        times = stamped_times(sheet, columns["time"], chosen["time"])
        columns["time"].require([not times.may_be_minutes or set(values) == {"kss"}], SAY_WHICH)
        if set(values) == {"kss"}:
            check_one_rater(columns["kss"], times.time_s, values["kss"])
        zero_s = float(times.time_s[0])
        time_s = spread_stamps(times.time_s - zero_s, [each for name, each in values.items() if name != "kss"])
    else:
        rate_hz = _rate_hz(sheet, reading, mappings, set(values))
        zero_s, time_s = 0.0, sample_numbers(sheet, first) / rate_hz
        times = ClockTimes(time_s, "elapsed")
    return Part(
        path=path,
        traces={name: Trace(columns[name].heading, time_s, each, units[name]) for name, each in values.items()},
        clock=times.clock,
        zero_s=zero_s,
        swapped_zero_s=times.swapped_first_s,
        utc_offset_s=times.utc_offset_s,
        is_day_in_utc=times.is_day_in_utc,
        dates_s=times.dates_s,
        may_be_minutes=times.may_be_minutes,
        options=options_used(chosen),
        notices=notices,
        timed="time" in chosen,
        from_known_device=all(
            plain(columns[name].heading).endswith("_cal") for name in set(values) - {"kss"} or values
        ),
        person=person,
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


def _rate_hz(sheet: Sheet, reading: Reading, mappings: Sequence[ColumnOption], found: set[str]) -> float:
    if reading.rate_hz is None or found == {"kss"}:
        asked = " or ".join(repr(each.label) for each in mappings if each.quantity == "time") or "time_s"
        advice = "map it with --column time=NAME:UNIT"
        if found != {"kss"}:
            advice += ", or give --rate"
        raise InputError(f"{sheet.path}: has no column {asked} among {', '.join(sheet.headings)[:200]}; {advice}")
    return reading.rate_hz
