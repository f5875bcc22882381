"""A search's folder: its page, its picture, and a scenario file for each distinct failure."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ....scenarios import Scoring
from ...outputs import MADE_BY, claim, staged, write_texts
from ...reports.formatting import ReportTable, printable
from ...reports.pages import Axis, Chart, Page, PageSection, Point, Series, ShellCommand
from ...reports.pages.glossary import terms
from ...reports.pictures import save_picture
from ...reports.study import claim_study, write_study
from ..toml_files import toml_text
from .findings import MAX_FAILURES, distinct_failures, importances
from .parameters import Parameter, parameter
from .study import Attempt, Search

MAX_CHARTS = 6
PICTURE_FILE = "search.png"
SUITE_FILE = "failures.toml"
FAILURE_FILES = [f"failure-{number}.toml" for number in range(1, MAX_FAILURES + 1)]
_HARMS = {"latency": Parameter("Worst latency", "min", 60), "false-alarms": Parameter("False alarms an hour")}
_HARM_MEANINGS = {
    "latency": "The longest latency in a drive. A miss counts as the drive's length.",
    "false-alarms": "A drive's false alarms in an hour of alert time, plus the share of that time in alarm.",
}
_TERMS = {
    "latency": ("KSS", "Episode", "Onset", "Latency", "In time", "Miss"),
    "false-alarms": ("KSS", "Alert time", "False alarm"),
}


def claim_search(out: Path) -> None:
    claim_study(out, "search")
    for name in (PICTURE_FILE, SUITE_FILE, *FAILURE_FILES):
        claim(out / name)


def write_search(search: Search, out: Path, replay: str) -> Page:
    """Returns the page that it wrote. `replay` is the command that drives the suite of failures."""
    claim_search(out)
    weights = importances(search)
    failures = distinct_failures(search, weights)
    files = _failure_files(search, failures)
    for stale in {SUITE_FILE, *FAILURE_FILES} - set(files):
        (out / stale).unlink(missing_ok=True)
    write_texts({out / name: f"# made by {MADE_BY}\n{toml_text(content)}" for name, content in files.items()})

    parameters = {key: parameter(search.space.scenario, search.space.draws[key].place) for key in weights}
    charts = [_chart(search, key, parameters[key], weights[key]) for key in list(weights)[:MAX_CHARTS]]
    failed = sum(bool(each.failure) for each in search.attempts)
    again = ShellCommand("Drive the failures again", replay)
    glossary = terms(search.scoring)
    page = Page(
        title="Search for failures",
        headline=f"{failed} of {len(search.attempts)} drives of {search.space.scenario.name} failed. "
        "The search seeks failures out, so that is no failure rate.",
        standing="error" if any(each.broke for each in search.attempts) else "scored",
        sections=[
            PageSection("Failures", [_failures_table(failures, parameters), again] if failures else []),
            PageSection("What matters", [_importance_table(search, weights, parameters), *charts]),
        ],
        terms={"Harm": _HARM_MEANINGS[search.goal]} | {term: glossary[term] for term in _TERMS[search.goal]},
        footer=f"driver 0 of seed {search.seed}",
    )
    with staged(out / PICTURE_FILE) as draft:
        save_picture(draft, f"Each dot is a drive. Harm: {_HARM_MEANINGS[search.goal]}", charts)
        write_study(out, "search", page)
    return page


def _failure_files(search: Search, failures: Sequence[Attempt]) -> dict[str, dict[str, Any]]:
    """The content of each file, by name. A failure is that of driver 0 of the search's seed, which the suite sets."""
    files = {}
    for number, attempt in enumerate(failures, 1):
        files[FAILURE_FILES[number - 1]] = search.space.written(attempt.values) | {
            "name": f"{search.space.scenario.name[:180]} failure {number}",
            "description": printable(attempt.failure),
        }
    if failures:
        files[SUITE_FILE] = {"scenarios": list(files), "drivers": 1, "seed": search.seed}
        if changed := {name: value for name, value in search.scoring if value != getattr(Scoring(), name)}:
            files[SUITE_FILE]["scoring"] = changed
    return files


def _failures_table(failures: Sequence[Attempt], parameters: Mapping[str, Parameter]) -> ReportTable:
    """With the three parameters that matter most."""
    shown = dict(list(parameters.items())[:3])
    return ReportTable(
        title=f"Distinct failures: {len(failures)}",
        headings=["File", "What happened", *(_capitalised(each.words) for each in shown.values())],
        rows=[
            [file, attempt.failure[:100], *(each.amount(attempt.values[key]) for key, each in shown.items())]
            for file, attempt in zip(FAILURE_FILES, failures, strict=False)
        ],
    )


def _importance_table(search: Search, weights: Mapping[str, float], parameters: Mapping[str, Parameter]) -> ReportTable:
    rows = []
    for key in list(weights)[:MAX_CHARTS]:
        tried, each = [attempt.values[key] for attempt in search.attempts], parameters[key]
        span = f"{each.shown(min(tried)):.3g} to {each.amount(max(tried))}"
        rows.append([_capitalised(each.words), span, key, f"{weights[key]:.0%}"])
    return ReportTable(
        title=f"What matters most, of {len(weights)} searched",
        headings=["Parameter", "Tried", "Key for --set", "Share of the harm explained"],
        rows=rows,
    )


def _chart(search: Search, key: str, searched: Parameter, weight: float) -> Chart:
    """The harm of every drive against one parameter."""
    harm = _HARMS[search.goal]

    def points(failed: bool) -> list[Point]:
        return [
            Point(
                x=searched.shown(each.values[key]),
                y=harm.shown(each.harm),
                text=f"{searched.amount(each.values[key])}: {each.failure or 'no failure'}",
            )
            for each in search.attempts
            if bool(each.failure) == failed
        ]

    return Chart(
        title=f"{_capitalised(searched.words)}: {weight:.0%} of the harm",
        x=Axis(_capitalised(searched.label)),
        y=Axis(harm.label),
        series=[Series("did well", "points", points(False), "grey"), Series("failed", "points", points(True), "bad")],
    )


def _capitalised(words: str) -> str:
    return words[0].upper() + words[1:]
