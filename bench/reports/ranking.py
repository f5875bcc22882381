"""A ranking as sentences and tables, the same in every report."""

from collections.abc import Iterable, Mapping, Sequence

from ...scenarios import Scoring
from ...scenarios.metrics import METRICS
from ..scoring.checks import Difference
from ..scoring.differences import COMPARED, FEWEST_DRIVERS
from ..scoring.merit import Gap
from ..scoring.ranking import Ranked, Ranking, Standing, Unplaced
from .formatting import Emphasis, ReportTable, cells, figure, labels

_RATES = ("in_time_rate", "false_alarms_per_hour")
_WHY_UNPLACED: dict[Unplaced, str] = {
    "error": "the run ended in an error, so its figures may lack the hardest drives",
    "idle": "it could not decide for most of the alert time, which hides false alarms",
    "no episode": "without an episode, silence would win",
    "no alert time": "without alert time, an alarm that is always on would win",
    "no better than chance": "as many false alarms, raised blindly, would be in time as often",
}


def merit_meaning(rules: Scoring) -> str:
    points = 100 * (rules.early + rules.in_time) / 3600
    return (
        f"The percentage warned in time, less {points:.3g} points for each false alarm an hour, and less the "
        "percentage of alert time in alarm. That is what such alarms would hit blindly, so silence scores 0."
    )


def conclusions(ranking: Ranking) -> list[str]:
    """Who is first, and what must be known beside that."""
    lines = [_who_is_first(ranking)]
    timed = [each.label for each in ranking.best if not each.beats_the_timer]
    if timed and len(timed) == len(ranking.best):
        lines = [_nobody_is_first(ranking)]
    elif timed:
        lines.append(f"A timer that reads no signal is in time at least as often as {listed(timed)}.")
    if failed := [each.label for each in ranking.variants if each.verdict == "fail"]:
        lines.append(f"A limit or another check fails for {listed(failed)}. The places take no account of that.")
    for reason, words in _WHY_UNPLACED.items():
        if unplaced := [each.label for each in ranking.variants if each.unplaced == reason]:
            where = " in the worst world" if ranking.worlds and reason == "no better than chance" else ""
            lines.append(f"No place for {listed(unplaced)}: {words}{where}.")
    return lines


def _who_is_first(ranking: Ranking) -> str:
    best = [each.label for each in ranking.best]
    others = [each for each in ranking.variants if each.standing and each.label not in best]
    if not best:
        return "No variant has a place."
    if len(best) > 1 and ranking.drivers < FEWEST_DRIVERS:
        return f"{listed(best)} tie, as it takes {FEWEST_DRIVERS} drivers to tell any apart."
    if len(best) > 1:
        return f"{listed(best)} tie for first: chance could explain the gaps between them."
    if not others:
        return f"{best[0]} is first only because no other can be compared."
    if close := [each.label for each in others if not _is_clear(each.standing)]:
        return f"{best[0]} is first, but chance could explain its lead over {listed(close)}."
    return f"{best[0]} is first, by more than chance explains."


def _nobody_is_first(ranking: Ranking) -> str:
    """Merit prices alarms at random times, so one that only knows when drivers tend to get drowsy can come first."""
    best = listed(each.label for each in ranking.best)
    said = f"The top place shows nothing: a timer that reads no signal is in time at least as often as {best}."
    if earned := [each.label for each in ranking.variants if each.places and each.beats_the_timer]:
        said += f" Of the variants that beat their timer, {earned[0]} has the highest merit."
    return said


def intervals_note(ranking: Ranking, words: str) -> str:
    """The words about the intervals, or why there are none."""
    return words if ranking.drivers >= FEWEST_DRIVERS else f"It takes {FEWEST_DRIVERS} drivers to give intervals."


