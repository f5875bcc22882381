"""Why it misses: the traits, roads and events that go with misses and false alarms, beyond chance.

`cases.py` turns a run into rows in which the detector could fail. Here the rows are put into strata, which are groups
of rows that are alike but for the candidate. `contrasts.py` tests whether the candidate matters within them.

A trait is compared with the other drivers in the same scenarios. A condition of a false alarm is compared with the same
moment of that scenario's other drives, and one of an episode with the episodes that are as easy to hit blindly. A road
does not vary within a scenario, so it is compared across scenarios. A finding's interval does not allow for its having
been picked.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from ...pipeline.signals import Flags, Floats
from ...scenarios import Scoring
from ...scenarios.driver import EYE_TRAITS
from . import idle
from .assessment import Driven
from .cases import Cases, Labels, RatedDrive, alert_cases, episode_cases
from .causes import Cause, Causes, Condition, Failure, Matching
from .contrasts import Contrast, Strata, beyond_chance, crossed, group_scores
from .moments import time_to_warn
from .outcome import Outcome
from .trait_splits import trait_splits

FEWEST_TO_NAME = 10  # drivers
RISK = 0.05  # that a run names anything by chance
_RISK_OF_A_SEARCH = RISK / 4  # traits and other conditions, for misses and for false alarms
_MOST_NAMED = 4  # by one search
_LEAST_WEIGHT_KEPT = 0.25  # of the exposure that there is to compare, for a matching to be used


@dataclass(frozen=True)
class _Matched:
    """A candidate's contrast, and what the rows had to share to be compared in it."""

    contrast: Contrast
    by: Matching


def find_causes(drives: Sequence[Driven], rules: Scoring) -> Causes:
    rated = _rated(drives, rules)
    people = _labels(each.scenario if each.driver is None else each.driver for each in drives)
    at_risk: dict[Failure, list[RatedDrive]] = {
        "misses": [each for each in rated if len(time_to_warn(each.truth))],
        "false_alarms": [each for each in rated if each.truth.alert.any()],
    }
    drivers = {failure: len({people[each.place] for each in own}) for failure, own in at_risk.items()}
    findings: list[Cause] = []
    tried: set[Hashable] = set()
    for failure, count in drivers.items():
        if count >= FEWEST_TO_NAME:
            cases_of = episode_cases if failure == "misses" else alert_cases
            search = _Search(cases_of(rated, rules), drives, people)
            findings += [*search.conditions(), *search.traits()]
            tried |= {*search.cases.conditions, *(each.name for each in search.splits)}
    return Causes(drivers=drivers, tried=len(tried), findings=findings)


def _rated(drives: Sequence[Driven], rules: Scoring) -> list[RatedDrive]:
    """Those with a KSS, without the alert time in which the detector could not decide."""
    outcomes = {place: each.outcome for place, each in enumerate(drives) if isinstance(each.outcome, Outcome)}
    silence_is_a_decision = idle.speaks_only_to_warn(list(outcomes.values()))
    rated = []
    for place, outcome in outcomes.items():
        if outcome.levels is not None:
            truth = outcome.truth(rules)
            idle_seconds = idle.idle_seconds(outcome, len(truth.alert), rules, silence_is_a_decision)
            rated.append(RatedDrive(place, outcome, idle.without(truth, idle_seconds)))
    return rated


def _traits_in_view(outcome: Outcome) -> dict[str, float]:
    """Those of the eyes cannot matter to a detector that is given no eyes, and each one tried weakens the search."""
    return {name: value for name, value in outcome.traits.items() if outcome.eye_channels or name not in EYE_TRAITS}


def _labels(values: Iterable[Hashable]) -> Labels:
    """A number from 0 for each value, the same for equal values."""
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(value, len(seen)) for value in values])


