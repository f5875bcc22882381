"""The tables of a run, as plain text that every report draws in its own way."""

from ..scoring.comparison import DELAY, TOLERANCES
from ..scoring.results import Ddaw, Results
from .formatting import COLUMNS, ReportTable, blind_name, cells, figure, interval_cells
from .hardware import hardware_tables

MOST_DRIVES = 10


def tables(results: Results) -> list[ReportTable]:
    found = [_metrics(results), _unrated(results), _comparison(results), *hardware_tables(results)]
    return [table for table in found if table.rows]


def ddaw_line(results: Results) -> str:
    return _ddaw_line(results.ddaw, results.summary["false_alarms_per_hour"]) if results.ddaw else ""


def _metrics(results: Results) -> ReportTable:
    rows = []
    if results.baselines:
        if len(results.scenarios) > 1:
            rows += [[name, *cells(group.summary)] for name, group in results.scenarios.items() if group.baselines]
        rows.append(["All drives", *cells(results.summary)])
        if results.intervals:
            rows.append(["  95% interval", *interval_cells(results.intervals)])
        rows += [
            [f"Blind: {blind_name(key, blind)}", *cells(blind.metrics)] for key, blind in results.baselines.items()
        ]
    note = "Latency runs from the onset of drowsiness: negative is early. A blind baseline sees no signal."
    return ReportTable("Metrics", ["", *COLUMNS.values()], rows, note)


def _unrated(results: Results) -> ReportTable:
    rows = [
        [
            drive.label,
            f"{(drive.duration_s or 0) / 60:.1f}",
            str(len(drive.alarms)),
            f"{drive.alarms[0][0]:.0f} s" if drive.alarms else "-",
            figure("signal_lost_share", drive.metrics["signal_lost_share"]),
        ]
        for drive in results.drives
        if drive.status == "ok" and drive.tally is None
    ]
    return ReportTable("Without a KSS", ["Recording", "Minutes", "Alarms", "First at", "Signal lost"], rows)


def _comparison(results: Results) -> ReportTable:
    comparison = results.comparison
    if comparison is None:
        return ReportTable("", [], [])
    judged = {check.name: check.passed for check in results.checks}
    rows = []
    for each in comparison.differences:
        name = each.metric + (f" in {each.scenario}" if each.scenario else "")
        passed = judged.get(f"{name} against the baseline")
        if passed is False or each.scenario is None:
            low, high = (_change(each.metric, end) for end in each.interval)
            values = [figure(each.metric, value) for value in (each.before, each.after)]
            rows.append(
                [
                    name,
                    *values,
                    _change(each.metric, each.change),
                    f"{low} to {high}",
                    {True: "ok", False: "WORSE", None: ""}[passed],
                ]
            )
    rows.sort(key=lambda row: row[0] not in TOLERANCES)
    note = (
        f"Alarms changed in {comparison.changed_drives} of {len(results.drives)} drives. "
        f"{DELAY} is the median delay over episodes that both detect. Intervals resample drivers."
    )
    title = f"Against the baseline: {'the same' if comparison.outcome == 'same' else comparison.outcome}"
    return ReportTable(title, ["Metric", "Baseline", "Now", "Change", "Interval", ""], rows, note)


def _change(metric: str, value: float) -> str:
    return f"{'to' if value > 0 else 'from'} a miss" if abs(value) >= 1e6 else figure(metric, value, signed=True)


def _ddaw_line(ddaw: Ddaw, false_alarms_per_hour: float | None) -> str:
    if ddaw.passed is None:
        found = f"no verdict, as it needs 10 drivers with an event and has {ddaw.people}"
    else:
        found = (
            f"{'pass' if ddaw.passed else 'fail'}, with mean sensitivity {ddaw.mean:.0f}% "
            f"(over {ddaw.mean_limit:g}% passes) and lower bound {ddaw.bound:.0f}% "
            f"(over {ddaw.bound_limit:g}% passes; {ddaw.bound_of_mean:.0f}% for the mean)"
        )
    return (
        f"In the style of EU 2021/1341: {found}. False alarms an hour: "
        f"{figure('false_alarms_per_hour', false_alarms_per_hour)}; that rule lets an always-on alarm pass. "
        "This is no type-approval evidence."
    )
