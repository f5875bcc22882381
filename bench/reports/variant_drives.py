"""The drives of variants side by side: how each variant answered each, and where they differ most."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..scoring.assessment import Driven
from ..scoring.drive_results import DriveResult
from ..scoring.outcome import Outcome
from ..scoring.pairing import keyed
from ..scoring.results import Results
from .formatting import ReportTable, counted
from .timelines import Played


def played_by_all(
    variants: Mapping[str, Results], driven: Mapping[str, Sequence[Driven]], folders: Mapping[str, Path]
) -> list[list[Played]]:
    """For each drive of the first variant, how each variant answered it."""
    places = {label: keyed(results) for label, results in variants.items()}

    def played(label: str, place: int) -> Played:
        results, answer = variants[label], driven[label][place].outcome if label in driven else None
        outcome = answer if isinstance(answer, Outcome) else None
        return Played(label, results.run, results.drives[place], outcome, folders.get(label))

    return [[played(label, own[key]) for label, own in places.items()] for key in next(iter(places.values()))]


def disagreement(played: Sequence[Played]) -> float:
    """How much worse the worst variant did than the best. It is infinite if one broke."""
    badness = [each.badness for each in played]
    return math.inf if math.inf in badness else max(badness) - min(badness)


def drives_table(played: Sequence[Sequence[Played]]) -> ReportTable:
    return ReportTable(
        title="",
        headings=["Drive", *(each.name for each in played[0])],
        rows=[[own[0].drive.label, *(_answer(each.drive) for each in own)] for own in played],
        values=[[own[0].drive.label, *(each.badness for each in own)] for own in played],
        note="Episodes warned in time, and false alarms. First come the drives on which the variants differ most.",
    )


def _answer(drive: DriveResult) -> str:
    if drive.status == "error":
        return "broke" if drive.broke else "not driven"
    if drive.tally is None:
        return counted(len(drive.alarms), "alarm")
    episodes = drive.tally.episodes
    timely = f"{sum(each.in_time for each in episodes)}/{len(episodes)} in time, " if episodes else ""
    answer = f"{timely}{drive.tally.false_alarms} false"
    if (closures := drive.closures) and (closures.is_itemised or drive.namings):
        answer += f"; states: {len(closures.misses())} missed, {len(closures.false_events())} false"
    return answer
