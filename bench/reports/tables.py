"""The tables of a run, as plain text that every report draws in its own way."""

from ...scenarios.metrics import METRICS
from ..scoring.checks import Difference
from ..scoring.differences import COMPARED, DELAY, miss_in_words
from ..scoring.results import Ddaw, Results
from .causes import causes_table
from .formatting import Emphasis, ReportTable, baseline_name, blind_name, cells, figure, interval_cells, labels
from .hardware import hardware_tables
from .leads import Leads
from .states import is_only_of_states, shows_states, states_by_group, states_table
from .worlds import by_world, outcome_in_words

MOST_DRIVES = 10


def tables(results: Results) -> list[ReportTable]:
    leads = Leads(results)
    found = [
        *score_tables(results, leads),
        _unrated(results),
        comparison_table(results, leads),
        causes_table(results),
        *hardware_tables(results),
    ]
    return [table for table in found if table.rows]


def score_tables(results: Results, leads: Leads) -> list[ReportTable]:
    of_states = [states_table(results, leads), states_by_group(results, leads)]
    if is_only_of_states(results):
        found = [*of_states, _false_alarms(results)]
    else:
        first = by_world(results) if results.has_several_worlds else _beside_timer(results)
        found = [first, _metrics(results, leads), *of_states]
    return [table for table in found if table.rows]


def ddaw_line(results: Results) -> str:
    if results.ddaw is None or (is_only_of_states(results) and results.ddaw.passed is None):
        return ""
    world, part = next((name, part) for name, part in results.by_world().items() if part.ddaw == results.ddaw)
    line = _ddaw_line(results.ddaw, part.summary["false_alarms_per_hour"])
    return f"{line} It is that of the worst world by this rule, {world}." if world else line


def _beside_timer(results: Results) -> ReportTable:
    timer = results.baselines.get("timer")
    if timer is None or not results.summary["episodes"]:
        return ReportTable("", [], [])
    names = ["in_time_rate", "false_alarms_per_hour"]
    if results.summary["episodes_with_departure"]:
        names.append("warned_before_departure_rate")
    rows = [["Detector", *cells(results.summary, names)]]
    emphasis: dict[int, Emphasis] = {0: "total"}
    if results.intervals:
        emphasis[1] = "faint"
        rows.append(["  95% interval", *interval_cells(results.intervals, names)])
    rows.append(["Best timer", *cells(timer.metrics, names)])
    fitted = "for each driver on the others"
    if timer.fitted_on == "these drives":
        fitted = "on these very drives, as there is no other driver, which flatters it"
    note = f"The timer reads no signal. It warns at fixed times, fitted {fitted}."
    if (timer.metrics["in_time"] or 0) >= (results.summary["in_time"] or 0):
        note += " The detector is in time no more often than the timer."
    return ReportTable("Beside a blind timer", ["", *labels(names)], rows, note, emphasis)


def _metrics(results: Results, leads: Leads) -> ReportTable:
    if not results.baselines:
        return ReportTable("", [], [])
    scored = [name for name, group in results.scenarios.items() if group.baselines and len(results.scenarios) > 1]
    rows = [[name, *cells(results.scenarios[name].summary)] for name in scored]
    drives = dict(enumerate(map(leads.of_group, [*scored, None])))
    emphasis: dict[int, Emphasis] = {len(rows): "total"}
    rows.append(["All drives", *cells(results.summary)])
    if results.intervals:
        emphasis[len(rows)] = "faint"
        rows.append(["  95% interval", *interval_cells(results.intervals)])
    rows += [[f"Blind: {blind_name(key, blind)}", *cells(blind.metrics)] for key, blind in results.baselines.items()]
    note = "Latency runs from the onset of drowsiness: negative is early. A blind baseline sees no signal."
    title = "Metrics, each from its worst world" if results.has_several_worlds else "Metrics"
    return ReportTable(title, ["", *labels()], rows, note, emphasis, drives)


def _false_alarms(results: Results) -> ReportTable:
    """All that there is to say of alarms where there is no episode."""
    names = ["alert_hours", "false_alarms", "false_alarms_per_hour", "alarm_share_of_alert_time"]
    rows = [["All drives", *cells(results.summary, names)]] if results.summary["alert_hours"] else []
    title = "Alarms, in the worst world" if results.has_several_worlds else "Alarms"
    note = "There was no episode of drowsiness. Alarms go by the KSS, so one at an alert driver's closure is false."
    return ReportTable(title, ["", *labels(names)], rows, note)


