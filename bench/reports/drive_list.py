"""Every drive of a run: a row in a table, and a timeline."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from ...pipeline.detector import STATES
from ...scenarios import Scoring
from ...scenarios.metrics import METRICS
from ..drives.captures import capture_folder
from ..scoring.assessment import Driven
from ..scoring.differences import MISS_S
from ..scoring.drive_results import DriveResult
from ..scoring.outcome import Outcome
from ..scoring.parity import drive_checks
from ..scoring.results import Results
from ..scoring.traits import TRAITS
from .faults import fault_story
from .formatting import ReportTable, baseline_name, cells, clock
from .leads import Leads
from .pages import DriveList, DriveTimeline
from .states import is_only_of_states, shows_states
from .timelines import Played, as_spans, other_track, timeline, with_states

_METRICS = ("in_time_rate", "latency_median_s", "false_alarms", "false_alarms_per_hour")
_LONGEST_BANNER = 600  # characters, from its end

TableCell = tuple[str, float | str | None]  # as it is shown, and as it sorts


def drive_list(results: Results, drives: Sequence[Driven], leads: Leads, folder: Path) -> DriveList:
    columns = _columns(results, leads)
    rows = list(zip(*columns.values(), strict=True))
    table = ReportTable(
        title="",
        headings=list(columns),
        rows=[[text for text, _ in row] for row in rows],
        values=[[value for _, value in row] for row in rows],
        emphasis=dict.fromkeys(leads.broken, "bad"),
    )
    # Each failed check and each scenario gets signals for its worst drive before any gets them for its second worst.
    queues = [leads.of_check(check) for check in results.checks if not check.passed]
    queues += map(leads.of_group, results.scenarios)
    in_turn = dict.fromkeys(place for places in zip_longest(*queues) for place in places if place is not None)
    timelines = [_timeline(results, place, each, leads, folder) for place, each in enumerate(drives)]
    return DriveList(table, timelines, order=leads.at_fault(results.checks), signals_for=list(in_turn))


def _columns(results: Results, leads: Leads) -> dict[str, list[TableCell]]:
    """By their headings."""
    drives = results.drives
    columns = {
        "Drive": _words(each.label for each in drives),
        "Result": _words(_result(each, results.run.scoring) for each in drives),
    }
    for name in ["false_alarms"] if is_only_of_states(results) else _METRICS:
        columns[METRICS[name].label] = [_figure(name, each) for each in drives]
    if shows_states(results):
        for state in STATES:
            columns[f"Detected as {state}"] = [_figure(f"{state}_detected_rate", each) for each in drives]
        counts = [len(each.closures.false_events()) if each.closures else None for each in drives]
        columns["False states"] = [("-" if count is None else str(count), count) for count in counts]
    if any(each.status == "ok" and each.tally is None for each in drives):
        columns["Alarms"] = [(str(len(each.alarms)), len(each.alarms)) for each in drives]
    columns["Length"] = [(clock(each.duration_s) if each.duration_s else "-", each.duration_s) for each in drives]
    if results.comparison:
        changes = dict.fromkeys(leads.before, "changed") | dict.fromkeys(leads.setbacks, "worse")
        columns["Against the baseline"] = _words(changes.get(place, "same") for place in range(len(drives)))
    if any(each.board for each in drives):
        columns["Board"] = _words(each.board or "-" for each in drives)
    return columns


def _words(texts: Iterable[str]) -> list[TableCell]:
    return [(text, text) for text in texts]


def _figure(name: str, drive: DriveResult) -> TableCell:
    """A miss sorts as the longest latency."""
    (text,), value = cells(drive.metrics, [name]), drive.metrics[name]
    if value is not None:
        return text, round(value, 4)
    return text, MISS_S if METRICS[name].unit == "seconds" and drive.metrics["episodes"] else None


def _result(drive: DriveResult, rules: Scoring) -> str:
    """In the words that a reader would filter by."""
    if drive.tally is None:
        words = ["broke" if drive.broke else "not driven" if drive.status == "error" else "no KSS"]
    else:
        answers = {
            "in time" if x.in_time else "missed" if x.latency_s is None else "late" for x in drive.tally.episodes
        }
        words = [each for each in ("missed", "late", "in time") if each in answers]
        if drive.tally.false_alarms:
            words.append("false alarm")
    if drive.closures:
        kinds = zip(("closure missed", "false state", "state late"), drive.closures.failure_times_s(rules), strict=True)
        words += [word for word, failures in kinds if failures] or (
            ["states right"] if drive.closures.is_itemised else []
        )
    if not all(check.passed for check in drive_checks(drive)):
        words.insert(0, "differs from the detector")
    return ", ".join(words) or "quiet"


def _timeline(results: Results, place: int, driven: Driven, leads: Leads, folder: Path) -> DriveTimeline:
    drive, outcome = results.drives[place], driven.outcome if isinstance(driven.outcome, Outcome) else None
    name = "this run" if results.comparison else results.run.detector
    found = timeline([Played(name, results.run, drive, outcome, folder)])
    story = [*found.story, *(f"It fails a check: {each.detail}." for each in drive_checks(drive) if not each.passed)]
    tracks = list(found.tracks)
    truth = outcome.truth(results.run.scoring) if outcome and outcome.levels is not None else None
    if results.comparison:
        before = leads.before.get(place, drive)
        track = other_track(
            f"baseline run, {baseline_name(results.comparison)}", as_spans(before.alarms), truth, colour=3
        )
        tracks.append(with_states(track, before))
        if place in leads.setbacks:
            story.append(f"Against the baseline run, {leads.setbacks[place]}.")
    if outcome and outcome.alarms_without_faults is not None:
        tracks.append(other_track("without the faults", outcome.alarms_without_faults, truth, colour=2))
        story += fault_story(outcome)
    story += (f"Note: {each}" for each in [*drive.notices, *drive.diagnostics.get("notices", ())])
    if capture := drive.diagnostics.get("capture"):
        what = "console and the bytes on its wires are" if capture["has_bytes"] else "console is"
        story.append(f"The unit's {what} in {folder / capture_folder(drive.scenario, drive.driver, drive.world)}")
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
