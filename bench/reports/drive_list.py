"""Every drive of a run: a row in a table, and a timeline."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from ...scenarios.metrics import METRICS
from ..drives.captures import capture_folder
from ..scoring.assessment import Driven
from ..scoring.differences import MISS_S
from ..scoring.outcome import Outcome
from ..scoring.parity import drive_checks
from ..scoring.results import DriveResult, Results
from ..scoring.traits import TRAITS
from .faults import fault_story
from .formatting import ReportTable, baseline_name, cells, clock
from .leads import Leads
from .pages import DriveList, DriveTimeline
from .timelines import Played, as_spans, other_track, timeline

_METRICS = ("in_time_rate", "latency_median_s", "false_alarms", "false_alarms_per_hour")
_LONGEST_BANNER = 600  # characters, from its end

TableCell = tuple[str, float | str | None]  # as it is shown, and as it sorts


def drive_list(results: Results, drives: Sequence[Driven], leads: Leads, folder: Path) -> DriveList:
    columns = [_cells(results, place, leads) for place in range(len(results.drives))]
    table = ReportTable(
        title="",
        headings=list(columns[0]),
        rows=[[text for text, _ in row.values()] for row in columns],
        values=[[value for _, value in row.values()] for row in columns],
        emphasis=dict.fromkeys(leads.broken, "bad"),
    )
    # Each failed check and each scenario gets signals for its worst drive before any gets them for its second worst.
    queues = [leads.of_check(check) for check in results.checks if not check.passed]
    queues += map(leads.of_group, results.scenarios)
    in_turn = dict.fromkeys(place for places in zip_longest(*queues) for place in places if place is not None)
    timelines = [_timeline(results, place, each, leads, folder) for place, each in enumerate(drives)]
    return DriveList(table, timelines, order=leads.at_fault(results.checks), signals_for=list(in_turn))


def _cells(results: Results, place: int, leads: Leads) -> dict[str, TableCell]:
    """By their headings."""
    drive, result = results.drives[place], _result(results.drives[place])
    row: dict[str, TableCell] = {"Drive": (drive.label, drive.label), "Result": (result, result)}
    for name, text in zip(_METRICS, cells(drive.metrics, _METRICS), strict=True):
        value = drive.metrics[name]
        is_miss = value is None and METRICS[name].unit == "seconds" and drive.metrics["episodes"]
        row[METRICS[name].label] = text, MISS_S if is_miss else None if value is None else round(value, 4)
    if any(each.status == "ok" and each.tally is None for each in results.drives):
        row["Alarms"] = str(len(drive.alarms)), len(drive.alarms)
    row["Length"] = clock(drive.duration_s) if drive.duration_s else "-", drive.duration_s
    if results.comparison:
        change = "worse" if place in leads.setbacks else "changed" if place in leads.before else "same"
        row["Against the baseline"] = change, change
    if any(each.board for each in results.drives):
        row["Board"] = drive.board or "-", drive.board
    return row


def _result(drive: DriveResult) -> str:
    """In the words that a reader would filter by."""
    if drive.tally is None:
        words = ["broke" if drive.status == "error" else "no KSS"]
    else:
        answers = {
            "in time" if x.in_time else "missed" if x.latency_s is None else "late" for x in drive.tally.episodes
        }
        words = [each for each in ("missed", "late", "in time") if each in answers]
        if drive.tally.false_alarms:
            words.append("false alarm")
    if not all(check.passed for check in drive_checks(drive)):
        words.insert(0, "differs from the detector")
    return ", ".join(words) or "quiet"


def _timeline(results: Results, place: int, driven: Driven, leads: Leads, folder: Path) -> DriveTimeline:
    drive, outcome = results.drives[place], driven.outcome if isinstance(driven.outcome, Outcome) else None
    name = "this run" if results.comparison else results.run.detector
    found = timeline(results.run, [Played(name, drive, outcome)], folder)
    story = [*found.story, *(f"It fails a check: {each.detail}." for each in drive_checks(drive) if not each.passed)]
    tracks = list(found.tracks)
    truth = outcome.truth(results.run.scoring) if outcome and outcome.levels is not None else None
    if results.comparison:
        alarms = as_spans(leads.before[place].alarms if place in leads.before else drive.alarms)
        tracks.append(other_track(f"baseline run, {baseline_name(results.comparison)}", alarms, truth, colour=3))
        if place in leads.setbacks:
            story.append(f"Against the baseline run, {leads.setbacks[place]}.")
    if outcome and outcome.alarms_without_faults is not None:
        tracks.append(other_track("without the faults", outcome.alarms_without_faults, truth, colour=2))
        story += fault_story(outcome)
    story += (f"Note: {each}" for each in [*drive.notices, *drive.diagnostics.get("notices", ())])
    if results.run.spec.get("unit") or results.run.spec.get("via") == "hil":
        kept = folder / capture_folder(drive.scenario, drive.driver, drive.world)
        story.append(f"The unit's console, and any capture of its bytes, are in {kept}")
    return replace(found, story=story, tracks=tracks, facts=_facts(results, drive))


def _facts(results: Results, drive: DriveResult) -> list[tuple[str, str]]:
    facts = {
        "Board": drive.board,
        "Unit's version": drive.diagnostics.get("version"),
        "Unit's banner": drive.diagnostics.get("banner", "")[-_LONGEST_BANNER:],
        "Road": drive.road,
        "Vehicle": drive.vehicle,
    }
    for name, value in results.traits_of(drive).items():
        if name in TRAITS:
            facts[TRAITS[name].words[0].upper() + TRAITS[name].words[1:]] = TRAITS[name].amount(value)
    return [(name, str(value)) for name, value in facts.items() if value]
