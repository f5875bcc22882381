"""The true closures and the named states of a drive that was driven elsewhere, from CSV files."""

from pathlib import Path

import numpy as np

from ...pipeline.detector import STATES, depth_of
from ...pipeline.signals import Floats
from ...scenarios import MAX_DURATION_S, InputError
from ...scenarios.tables import Table
from ...scenarios.tables.ratings import RatingLog
from ..scoring.spans import joined, overlap
from ..scoring.states import namings_of
from .outside_clocks import read_spans

_DEPTHS = {"": 0, "none": 0} | {str(state): depth_of(state) for state in STATES}


def spans_in(table: Table) -> Floats:
    """Rows of start and end, as the file has them."""
    starts_s, ends_s = table.columns["start_s"], table.columns["end_s"]
    table.require("start_s", (starts_s >= 0) & (starts_s <= MAX_DURATION_S), "seconds from the start, up to 48 hours")
    table.require("end_s", ends_s > starts_s, "a time after start_s")
    return np.column_stack([starts_s, ends_s])


def read_closures(path: Path, log: RatingLog, end_s: float) -> Floats:
    """Those within a drive that ends then. Rows that overlap are one closure."""
    rows = spans_in(read_spans(path, log, end_s))
    if late := np.count_nonzero(rows[:, 0] >= end_s):
        raise InputError(
            f"{path}: {late} of its {len(rows)} closures start after the drive ends at {end_s:g} s; "
            "count seconds from the drive's start, or give a longer --duration"
        )
    return overlap(joined(rows), np.array([[0, end_s]]))


def namings_in(table: Table, end_s: float) -> Floats | None:
    """From the column `state`, or None if it names none. Where rows overlap, the deepest state holds."""
    if "state" not in table.written:
        return None
    depths = np.array([_DEPTHS.get(word.casefold(), -1) for word in table.written["state"].words()], dtype=np.int8)
    table.require("state", depths >= 0, f"{', '.join(STATES)}, or an empty cell")
    rows = spans_in(table)
    time_s = np.unique(rows)
    depth = np.zeros(len(time_s), dtype=np.int8)
    for own in map(depth_of, STATES):
        depth[np.searchsorted(joined(rows[depths == own]).ravel(), time_s, side="right") % 2 == 1] = own
    namings = namings_of(time_s, depth, end_s)
    return namings if len(namings) else None