def _unrated(results: Results) -> ReportTable:
    rows = [
        [
            drive.label,
            f"{(drive.duration_s or 0) / 60:.1f}",
            str(len(drive.alarms)),
            f"{drive.alarms[0][0]:.0f} s" if drive.alarms else "-",
            *cells(drive.metrics, ["signal_lost_share"]),
        ]
        for drive in results.drives
        if drive.status == "ok" and drive.tally is None
    ]
    return ReportTable("Without a KSS", ["Recording", "Minutes", "Alarms", "First at", "Signal lost"], rows)


def comparison_table(results: Results, leads: Leads) -> ReportTable:
    comparison = results.comparison
    if comparison is None:
        return ReportTable("", [], [])
    shown = [each for each in comparison.differences if each.scenario is None or each.passed is False]
    if comparison.worlds:
        shown = [each for each in shown if each.passed is not None]
    shown.sort(key=lambda each: (each.passed is None, each.scenario is not None))
    excused = {(check.metric, check.scenario, check.world) for check in results.checks if check.excused}
    source = f", from {comparison.baseline_path}" if comparison.baseline_path else ""
    answers = "Alarms or states" if shows_states(results) else "Alarms"
    note = (
        f"The baseline run is {baseline_name(comparison)}{source}. "
        f"{answers} changed in {comparison.changed_drives} of {len(results.drives)} drives. "
        "The delay is the median over the episodes that both runs warn of. "
        "A share changes by percentage points. Intervals resample drivers."
    )
    return ReportTable(
        title=f"Against the baseline: {outcome_in_words(comparison)}",
        headings=["Metric", "Baseline", "Now", "Change", "Interval", ""],
        rows=[_difference_row(each, (each.metric, each.scenario, each.world) in excused) for each in shown],
        note=note,
        emphasis={row: "bad" for row, each in enumerate(shown) if each.passed is False},
        drives={
            row: leads.that_changed(leads.of_group(each.scenario, each.world), each.metric)
            for row, each in enumerate(shown)
        },
    )


def _difference_row(difference: Difference, is_excused: bool) -> list[str]:
    """An excused one is past its tolerance, but only by one episode or false alarm."""
    metric = COMPARED[difference.metric]

    def change(value: float) -> str:
        return miss_in_words(value) or figure(metric, value, signed=True)

    def level(value: float | None) -> str:
        return "missed" if value is None and metric.unit == "seconds" and metric is not DELAY else figure(metric, value)

    what = f"{metric.label} in {difference.scenario}" if difference.scenario else metric.label
    return [
        f"{difference.world}: {what}" if difference.world else what,
        level(difference.before),
        level(difference.after),
        change(difference.change),
        " to ".join(dict.fromkeys(map(change, difference.interval))),
        "unsettled" if is_excused else {True: "ok", False: "WORSE", None: ""}[difference.passed],
    ]


def _ddaw_line(ddaw: Ddaw, false_alarms_per_hour: float | None) -> str:
    if ddaw.passed is None:
        found = f"no verdict, as it needs 10 drivers with an event and has {ddaw.people}"
    else:
        found = (
            f"{'pass' if ddaw.passed else 'fail'}, with mean sensitivity {ddaw.mean:.0f}% "
            f"(over {ddaw.mean_limit:g}% passes) and lower bound {ddaw.bound:.0f}% "
            f"(over {ddaw.bound_limit:g}% passes; {ddaw.bound_of_mean:.0f}% for the mean)"
        )
    if ddaw.passed and ddaw.blind_passes:
        found = f"this shows nothing, as a blind detector with no more false alarms passes too. By its rule: {found}"
    return (
        f"In the style of EU 2021/1341{', on the road' if ddaw.on_road else ''}: {found}. False alarms an hour: "
        f"{figure(METRICS['false_alarms_per_hour'], false_alarms_per_hour)}; that rule lets an always-on alarm pass. "
        "This is no type-approval evidence."
    )
