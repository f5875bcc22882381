"""The reports of variants on the same drives: a page, summary.md and the terminal's table."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from rich.console import Console

from ..outputs import MADE_BY, write_texts
from ..scoring.assessment import Driven
from ..scoring.ranking import Ranking, Standing
from ..scoring.results import Results
from . import markdown
from .charts import trade_off_chart
from .formatting import counted, provenance, remarks
from .pages import (
    Axis,
    Chart,
    DriveList,
    GuideLine,
    Page,
    PageLinks,
    PagePart,
    PageSection,
    Point,
    Reason,
    Series,
    render,
)
from .pages.glossary import terms
from .ranking import (
    conclusions,
    differences_table,
    gap_words,
    groups_table,
    listed,
    merit_meaning,
    ranking_table,
    reversals,
)
from .states import are_only_of_states, states_side_by_side
from .sweeps import limit_conclusions, sweep_charts
from .terminal import plain, print_table
from .timelines import timeline
from .variant_drives import disagreement, drives_table, played_by_all

_FILES = ("report.html", "summary.md")
_MOST_REMARKS = 12
_TIE = "A gap that chance could explain. A variant in a tie has a range of places."


def write_side_by_side(
    ranking: Ranking,
    variants: Mapping[str, Results],
    folder: Path,
    reports: Mapping[str, Path] | None = None,
    driven: Mapping[str, Sequence[Driven]] | None = None,
) -> None:
    """By label, `reports` are the variants' own pages, and `driven` gives the timelines their scores and events."""
    variants = {each.label: variants[each.label] for each in ranking.variants}
    texts = _page(ranking, variants, folder, reports or {}, driven or {}), _summary(ranking, variants)
    write_texts({folder / name: text for name, text in zip(_FILES, texts, strict=True)})


def print_ranking(ranking: Ranking, variants: Mapping[str, Results], console: Console) -> None:
    console.print(plain(_headline(ranking, variants), "bold"))
    of_alarms = [] if are_only_of_states(variants) else [ranking_table(ranking)]
    for table in (*of_alarms, states_side_by_side(variants)):
        if table.rows:
            print_table(table, console)
    console.print()
    for remark in _remarks(variants):
        console.print(plain(f"Note: {remark}", "yellow"), soft_wrap=True)
    for line in _sentences(ranking, variants):
        console.print(plain(line), soft_wrap=True)


def _headline(ranking: Ranking, variants: Mapping[str, Results]) -> str:
    drives = next(iter(variants.values())).drives
    who = counted(ranking.drivers, "driver" if drives[0].driver is not None else "recording")
    where = f", in {', '.join(ranking.worlds)}" if ranking.worlds else ""
    return f"{len(variants)} variants, each on the same {counted(len(drives), 'drive')} of {who}{where}"


def _sentences(ranking: Ranking, variants: Mapping[str, Results]) -> list[str]:
    return [*_conclusions(ranking, variants), *(words for _, words in reversals(ranking))]


def _conclusions(ranking: Ranking, variants: Mapping[str, Results]) -> list[str]:
    if not are_only_of_states(variants):
        return [*conclusions(ranking), *limit_conclusions(ranking, variants)]
    lines = ["There was no episode of drowsiness, so the variants are not ranked."]
    for verdict, words in {"fail": "A limit or another check fails", "error": "The run ended in an error"}.items():
        if labels := [label for label, results in variants.items() if results.verdict == verdict]:
            lines.append(f"{words} for {listed(labels)}.")
    return [*lines, *limit_conclusions(ranking, variants)]


def _remarks(variants: Mapping[str, Results]) -> list[str]:
    """Those of the variants' own reports, once if they all have it."""
    concerned = defaultdict(list)
    for label, results in variants.items():
        for remark in remarks(results):
            concerned[remark].append(label)
    lines = [what if len(who) == len(variants) else f"{', '.join(who)}: {what}" for what, who in concerned.items()]
    more = len(lines) - _MOST_REMARKS
    return [*lines[:_MOST_REMARKS], f"{more:,} more notes are in the variants' own reports."] if more > 0 else lines


def _summary(ranking: Ranking, variants: Mapping[str, Results]) -> str:
    tables = [ranking_table(ranking), differences_table(ranking)]
    if ranking.worlds:
        tables.append(groups_table("World", ranking.worlds, {}))
    of_states = states_side_by_side(variants)
    tables = [of_states] if are_only_of_states(variants) else [*tables, of_states]
    blocks = [
        f"<!-- made by {MADE_BY} -->",
        "## drowsebench: side by side",
        markdown.text(_headline(ranking, variants)),
        "\n".join(f"- {markdown.text(line)}" for line in [*_sentences(ranking, variants), *_remarks(variants)]),
        *(markdown.table(each) for each in tables if each.rows),
    ]
    return "\n\n".join(blocks) + "\n"