class _Search:
    """Names the strongest candidate, allows for it, and tries the rest again."""

    def __init__(self, cases: Cases, drives: Sequence[Driven], people: Labels) -> None:
        self.cases = cases
        # These labels have a value for each row of the cases.
        self._people = crossed(people[cases.places])
        self._worlds = _labels(each.world for each in drives)[cases.places]
        self._scenarios = _labels((each.world, each.scenario) for each in drives)[cases.places]
        # The traits have one for each drive that has rows.
        places, first_rows, self._drive_of_row = np.unique(cases.places, return_index=True, return_inverse=True)
        traits = [_traits_in_view(outcome) for place in places if isinstance(outcome := drives[place].outcome, Outcome)]
        names = dict.fromkeys(name for each in traits for name in each)
        self._traits = {name: np.array([each.get(name, np.nan) for each in traits]) for name in names}
        self.splits = trait_splits(self._traits, self._people[first_rows])

    def conditions(self) -> Iterator[Cause]:
        """Roads, vehicles, events and the like.

        One that stood out beside the strongest stays in the running if it keeps over half its excess once that is
        allowed for. If it does not, it only came along with the strongest, and is named as alike.
        """
        footings, unnamed = self.cases.footings, dict(self.cases.conditions)
        now = self._matched(unnamed, footings)
        carried_over: list[Condition] = []
        for _ in range(_MOST_NAMED):
            candidates = dict.fromkeys([*carried_over, *_beyond_chance(now)])
            standing_out = {each: now[each].contrast for each in candidates if _is_an_excess(now[each].contrast)}
            if not standing_out:
                return
            strongest = max(standing_out, key=lambda each: round(standing_out[each].standard_errors, 6))
            del standing_out[strongest]
            holds = unnamed.pop(strongest)
            footings = crossed(footings, holds)
            after = self._matched(unnamed, footings)
            carried_over = [
                each
                for each, before in standing_out.items()
                if each in after and after[each].contrast.excess > before.excess / 2
            ]
            alike = [each for each in standing_out if each not in carried_over]
            yield self._cause(strongest, holds, now[strongest], alike)
            now = after

    def traits(self) -> Iterator[Cause]:
        """Each is named at most once, with the cut that parts the drivers best."""
        labels, unnamed = crossed(self._scenarios), list(self.splits)
        for _ in range(_MOST_NAMED):
            if not unnamed:
                return
            strata = Strata(self.cases, self._people, labels)
            groups = np.array([self.splits[each] for each in unnamed])
            scores = group_scores(groups, self._failures_over_expected(strata), _RISK_OF_A_SEARCH)
            if not scores.any():
                return
            strongest = unnamed[scores.argmax()]
            holds = strongest.holds(self._traits[strongest.name])[self._drive_of_row]
            contrast = strata.contrast(holds)
            if not _is_an_excess(contrast):
                return
            yield self._cause(Condition(kind="trait", **strongest._asdict()), holds, _Matched(contrast, "scenario"), [])
            labels = crossed(labels, holds)
            unnamed = [each for each in unnamed if each.name != strongest.name]

    def _failures_over_expected(self, strata: Strata) -> Floats:
        """For each driver. Of false alarms it is the root of that ratio, or one flooded driver would hide all else."""
        observed, expected = np.bincount(self._people, self.cases.counts), np.bincount(self._people, strata.expected)
        ratios: Floats = np.divide(observed, expected, out=np.ones_like(observed), where=expected > 0)
        return np.sqrt(ratios) if self.cases.failure == "false_alarms" else ratios

    def _matched(self, candidates: Mapping[Condition, Flags], footings: Labels) -> dict[Condition, _Matched]:
        """Each by the closest matching that leaves enough to compare. One for which none does is left out.

        A road is the same throughout a scenario, and a scripted event may come at the same time in every drive.
        """

        def strata(*labels: Labels) -> Strata:
            return Strata(self.cases, self._people, crossed(footings, *labels))

        unmatched = strata(self._worlds)
        matchings: dict[Matching, Strata] = {
            "scenario and time": strata(self._scenarios, self.cases.times),
            "time": strata(self._worlds, self.cases.times),
            "scenario": strata(self._scenarios),
        }
        found = {}
        for condition, holds in candidates.items():
            least = _LEAST_WEIGHT_KEPT * unmatched.weight(holds) + 1e-9
            name = next((name for name, each in matchings.items() if each.weight(holds) > least), None)
            if name and (contrast := matchings[name].contrast(holds)).variance > 1e-9:
                found[condition] = _Matched(contrast, name)
        return found

    def _cause(self, condition: Condition, holds: Flags, matched: _Matched, alike: list[Condition]) -> Cause:
        counts, exposures = self.cases.counts, self.cases.exposures
        by_drive = np.bincount(self.cases.places, counts * holds)
        low, high = matched.contrast.interval()
        return Cause(
            failure=self.cases.failure,
            condition=condition,
            count=round(by_drive.sum()),
            total=round(counts.sum()),
            rate=by_drive.sum() / exposures[holds].sum(),
            rate_otherwise=counts[~holds].sum() / exposures[~holds].sum(),
            excess=matched.contrast.excess,
            interval=(low, min(high, 1) if self.cases.failure == "misses" else high),
            matched_by=matched.by,
            alike=alike,
            drives=np.argsort(-by_drive, kind="stable")[: np.count_nonzero(by_drive)].tolist(),
        )


def _beyond_chance(candidates: Mapping[Condition, _Matched]) -> list[Condition]:
    if not candidates:
        return []
    contrasts = [each.contrast for each in candidates.values()]
    return list(compress(candidates, beyond_chance(contrasts, _RISK_OF_A_SEARCH)))


def _is_an_excess(contrast: Contrast) -> bool:
    return contrast.variance > 0 and contrast.interval()[0] > 0
