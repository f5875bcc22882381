"""Score alarms that were raised elsewhere, from two CSV files."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...scenarios import MAX_DURATION_S, InputError, Scoring
from ...scenarios.suite import rescored
from ...scenarios.tables import Table
from ...scenarios.tables.ratings import RatingLog, read_rating_log
from ..drives.recordings.ratings import true_kss, unscored_notices
from ..drives.recordings.reading import rating_or_file
from ..hashing import former_hashes, hash_data, hash_files
from ..reports import write_reports
from ..scoring.assessment import Driven, assess
from ..scoring.gates import GateOptions, Gates
from ..scoring.outcome import Outcome
from ..scoring.results import Results
from ..scoring.run_record import Run, versions
from ..scoring.spans import joined, overlap, spans_of
from ..scoring.truth import levels
from .folder import held
from .outside_clocks import read_spans
from .outside_states import namings_in, read_closures, spans_in


def score(
    kss: str | Path | float,
    alarms: str | Path,
    out: str | Path | None = None,
    *,
    closures: str | Path | None = None,
    duration_s: float | None = None,
    scoring: Sequence[str] = (),
    require: Sequence[str] = (),
) -> Results:
    """Score alarms that were raised elsewhere.

    `kss` is a file of `time_s,kss` or a constant rating, and `alarms` a file of `start_s,end_s`.

    The drive ends at `duration_s`, or at the last rating. With `closures`, a file of the true ones as `start_s,end_s`,
    the alarms' column `state` is scored too.
    """
    alarms = Path(alarms)
    kss = rating_or_file(kss)
    log, end_s = _ratings(kss, duration_s)
    table = read_spans(alarms, log, end_s, text=("state",))
    drive = _drive_of(kss, log, end_s, table, alarms)
    driven = [_with_states(drive, closures, log, table)]
    rules = rescored(Scoring(), scoring)
    record = Run(detector=alarms.name, detector_hash=hash_data([alarms]), seed=None, scoring=rules, versions=versions())
    gates = Gates.of(GateOptions(require=require))
    gates.check(record, [(driven[0].scenario, None, "")])
    results = gates.judge(assess(driven, record))
    if out is not None:
        with held(Path(out)) as journal:
            write_reports(results, Path(out), driven)
            journal.finish()
    return results


def _with_states(drive: Driven, closures: str | Path | None, log: RatingLog, table: Table) -> Driven:
    outcome = drive.outcome
    assert isinstance(outcome, Outcome)
    if closures is None:
        unread = ["the column state is scored only with --closures"] if "state" in table.written else []
        return replace(drive, outcome=replace(outcome, notices=[*outcome.notices, *unread]))
    end_s = outcome.duration_s
    outcome = replace(outcome, closures_s=read_closures(Path(closures), log, end_s), namings=namings_in(table, end_s))
    return replace(drive, digest=hash_data([Path(closures)], drive.digest), former_digests=(), outcome=outcome)


def _ratings(kss: Path | float, duration_s: float | None) -> tuple[RatingLog, float]:
    """The ratings, and when the drive ends."""
    if isinstance(kss, Path):
        log = read_rating_log(kss, duration_s)
        end_s = float(log.time_s[~np.isnan(log.kss)][-1]) if duration_s is None else duration_s
    elif duration_s is None:
        raise InputError(f"--kss {kss:g}: a constant rating does not say how long the drive lasts; give --duration")
    else:
        log, end_s = RatingLog(source=f"--kss {kss:g}", time_s=np.zeros(1), kss=np.array([kss])), duration_s
    if not 1 <= end_s <= MAX_DURATION_S:
        raise InputError(f"{kss}: the drive lasts {end_s:g} s; allowed: 1 s to 48 hours, by its last row or --duration")
    return log, end_s


def _drive_of(kss: Path | float, log: RatingLog, end_s: float, table: Table, alarms: Path) -> Driven:
    if isinstance(kss, Path):
        reports = np.column_stack([log.time_s, log.kss])[~np.isnan(log.kss)]
        name, digest, former = kss.stem, hash_data([kss]), former_hashes([kss])
    else:
        reports = np.empty((0, 2))
        name, digest, former = f"kss-{kss:g}", hash_files([], f"KSS {kss} for {float(end_s)} s"), []
    truth = true_kss(log.time_s, log.kss, int(np.ceil(end_s)))
    unscored = np.isnan(truth)
    if unscored.all():
        raise InputError(f"{kss}: its ratings start at {reports[0, 0]:g} s, and the drive ends at {end_s:g} s")

    rows = spans_in(table)
    spans = overlap(joined(rows), np.array([[0, end_s]]))
    if len(rows) > 1 and not len(overlap(spans, spans_of(~unscored))):
        raise InputError(
            f"{alarms}: none of its {len(rows)} alarms lies in the time that {kss} rates; "
            "both files must count seconds from the same start"
        )
    notices = [*log.notices, *unscored_notices(unscored)]
    if late := np.count_nonzero(rows[:, 0] >= end_s):
        notices.append(f"{late} of {len(rows)} alarms start after the drive ends at {end_s:g} s, and are not scored")
    if unscored_s := np.diff(overlap(spans, spans_of(unscored))).sum():
        notices.append(f"the alarm is on for {unscored_s:.6g} s of the time that is not scored")
    outcome = Outcome(
        duration_s=end_s,
        alarms=spans,
        levels=levels(truth),
        reports=reports[reports[:, 0] <= end_s + 1],
        notices=notices,
    )
    return Driven(scenario=name, driver=None, digest=digest, outcome=outcome, former_digests=tuple(former))
