"""Variants of a detector on the same drives, from the best to the worst."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from ...scenarios import Scoring
from .checks import Difference
from .differences import Pair, differences
from .drive_results import DriveResult
from .merit import Gap, Merits
from .metrics import CONFIDENCE, Metrics
from .pairing import check_paired, keyed
from .record import Tabular, short_number
from .results import Results

if TYPE_CHECKING:
    from pandas import DataFrame

# Why a variant has no place. An error, or being idle for most of the alert time, keeps it out of all comparisons.
Unplaced = Literal["error", "idle", "no episode", "no alert time", "no better than chance"]
_COMPARED = ("in_time_rate", "false_alarms_per_hour", "delay_s")
_SHOWN = ("in_time_rate", "false_alarms_per_hour")


@dataclass(frozen=True, kw_only=True)
class Standing:
    """A variant on some of the drives."""

    merit: float
    gap: Gap | None  # to the ranking's first; None for that one
    world: str | None  # the worst of several, which the merit is from


@dataclass(frozen=True, kw_only=True)
class Ranked:
    label: str
    verdict: Literal["pass", "fail", "error"]
    places: tuple[int, int] | None = None  # the best and the worst that it may have: they differ in a tie
    unplaced: Unplaced | None = None
    standing: Standing | None = None  # None if it is left out
    summary: Metrics  # in the standing's world
    timer: Metrics | None = None  # the best at its own rate of false alarms there
    differences: Sequence[Difference] = ()  # from the first, in that world

    @property
    def beats_the_timer(self) -> bool:
        return self.timer is not None and (self.summary["in_time"] or 0) > (self.timer["in_time"] or 0)


@dataclass(frozen=True, kw_only=True, repr=False)
class Ranking(Tabular):
    variants: list[Ranked]  # by merit, and then those that are left out
    rules: Scoring
    drivers: int  # each recording counts as one
    scenarios: dict[str, dict[str, Standing]]  # if there are several; then by label
    worlds: dict[str, dict[str, Standing]]

    @property
    def best(self) -> list[Ranked]:
        """Those that no other beats beyond chance. None may be, as no variant need have a place."""
        return [each for each in self.variants if each.places and each.places[0] == 1]

    def table(self) -> "DataFrame":
        """A row for each variant."""
        from pandas import DataFrame  # slow to import

        return DataFrame([_row(each) | each.summary for each in self.variants]).set_index("variant")

    def _shown(self) -> tuple[str, list[list[str]]]:
        rows = [
            [
                each.label,
                " to ".join(map(str, dict.fromkeys(each.places))) if each.places else f"none: {each.unplaced}",
                short_number(each.standing.merit if each.standing else None),
                *(short_number(each.summary[name]) for name in _SHOWN),
                short_number(each.timer["in_time_rate"] if each.timer else None),
            ]
            for each in self.variants
        ]
        title = f"{len(rows)} variants. Drivers: {self.drivers}. A range of places is a tie."
        return title, [["", "place", "merit", *_SHOWN, "timer_in_time_rate"], *rows]


def _row(variant: Ranked) -> dict[str, object]:
    standing = variant.standing
    gap = standing and standing.gap
    places, interval = variant.places or (None, None), (gap and gap.interval) or (None, None)
    return {
        "variant": variant.label,
        "best_place": places[0],
        "worst_place": places[1],
        "unplaced": variant.unplaced,
        "verdict": variant.verdict,
        "merit": standing and standing.merit,
        "gap": gap and gap.size,
        "gap_low": interval[0],
        "gap_high": interval[1],
        "world": standing and standing.world,
        "timer_in_time_rate": variant.timer["in_time_rate"] if variant.timer else None,
    }


def rank(variants: Mapping[str, Results]) -> Ranking:
    """Of runs by their labels. Those that did not drive the same drives by the same rules are refused."""
    check_paired(variants)
    sample = next(iter(variants.values()))
    rules, several = sample.run.scoring, sample.has_several_worlds
    left_out = _left_out(variants)
    drives = {label: _in_order(each, sample) for label, each in variants.items() if label not in left_out}
    last = [
        Ranked(label=label, verdict=variants[label].verdict, unplaced=why, summary=variants[label].summary)
        for label, why in left_out.items()
    ]
    people = len({drive.person for drive in sample.drives})
    if not drives:
        return Ranking(variants=last, rules=rules, drivers=people, scenarios={}, worlds={})
    merits = Merits(drives, rules, several)
    drives = dict(sorted(drives.items(), key=lambda item: -merits[item[0]]))
    return Ranking(
        variants=[*_ranked(variants, drives, merits), *last],
        rules=rules,
        drivers=people,
        scenarios=_standings_by(lambda drive: drive.scenario, drives, rules, worst_world=several),
        worlds=_standings_by(lambda drive: drive.world or "", drives, rules, worst_world=False) if several else {},
    )


def _ranked(variants: Mapping[str, Results], drives: Mapping[str, list[DriveResult]], merits: Merits) -> list[Ranked]:
    """The variants that have `drives`, in that order. The figures of each are those of its worst world."""
    order, gaps = list(drives), merits.gaps(CONFIDENCE)
    standings = _standings(merits, gaps, order)
    in_worst_world = {label: variants[label].in_world(standings[label].world) for label in order}
    unplaced = {label: _why_unplaced(each.summary, merits[label]) for label, each in in_worst_world.items()}
    placed = [label for label in order if not unplaced[label]]
    top = order[0]
    return [
        Ranked(
            label=label,
            verdict=results.verdict,
            places=_places(label, placed, gaps) if label in placed else None,
            unplaced=unplaced[label],
            standing=standings[label],
            summary=results.summary,
            timer=results.baselines["timer"].metrics if "timer" in results.baselines else None,
            differences=() if label == top else _differences(drives[top], drives[label], standings[label].world),
        )
        for label, results in in_worst_world.items()
    ]


def _places(label: str, placed: Sequence[str], gaps: Mapping[tuple[str, str], Gap]) -> tuple[int, int]:
    """The best and the worst that it may have. Only a gap beyond chance puts another variant ahead of it or behind."""
    leads = [gaps[label, other].size for other in placed if other != label and gaps[label, other].is_beyond_chance]
    ahead_of_it, behind_it = sum(lead < 0 for lead in leads), sum(lead > 0 for lead in leads)
    return 1 + ahead_of_it, len(placed) - behind_it


def _differences(top: Sequence[DriveResult], own: Sequence[DriveResult], world: str | None) -> list[Difference]:
    pairs = [Pair(old, new) for old, new in zip(top, own, strict=True) if world in (None, new.world)]
    return differences(pairs, None, _COMPARED, CONFIDENCE)


def _in_order(results: Results, sample: Results) -> list[DriveResult]:
    """Its drives in the order of the sample's, so that the same place is the same drive in every variant."""
    places = keyed(results)
    return [results.drives[places[key]] for key in keyed(sample)]


