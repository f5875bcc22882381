"""What `--against` adds to every report."""

from collections.abc import Mapping, Sequence
from statistics import median

from ..scoring.drive_results import DriveResult
from ..scoring.parity import LEAST_AGREEMENT, Parity, percent
from .formatting import ReportTable

MOST_ROWS, MOST_OF_A_DRIVE = 20, 5

Compared = Sequence[tuple[DriveResult, Parity]]


def parity_tables(scenarios: Mapping[str, Sequence[DriveResult]]) -> list[ReportTable]:
    compared = {
        name: found
        for name, drives in scenarios.items()
        if (found := [(drive, parity) for drive in drives if (parity := Parity.of(drive))])
    }
    if not compared:
        return []
    everything = [pair for pairs in compared.values() for pair in pairs]
    rows = [[name, *_cells(pairs)] for name, pairs in compared.items() if len(compared) > 1]
    headings = ["", "Drives that agree", "Same alarm", "Starts within a step", "Added delay", "Same score"]
    note = (
        f"A drive agrees if alarm and score are the same for {LEAST_AGREEMENT:.0%} of its time, and every alarm and "
        f"state comes within one step ({everything[0][1].step_s:g} s). "
        "Added delay is median / worst, of alarms that both gave."
    )
    summary = ReportTable(
        f"Against {everything[0][1].against}",
        [*headings, "Largest score difference"],
        [*rows, ["All drives", *_cells(everything)]],
        note,
        emphasis={len(rows): "total"},
    )
    return [summary, _partings(everything)]


def _agrees(parity: Parity) -> bool:
    return all(check.passed for check in parity.checks())


def _cells(compared: Compared) -> list[str]:
    parities = [parity for _, parity in compared]
    starts = [start for each in parities for start in each.starts]
    delays_s = [start.delay_s for start in starts if start.delay_s is not None]
    scores = [each.scores for each in parities if each.scores]
    differences = [each.largest_difference for each in scores if each.largest_difference is not None]
    return [
        f"{sum(map(_agrees, parities))}/{len(parities)}",
        _pooled([(parity.alarm_agreement, drive.duration_s or 0) for drive, parity in compared]),
        f"{len(starts) - sum(len(each.stray_starts) for each in parities)}/{len(starts)}",
        f"{median(delays_s):+.2f} / {max(delays_s, key=abs):+.2f} s" if delays_s else "-",
        _pooled([(each.agreement, each.seconds) for each in scores]),
        f"{max(differences):.2g}" if differences else "-",
    ]


def _pooled(shares: Sequence[tuple[float, float]]) -> str:
    total = sum(weight for _, weight in shares)
    return percent(sum(share * weight for share, weight in shares) / total) if total else "-"


def _partings(compared: Compared) -> ReportTable:
    rows = [
        [drive.label, each.what, f"{each.start_s:.2f} s", f"{each.end_s:.2f} s"]
        for drive, parity in sorted(compared, key=lambda pair: _agrees(pair[1]))
        for each in parity.partings[:MOST_OF_A_DRIVE]
    ][:MOST_ROWS]
    more = sum(len(parity.partings) for _, parity in compared) > len(rows)
    note = "The first of each drive, failing drives first. results.json has more." if more else ""
    return ReportTable("Where they part", ["", "What", "From", "To"], rows, note)