def ranking_table(ranking: Ranking) -> ReportTable:
    rows, emphasis = [], dict[int, Emphasis]()
    for number, each in enumerate(ranking.variants):
        rows.append([each.label, _place(each), *_figures(each)])
        if ranking.worlds:
            rows[-1].append(str(each.standing.world) if each.standing else "-")
        if each in ranking.best:
            emphasis[number] = "total"
        elif each.standing is None:
            emphasis[number] = "bad"
    headings = ["Variant", "Place", "Merit", *labels(_RATES), "Best timer in time", "Gap to the top"]
    note = f"Merit: {merit_meaning(ranking.rules)} "
    note += intervals_note(ranking, "The gaps' 95% intervals are paired by driver, and hold all together.")
    if ranking.worlds:
        headings.append("Worst world")
        note += " Each variant is ranked by its worst world."
    return ReportTable("Ranking", headings, rows, note, emphasis)


def differences_table(ranking: Ranking) -> ReportTable:
    """What each gap in merit is made of."""
    names = (*_RATES, "delay_s")
    rows = []
    for each in ranking.variants:
        if found := {difference.metric: difference for difference in each.differences}:
            where = f", in {each.standing.world}" if each.standing and each.standing.world else ""
            rows.append([each.label + where, *(_change(found.get(name), ranking.drivers) for name in names)])
    note = "Delay is the median over the episodes that both detect. "
    note += intervals_note(ranking, "Each figure has a paired 95% interval of its own.")
    title = f"Against {ranking.variants[0].label}"
    return ReportTable(title, ["Variant", *(COMPARED[name].label for name in names)], rows, note)


def groups_table(
    heading: str, groups: Mapping[str, Mapping[str, Standing]], drives: Mapping[str, Sequence[int]]
) -> ReportTable:
    """The merit of each variant in each scenario or world. `drives` are the places of each group's."""
    top, *others = next(iter(groups.values()))
    rows = [
        [
            name,
            points(own[top].merit),
            *(f"{points(own[each].merit)}; gap {gap_words(own[each].gap)}" for each in others),
        ]
        for name, own in groups.items()
    ]
    note = f"The merit, and then the gap to {top}. Any intervals are 95%, and hold all together."
    links = {row: drives[name] for row, name in enumerate(groups) if name in drives}
    return ReportTable(f"Merit by {heading.lower()}", [heading, top, *others], rows, note, drives=links)


def reversals(ranking: Ranking) -> list[tuple[str, str]]:
    """Each scenario or world in which a variant with a place beats the top one beyond chance, with a sentence."""
    placed = {each.label for each in ranking.variants if each.places}
    found = []
    for name, standings in [*ranking.worlds.items(), *ranking.scenarios.items()]:
        ahead = [label for label, each in standings.items() if each.gap and _is_clear(each) and each.gap.size > 0]
        if ahead := [label for label in ahead if label in placed]:
            found.append((name, f"In {name}, {ranking.variants[0].label} falls behind {listed(ahead)}."))
    return found


def points(share: float, sign: str = "") -> str:
    return f"{round(100 * share):{sign}d}"


def gap_words(gap: Gap | None) -> str:
    if gap is None:
        return ""
    interval = " ({} to {})".format(*(points(end, "+") for end in gap.interval)) if gap.interval else ""
    return f"{points(gap.size, '+')}{interval}{'' if gap.is_beyond_chance else ', a tie'}"


def listed(names: Iterable[str]) -> str:
    *first, last = names
    return f"{', '.join(first)} and {last}" if first else last


def _is_clear(standing: Standing | None) -> bool:
    return bool(standing and standing.gap and standing.gap.is_beyond_chance)


def _figures(variant: Ranked) -> list[str]:
    """Those of a variant that is left out would flatter it."""
    if variant.standing is None:
        return ["-"] * 5
    timer = figure(METRICS["in_time_rate"], variant.timer["in_time_rate"] if variant.timer else None)
    return [points(variant.standing.merit), *cells(variant.summary, _RATES), timer, gap_words(variant.standing.gap)]


def _place(variant: Ranked) -> str:
    place = " to ".join(map(str, dict.fromkeys(variant.places))) if variant.places else "none"
    return {"pass": place, "fail": f"{place}, fails", "error": "error"}[variant.verdict]


def _change(difference: Difference | None, drivers: int) -> str:
    if difference is None:
        return "-"
    metric = COMPARED[difference.metric]
    change, low, high = (figure(metric, each, signed=True) for each in (difference.change, *difference.interval))
    return f"{change} ({low} to {high})" if drivers >= FEWEST_DRIVERS else change