def _left_out(variants: Mapping[str, Results]) -> dict[str, Unplaced]:
    """A variant must gain nothing by breaking on the hard drives, or by not deciding when the driver is alert."""
    found: dict[str, Unplaced] = {}
    for label, results in variants.items():
        if results.verdict == "error":
            found[label] = "error"
        elif not any(drive.tally for drive in results.drives):
            found[label] = "no episode"
        elif any(_is_mostly_idle(part) for part in results.by_world().values()):
            found[label] = "idle"
    return found


def _is_mostly_idle(results: Results) -> bool:
    alert_s = sum(drive.tally.alert_s for drive in results.drives if drive.tally)
    return sum(drive.idle_s for drive in results.drives if drive.tally) > alert_s


def _why_unplaced(summary: Metrics, merit: float) -> Unplaced | None:
    """Without episodes silence would win, and without alert time an alarm that is always on."""
    if not summary["episodes"]:
        return "no episode"
    if not summary["alert_hours"]:
        return "no alert time"
    return None if merit > 0 else "no better than chance"


def _standings(merits: Merits, gaps: Mapping[tuple[str, str], Gap], order: Sequence[str]) -> dict[str, Standing]:
    return {
        label: Standing(merit=merits[label], gap=gaps.get((label, order[0])), world=merits.worst_worlds[label])
        for label in order
    }


def _standings_by(
    group_of: Callable[[DriveResult], str], drives: Mapping[str, list[DriveResult]], rules: Scoring, worst_world: bool
) -> dict[str, dict[str, Standing]]:
    """The standings in each of several groups. The intervals of all groups hold together, by Bonferroni's rule."""
    names = dict.fromkeys(group_of(drive) for drive in next(iter(drives.values())) if drive.tally)
    if len(names) == 1:
        return {}
    found = {}
    for name in names:
        members = {label: [drive for drive in own if group_of(drive) == name] for label, own in drives.items()}
        merits = Merits(members, rules, worst_world)
        found[name] = _standings(merits, merits.gaps(1 - (1 - CONFIDENCE) / len(names)), list(drives))
    return found
