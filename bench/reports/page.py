"""report.html: the page of one run."""

from collections.abc import Sequence
from pathlib import Path

from ...scenarios.metrics import METRICS
from ..scoring.assessment import Driven
from ..scoring.metrics import Metrics
from ..scoring.results import Results
from ..scoring.worlds import weakest_world
from .causes import cause_sentence, causes_note
from .charts import latency_chart, thresholds_table, trade_off_chart
from .drive_list import drive_list
from .faults import faults_table
from .formatting import BLIND_NAMES, ReportTable, figure, headline, provenance, reasons, remarks, standing
from .hardware import costs_table, hardware_tables
from .leads import Leads
from .pages import Folded, Page, PagePart, PageSection, Paragraph, Reason, render
from .pages.glossary import terms
from .states import is_only_of_states, microsleep_line
from .tables import comparison_table, ddaw_line, score_tables

_MOST_REASONS = 5  # under the title; the table of checks has more
_MOST_CHECKS = 300  # a run may have three for each drive


def page(results: Results, drives: Sequence[Driven], folder: Path) -> str:
    """`folder` is where the run's results lie, which the page's commands name."""
    leads, run = Leads(results), results.run
    costs, is_wired = costs_table(results), any("lines" in each.diagnostics or each.board for each in results.drives)
    sections: dict[str, Sequence[PagePart]] = {
        "Figures": [*score_tables(results, leads), *_more_figures(results, leads)],
        "Baseline run": _filled(comparison_table(results, leads)),
        "Why it misses": _causes(results),
        "Trade-off": _charts(results),
        "Faults": _filled(faults_table(drives), costs),
        "Hardware" if is_wired else "Notices": _filled(*(each for each in hardware_tables(results) if each != costs)),
        "Drives": [drive_list(results, drives, leads, folder)],
        "Checks": _filled(_checks(results, leads)),
    }
    detector_hash = (run.detector_hash or "unknown")[:12]
    return render(
        Page(
            title=standing(results).upper(),
            standing=standing(results),
            headline=headline(results),
            reasons=_reasons(results, leads),
            remarks=remarks(results),
            sections=[PageSection(title, parts) for title, parts in sections.items()],
            terms=terms(run.scoring),
            footer=f"{provenance(run)}; detector hash {detector_hash}",
        )
    )


def _filled(*tables: ReportTable) -> list[PagePart]:
    return [table for table in tables if table.rows]


def _reasons(results: Results, leads: Leads) -> list[Reason]:
    """Those of a run that passed go on with its limits. One that is no check's tells of broken drives, if any."""
    checks = {check.detail: check for check in results.checks}
    every = reasons(results)
    if results.verdict == "pass":
        every += [check.detail for check in results.checks if check.limit is not None]
    found = [Reason(x, leads.of_check(checks[x]) if x in checks else leads.broken) for x in every[:_MOST_REASONS]]
    more = len(every) - len(found)
    return [*found, Reason(f"And {more:,} more, in the table of checks below.")] if more else found


def _causes(results: Results) -> list[PagePart]:
    if results.causes is None or not results.baselines:
        return []
    if is_only_of_states(results) and not results.causes.findings:
        return []
    found = [Reason(cause_sentence(cause), cause.drives) for cause in results.causes.findings]
    return [*found, Paragraph(causes_note(results), "note" if found else "plain")]


def _charts(results: Results) -> list[PagePart]:
    world = weakest_world(results.worlds) if results.has_several_worlds else None
    charted = results.in_world(world)
    if not charted.summary["episodes"]:
        return []
    parts: list[PagePart] = []
    if world:
        parts.append(Paragraph(f"This section is of {world}, the world with the fewest timely warnings.", "warning"))
    parts += [trade_off_chart({results.run.detector: charted}), latency_chart(charted)]
    return parts + _filled(thresholds_table(charted))


def _more_figures(results: Results, leads: Leads) -> list[PagePart]:
    world = weakest_world(results.worlds) if results.has_several_worlds else None
    tables = _filled(_beside_blind(results, leads), _confusion(results.in_world(world), world))
    parts: list[PagePart] = [Folded("More tables", tables)] if tables else []
    return [*(Paragraph(line, "note") for line in (microsleep_line(results), ddaw_line(results)) if line), *parts]


def _beside_blind(results: Results, leads: Leads) -> ReportTable:
    def cell(metrics: Metrics) -> str:
        return " / ".join(figure(METRICS[name], metrics[name]) for name in ("in_time_rate", "false_alarms_per_hour"))

    groups = {name: each for name, each in results.scenarios.items() if each.baselines and len(results.scenarios) > 1}
    rows = [
        [name, cell(group.summary), *(cell(group.baselines[key].metrics) for key in BLIND_NAMES)]
        for name, group in groups.items()
    ]
    headings = ["Scenario", "Detector", *map(str.capitalize, BLIND_NAMES.values())]
    note = "Warned in time / false alarms an hour. Fitted to one scenario, a timer or a clock does better."
    if results.has_several_worlds:
        note += " Each figure of the detector is from its worst world."
    drives = dict(enumerate(map(leads.of_group, groups)))
    return ReportTable("Each scenario beside its blind baselines", headings, rows, note, drives=drives)


def _confusion(results: Results, world: str | None) -> ReportTable:
    tallies = [drive.tally for drive in results.drives if drive.tally]
    sums_s = {
        "Drowsy": (sum(each.true_positive_s for each in tallies), sum(each.drowsy_s for each in tallies)),
        "Alert": (sum(each.false_positive_s for each in tallies), sum(each.alert_s for each in tallies)),
    }
    rows = [
        [name, *(f"{part_s / 60:,.0f} min ({part_s / total_s:.0%})" for part_s in (on_s, total_s - on_s))]
        for name, (on_s, total_s) in sums_s.items()
        if total_s
    ]
    title = f"Second by second, in {world}" if world else "Second by second"
    return ReportTable(title, ["Driver", "Alarm on", "Alarm off"], rows)


def _checks(results: Results, leads: Leads) -> ReportTable:
    """Those that fail come first, and lead to their drives."""
    checks = sorted(results.checks, key=lambda check: (check.passed, not check.excused))[:_MOST_CHECKS]
    more = len(results.checks) - len(checks)
    rows = [[check.name, "holds" if check.passed else "fails", check.detail] for check in checks]
    return ReportTable(
        title="",
        headings=["Check", "Result", "Why"],
        rows=rows,
        values=rows,
        note=f"results.json has {more:,} more. A check of one drive is also with that drive, if it fails."
        if more
        else "",
        emphasis={row: "bad" for row, check in enumerate(checks) if not check.passed},
        drives={row: leads.of_check(check) for row, check in enumerate(checks) if check.excused or not check.passed},
    )
