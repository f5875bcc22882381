"""From estimates to what is written for each trait, and how well it is known."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from .fitting import Estimate, ObservedDriver
from .measures import GROUPS, summarise
from .traits import TRAITS, Trait

MAX_ERROR = 0.75  # of the default population's SD: a larger error leaves a trait undetermined
GOOD_RESOLUTION = 0.7  # with less, an estimate leans on the default, however many people there are
SPREAD_WEIGHT = 2  # the default spread counts as this many people, so that a few do not make a narrow population
_WEAK_SIGNAL = "the signals say too little of it"

Written = float | dict[str, list[float]]


@dataclass(frozen=True)
class Finding:
    """What a calibration says of one trait."""

    name: str
    value: float | None = None  # of the participant, or of the population's usual driver
    error: float | None = None  # one standard error
    written: Written | None = None  # None: the default stays
    doubt: str = ""  # why the data could not determine it


def of_participant(person: ObservedDriver, estimates: Mapping[str, Estimate]) -> list[Finding]:
    """A finding for each trait of one person.

    An effect that could as well be drift is written as a draw, so that no detector is credited with finding it.
    """
    findings = []
    for name, trait in TRAITS.items():
        if estimate := estimates.get(name):
            drawn = trait.is_effect and (estimate.error > MAX_ERROR or estimate.resolution < GOOD_RESOLUTION)
            written = trait.draw(estimate.score, estimate.error) if drawn else trait.value(estimate.score)
            doubt = "drift and chance are about as large" if estimate.error > MAX_ERROR else ""
            findings.append(_finding(trait, estimate, written, doubt))
        else:
            findings.append(Finding(name, doubt=_why_undetermined(trait, [person])))
    return findings


def of_population(people: Sequence[ObservedDriver], estimates: Sequence[Mapping[str, Estimate]]) -> list[Finding]:
    """A finding for each trait, with a draw for the population, by a random-effects mean of the people's estimates.

    Estimates spread more than the people do, by their errors. That part is taken out of the draw's spread.
    """
    findings = []
    for name, trait in TRAITS.items():
        by_person = defaultdict(list)
        for recorded, own in zip(people, estimates, strict=True):
            if name in own:
                by_person[recorded.person].append(own[name])
        if not (known := [_pooled(each) for each in by_person.values()]):
            findings.append(Finding(name, doubt=_why_undetermined(trait, people)))
            continue
        scores = np.array([each.score for each in known])
        noise = np.array([each.error**2 for each in known])
        excess = max(((scores - scores.mean()) ** 2).sum() - noise.mean() * (len(known) - 1), 0)
        variance = (excess + SPREAD_WEIGHT) / (len(known) - 1 + SPREAD_WEIGHT)
        weights = 1 / (variance + noise)
        mean = float(np.average(scores, weights=weights))
        usual = Estimate(
            score=mean,
            error=float(weights.sum() ** -0.5),
            resolution=float(np.mean([each.resolution for each in known])),
        )
        doubt = f"too few people: {len(known)}" if usual.error > MAX_ERROR * max(variance**0.5, 1) else ""
        findings.append(_finding(trait, usual, trait.draw(mean, float(variance**0.5)), doubt))
    return findings


def _pooled(estimates: Sequence[Estimate]) -> Estimate:
    """One for all recordings of a person. Their errors may be alike, so it is no surer than the surest of them."""
    weights = [each.error**-2 for each in estimates]
    surest = min(estimates, key=lambda each: each.error)
    return replace(surest, score=float(np.average([each.score for each in estimates], weights=weights)))


def _finding(trait: Trait, estimate: Estimate, written: Written, doubt: str) -> Finding:
    """The estimate in the trait's own unit. A graver doubt takes the place of the given one."""
    if estimate.resolution < GOOD_RESOLUTION:
        doubt = _WEAK_SIGNAL
    if min(abs(estimate.score - limit) for limit in trait.limits) < 1e-6:
        doubt = "at the limit of what the generator can do"
    return Finding(
        name=trait.name,
        value=trait.value(estimate.score),
        error=trait.width(estimate.score, estimate.error),
        written=written,
        doubt=doubt,
    )


def _why_undetermined(trait: Trait, people: Sequence[ObservedDriver]) -> str:
    group = next((each for each in GROUPS if trait.name in each.levels + each.effects), None)
    if group is None:
        return "nothing is measured for it"
    summaries = [summarise(person.windows, person.kss, person.world) for person in people]
    if all(np.isnan(each.level.get(name, np.nan)) for each in summaries for name in group.measures):
        return "no usable signal"
    if trait.is_effect and all(np.isnan(each.rise.get(name, np.nan)) for each in summaries for name in group.measures):
        return "too little time both alert and sleepy" if any(each.rated for each in people) else "no ratings"
    return _WEAK_SIGNAL