def _page(
    ranking: Ranking,
    variants: Mapping[str, Results],
    folder: Path,
    reports: Mapping[str, Path],
    driven: Mapping[str, Sequence[Driven]],
) -> str:
    played = played_by_all(variants, driven, {label: path.parent for label, path in reports.items()})
    top = next(iter(variants.values()))
    in_scenario, in_world = defaultdict(list), defaultdict(list)
    order = sorted(range(len(played)), key=lambda row: -disagreement(played[row]))
    for row in order:
        in_scenario[top.drives[row].scenario].append(row)
        in_world[top.drives[row].world or ""].append(row)
    reasons = [Reason(line) for line in _conclusions(ranking, variants)]
    reasons += [Reason(words, (in_world | in_scenario)[name]) for name, words in reversals(ranking)]
    for place, label in enumerate(variants):
        if broken := [row for row, own in enumerate(played) if own[place].drive.broke]:
            reasons.append(Reason(f"{label} broke on {counted(len(broken), 'drive')}.", broken))
    overall = {each.label: each.standing for each in ranking.variants if each.standing}
    compared = {label: variants[label] for label in overall}
    links = {label: Path(os.path.relpath(reports[label], folder)).as_posix() for label in variants if label in reports}
    own_reports = [PageLinks("Each variant's own report", links)] if links else []
    states = states_side_by_side(variants)
    sections: dict[str, Sequence[PagePart]] = {
        "Ranking": [replace(ranking_table(ranking), title=""), *own_reports, *_gaps(ranking, overall)],
        "Eye closures": [replace(states, title="")] if states.rows else [],
        "Sweep": sweep_charts(compared),
        "Trade-off": _trade_offs(compared),
        "By world": _groups("World", ranking.worlds, in_world),
        "By scenario": _groups("Scenario", ranking.scenarios, in_scenario),
        "Drives": [DriveList(drives_table(played), [timeline(own) for own in played], order)],
    }
    if are_only_of_states(variants):
        figures = [*sections["Eye closures"], *own_reports]
        sections = {"Eye closures": figures, "Sweep": sections["Sweep"], "Drives": sections["Drives"]}
    return render(
        Page(
            title="Side by side",
            headline=_headline(ranking, variants),
            standing="error" if any(each.verdict == "error" for each in ranking.variants) else "scored",
            reasons=reasons,
            remarks=_remarks(variants),
            sections=[PageSection(title, parts) for title, parts in sections.items()],
            terms={"Merit": merit_meaning(ranking.rules), "Tie": _TIE} | terms(ranking.rules),
            footer=provenance(top.run),
        )
    )


def _gaps(ranking: Ranking, standings: Mapping[str, Standing]) -> list[PagePart]:
    if len(standings) < 2:
        return []
    points = [_gap_point(label, each, row) for row, (label, each) in enumerate(standings.items())]
    series = [Series("Variant", "points", points, "grey")]
    chart = _gap_chart("Gap to the top", list(standings), series, ranking.variants[0].label)
    return [chart, differences_table(ranking)]


def _groups(
    heading: str, groups: Mapping[str, Mapping[str, Standing]], drives: Mapping[str, Sequence[int]]
) -> list[PagePart]:
    if not groups:
        return []
    top, *others = next(iter(groups.values()))
    series = [
        Series(label, "points", [_gap_point(name, groups[name][label], row) for row, name in enumerate(groups)], colour)
        for colour, label in enumerate(others, 1)
    ]
    chart = _gap_chart(f"Gap to the top, by {heading.lower()}", list(groups), series, top)
    return [*([chart] if others else []), replace(groups_table(heading, groups, drives), title="")]


def _gap_point(name: str, standing: Standing, row: int) -> Point:
    if (gap := standing.gap) is None:
        return Point(0, row, f"{name}: the top")
    interval = gap.interval and (100 * gap.interval[0], 100 * gap.interval[1])
    return Point(100 * gap.size, row, f"{name}: {gap_words(gap)}", x_interval=interval)


def _gap_chart(title: str, rows: Sequence[str], series: Sequence[Series], top: str) -> Chart:
    return Chart(
        title=title,
        x=Axis(f"Points of merit over {top}", low=-5, high=5),
        y=Axis("", categories=rows),
        series=series,
        guides=[GuideLine("x", 0, "No gap")],
        note="Right is better. Any whiskers are paired 95% intervals that hold all together.",
        wide=True,
    )


def _trade_offs(variants: Mapping[str, Results]) -> list[PagePart]:
    """One for each world. The best timer at each variant's rate of false alarms is drawn in."""
    charts: list[PagePart] = []
    worlds = next((results.by_world() for results in variants.values() if results.summary["episodes"]), {})
    for world in worlds:
        parts = {label: results.in_world(world) for label, results in variants.items()}
        timers = [each.baselines["timer"].metrics for each in parts.values() if "timer" in each.baselines]
        points = [Point(each["false_alarms_per_hour"], each["in_time_rate"]) for each in timers]
        chart = trade_off_chart(_each_curve_once(parts), wide=world is None)
        series = [each for each in chart.series if each.points] + [Series("Best timer", "points", points, "grey")]
        charts.append(replace(chart, title=f"{chart.title}, in {world}" if world else chart.title, series=series))
    return charts


def _each_curve_once(variants: Mapping[str, Results]) -> dict[str, Results]:
    """Variants that differ only in their threshold have the same scores."""
    kept: dict[str, Results] = {}
    for label, results in variants.items():
        is_drawn = any(each.trade_off == results.trade_off for each in kept.values())
        kept[label] = results.model_copy(update={"trade_off": []}) if is_drawn else results
    return kept
