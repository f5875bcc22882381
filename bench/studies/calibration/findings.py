"""From estimates to what is written for each trait, and how well it is known."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from .fitting import Estimate, Observed
from .measures import GROUPS, summarise
from .traits import TRAITS, Trait

LOOSEST = 0.75  # of the default population's SD: a larger error leaves a trait undetermined
SURE_REACH = 0.7  # with less, an estimate leans on the default, however many people there are
SPREAD_WEIGHT = 2  # the default spread counts as this many people, so that a few do not make a narrow population
_FAINT = "the signals say too little of it"

Written = float | dict[str, list[float]]


@dataclass(frozen=True)
class Finding:
    name: str
    value: float | None = None  # of the participant, or of the population's usual driver
    error: float | None = None  # one standard error
    written: Written | None = None  # None: the default stays
    doubt: str = ""  # why the data could not determine it


def of_participant(person: Observed, estimates: Mapping[str, Estimate]) -> list[Finding]:
    """An effect that could as well be drift stays a draw, so that no detector is credited with finding it."""
    findings = []
    for name, trait in TRAITS.items():
        if estimate := estimates.get(name):
            drawn = trait.is_effect and (estimate.error > LOOSEST or estimate.reach < SURE_REACH)
            written = trait.draw(estimate.score, estimate.error) if drawn else trait.value(estimate.score)
            findings.append(_found(trait, estimate, written))
        else:
            findings.append(Finding(name, doubt=_why_not(trait, [person])))
    return findings


def of_population(people: Sequence[Observed], estimates: Sequence[Mapping[str, Estimate]]) -> list[Finding]:
    """People's estimates spread more than the people do, by the errors, which are therefore taken out."""
    findings = []
    for name, trait in TRAITS.items():
        if not (known := [each[name] for each in estimates if name in each]):
            findings.append(Finding(name, doubt=_why_not(trait, people)))
            continue
        scores, noise = np.array([each.score for each in known]), np.array([each.error**2 for each in known])
        excess = max(((scores - scores.mean()) ** 2).sum() - noise.mean() * (len(known) - 1), 0)
        variance = (excess + SPREAD_WEIGHT) / (len(known) - 1 + SPREAD_WEIGHT)
        weights = 1 / (variance + noise)
        mean = float(np.average(scores, weights=weights))
        usual = Estimate(mean, float(weights.sum() ** -0.5), float(np.mean([each.reach for each in known])))
        doubt = f"too few people: {len(known)}" if usual.error > LOOSEST * max(variance**0.5, 1) else ""
        findings.append(_found(trait, usual, trait.draw(mean, float(variance**0.5)), doubt))
    return findings


def _found(trait: Trait, estimate: Estimate, written: Written, doubt: str | None = None) -> Finding:
    if doubt is None:
        doubt = "drift and chance are about as large" if estimate.error > LOOSEST else ""
    if estimate.reach < SURE_REACH:
        doubt = _FAINT
    if min(abs(estimate.score - limit) for limit in trait.limits) < 1e-6:
        doubt = "at the limit of what the generator can do"
    return Finding(trait.name, trait.value(estimate.score), trait.width(estimate.score, estimate.error), written, doubt)


def _why_not(trait: Trait, people: Sequence[Observed]) -> str:
    group = next((each for each in GROUPS if trait.name in each.levels + each.effects), None)
    if group is None:
        return "nothing is measured for it"
    summaries = [summarise(person.windows, person.kss) for person in people]
    if all(np.isnan(each.level.get(name, np.nan)) for each in summaries for name in group.measures):
        return "no usable signal"
    if trait.is_effect and all(np.isnan(each.rise.get(name, np.nan)) for each in summaries for name in group.measures):
        return "too little time both alert and sleepy" if any(each.rated for each in people) else "no ratings"
    return _FAINT
