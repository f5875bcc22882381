"""Score alarms that were raised elsewhere, from two CSV files."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...scenarios import MAX_DURATION_S, InputError, Scoring, read_kss
from ...scenarios.suite import rescored
from ...scenarios.tables import read_table
from ..hashing import hash_files
from ..reports import write_reports
from ..scoring.assessment import Driven, assess
from ..scoring.gates import Gates
from ..scoring.outcome import Outcome
from ..scoring.results import Results, Run, versions
from ..scoring.spans import joined, overlap
from ..scoring.truth import levels


def score(
    kss: str | Path,
    alarms: str | Path,
    out: str | Path | None = None,
    *,
    duration_s: float | None = None,
    scoring: Sequence[str] = (),
    require: Sequence[str] = (),
) -> Results:
    """`kss` has `time_s,kss` and `alarms` has `start_s,end_s`. The drive ends at `duration_s` or the last rating."""
    kss, alarms = Path(kss), Path(alarms)
    time_s, ratings = read_kss(kss)
    end_s = float(time_s[-1]) if duration_s is None else duration_s
    if not 1 <= end_s <= MAX_DURATION_S:
        raise InputError(f"{kss}: the drive lasts {end_s:g} s; allowed: 1 s to 48 hours, by its last row or --duration")

    table = read_table(alarms, ("start_s", "end_s"))
    starts_s, ends_s = table.columns["start_s"], table.columns["end_s"]
    table.require("start_s", (starts_s >= 0) & (starts_s <= MAX_DURATION_S), "seconds from the start, up to 48 hours")
    table.require("end_s", ends_s > starts_s, "a time after start_s")
    spans = overlap(joined(np.column_stack([starts_s, ends_s])), np.array([[0, end_s]]))
    late = int(np.count_nonzero(starts_s >= end_s))
    notices = [
        f"{late} of {len(starts_s)} alarms start after the drive ends at {end_s:g} s, and are not scored"
    ] * bool(late)

    outcome = Outcome(
        end_s,
        spans,
        levels(np.interp(np.arange(np.ceil(end_s)), time_s, ratings)),
        reports=np.column_stack([time_s, ratings]),
        notices=notices,
    )
    rules = rescored(Scoring(), scoring)
    record = Run(
        detector=alarms.name, detector_hash=hash_files([alarms]), seed=None, scoring=rules, versions=versions()
    )
    driven = [Driven(kss.stem, None, hash_files([kss]), outcome)]
    gates = Gates.of(require=require)
    gates.check(record, [(kss.stem, None, "")], out)
    results = gates.judge(assess(driven, record))
    if out is not None:
        write_reports(results, Path(out), driven)
    return results
