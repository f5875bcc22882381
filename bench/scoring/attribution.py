"""Why it misses: the traits, roads and events that go with misses and false alarms, beyond chance."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import compress

import numpy as np

from ...pipeline.signals import Flags
from ...scenarios import Scoring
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
_LEAST_WEIGHT_KEPT = 0.25  # by a matching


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
    for failure, cases_of in (("misses", episode_cases), ("false_alarms", alert_cases)):
        if drivers[failure] >= FEWEST_TO_NAME:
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


def _labels(values: Iterable[Hashable]) -> Labels:
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(value, len(seen)) for value in values])


class _Search:
    """Names the strongest candidate, allows for it, and tries the rest again."""

    def __init__(self, cases: Cases, drives: Sequence[Driven], people: Labels) -> None:
        self.cases = cases
        self._people = crossed(people[cases.places])
        self._worlds = _labels(each.world for each in drives)[cases.places]
        self._scenarios = _labels((each.world, each.scenario) for each in drives)[cases.places]
        driven, first_rows, self._drives = np.unique(cases.places, return_index=True, return_inverse=True)
        traits = [outcome.traits for place in driven if isinstance(outcome := drives[place].outcome, Outcome)]
        names = dict.fromkeys(name for each in traits for name in each)
        self._traits = {name: np.array([each.get(name, np.nan) for each in traits]) for name in names}
        self.splits = trait_splits(self._traits, self._people[first_rows])

    def conditions(self) -> Iterator[Cause]:
        footings, left = self.cases.footings, dict(self.cases.conditions)
        found, kept = self._contrasts(left, footings), list[Condition]()
        for _ in range(_MOST_NAMED):
            excesses = {each: contrast for each, (contrast, _) in found.items()}
            standing = [each for each in (*kept, *_beyond_chance(excesses)) if _is_an_excess(excesses[each])]
            if not standing:
                return
            best = max(standing, key=lambda each: round(excesses[each].standard_errors, 6))
            holds, (contrast, matched_by) = left.pop(best), found[best]
            footings = crossed(footings, holds)
            found = self._contrasts(left, footings)
            others = [each for each in dict.fromkeys(standing) if each != best]
            kept = [each for each in others if each in found and found[each][0].excess > excesses[each].excess / 2]
            yield self._cause(best, holds, contrast, matched_by, [each for each in others if each not in kept])

    def traits(self) -> Iterator[Cause]:
        labels, left = crossed(self._scenarios), list(self.splits)
        for _ in range(_MOST_NAMED):
            if not left:
                return
            strata = Strata(self.cases, self._people, labels)
            observed, expected = (np.bincount(self._people, each) for each in (self.cases.counts, strata.expected))
            ratios = np.divide(observed, expected, out=np.ones_like(observed), where=expected > 0)
            if self.cases.failure == "false_alarms":
                ratios = np.sqrt(ratios)  # or one flooded driver would hide all else
            scores = group_scores(np.array([self.splits[each] for each in left]), ratios, _RISK_OF_A_SEARCH)
            best = left[scores.argmax()]
            holds = best.holds(self._traits[best.name])[self._drives]
            if not scores.any() or not _is_an_excess(contrast := strata.contrast(holds)):
                return
            yield self._cause(Condition(kind="trait", **best._asdict()), holds, contrast, "scenario", [])
            labels, left = crossed(labels, holds), [each for each in left if each.name != best.name]

    def _contrasts(
        self, candidates: dict[Condition, Flags], footings: Labels
    ) -> dict[Condition, tuple[Contrast, Matching]]:
        """Each is compared as closely as it can be. A road is the same throughout a scenario, and a scripted event
        may come at the same time in every drive."""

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
                found[condition] = contrast, name
        return found

    def _cause(
        self, condition: Condition, holds: Flags, contrast: Contrast, matched_by: Matching, alike: list[Condition]
    ) -> Cause:
        counts, exposures = self.cases.counts, self.cases.exposures
        by_drive = np.bincount(self.cases.places, counts * holds)
        low, high = contrast.interval()
        return Cause(
            failure=self.cases.failure,
            condition=condition,
            count=round(by_drive.sum()),
            total=round(counts.sum()),
            rate=by_drive.sum() / exposures[holds].sum(),
            rate_otherwise=counts[~holds].sum() / exposures[~holds].sum(),
            excess=contrast.excess,
            interval=(low, min(high, 1) if self.cases.failure == "misses" else high),
            matched_by=matched_by,
            alike=alike,
            drives=np.argsort(-by_drive, kind="stable")[: np.count_nonzero(by_drive)].tolist(),
        )


def _beyond_chance(contrasts: Mapping[Condition, Contrast]) -> list[Condition]:
    if not contrasts:
        return []
    return list(compress(contrasts, beyond_chance(list(contrasts.values()), _RISK_OF_A_SEARCH)))


def _is_an_excess(contrast: Contrast) -> bool:
    return contrast.variance > 0 and contrast.interval()[0] > 0
