"""Find the traits whose simulated drives measure like a real one.

Drivers with random traits show how each measure depends on each trait. Then twins of the real driver, who follow
the same KSS for the same time, are corrected round by round. How much they still differ from each other, through
drift and chance alone, is how far the fit can be trusted.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ....pipeline.signals import CHANNELS, Floats
from ....scenarios import Driver, Scenario, Sleepiness
from ....synth import simulate
from ...workers import Progress, Workers
from .measures import GROUPS, Summary, Windows, measure, summarise
from .traits import TRAITS

SEED = 1905  # of simulated drivers; they are of the training split, so no run draws them
TWINS = (4, 4, 4, 12)  # in each round
PROBES, PROBE_SD = 160, 1.5
PROBE_S, ALERT_PROBE_S = 720, 240
PRIOR_SD = 3.0  # holds a trait near the default only where the data say next to nothing
MISFIT = 0.01  # no measure is trusted further than this, however alike the twins are
LEAST_REACH = 0.25

Aspect = Literal["level", "rise"]


@dataclass(frozen=True, eq=False)
class Observed:
    name: str
    scenario: Scenario  # with its track, sensors, length and KSS
    channels: tuple[str, ...]
    windows: Windows
    kss: Floats
    rated: bool
    notices: tuple[str, ...]


@dataclass(frozen=True)
class Estimate:
    """On the common scale of traits."""

    score: float
    error: float
    reach: float  # the share of it that comes from the data, and not from the default


class Sensitivity(NamedTuple):
    """Of one measure to each trait of its block."""

    slopes: Floats
    variance: float  # of what those slopes predict for a usual driver


def fit(people: Sequence[Observed], workers: Workers, progress: Progress) -> list[dict[str, Estimate]]:
    """For each person, the traits of which the data say something."""
    channels = tuple(name for name in CHANNELS if any(name in each.channels for each in people))
    slopes = _sensitivities(people[0].scenario, channels, any(each.rated for each in people), workers)
    scores: list[dict[str, float]] = [{} for _ in people]
    for done, count in enumerate(TWINS):
        progress(done + 1, len(TWINS) + 1)
        tasks = [
            (_with_traits(person.scenario, own), at * sum(TWINS) + sum(TWINS[:done]) + twin, person.channels)
            for at, (person, own) in enumerate(zip(people, scores, strict=True))
            for twin in range(count)
        ]
        twins = workers.all(measure_simulated, tasks)
        fits = [
            dict(_corrected(person, own, twins[at * count : (at + 1) * count], slopes))
            for at, (person, own) in enumerate(zip(people, scores, strict=True))
        ]
        scores = [{name: estimate.score for name, estimate in each.items()} for each in fits]
    return [{name: estimate for name, estimate in each.items() if estimate.reach >= LEAST_REACH} for each in fits]


def measure_simulated(task: tuple[Scenario, int, tuple[str, ...]]) -> Windows:
    scenario, driver, channels = task
    return measure(simulate(scenario, driver, SEED, "train", channels).signals)


def _with_traits(scenario: Scenario, scores: Mapping[str, float]) -> Scenario:
    values = {name: TRAITS[name].value(score) for name, score in scores.items()}
    return scenario.model_copy(update={"driver": Driver.model_validate({"body_signs": 1} | values)})


def _blocks() -> Iterator[tuple[Aspect, tuple[str, ...], tuple[str, ...]]]:
    for group in GROUPS:
        if group.levels:
            yield "level", group.measures, group.levels
        if group.effects:
            yield "rise", group.measures, group.effects


def _table(summaries: Sequence[Summary], aspect: Aspect, measures: Sequence[str]) -> Floats:
    return np.array([[getattr(each, aspect).get(name, np.nan) for name in measures] for each in summaries])


def _sensitivities(
    base: Scenario, channels: tuple[str, ...], rated: bool, workers: Workers
) -> dict[tuple[Aspect, str], Sensitivity]:
    """For each measure, its slope on each trait of its group, from drivers who are alert, then sleepy if rated."""
    half_s, rng = PROBE_S // 2, np.random.default_rng(SEED)
    sleepiness = Sleepiness(kss=((half_s - 1, 3), (half_s, 8.5)))
    kss = np.repeat([3, 8.5], half_s)[: PROBE_S if rated else ALERT_PROBE_S]
    scenario = base.model_copy(update={"duration": len(kss), "sleepiness": sleepiness})
    names = [name for _, _, traits in _blocks() for name in traits]
    drawn = {name: np.clip(rng.normal(0, PROBE_SD, PROBES), *TRAITS[name].limits) for name in names}
    probes = [_with_traits(scenario, {name: drawn[name][at] for name in names}) for at in range(PROBES)]
    measured = workers.all(measure_simulated, [(probe, at, channels) for at, probe in enumerate(probes)])
    summaries = [summarise(each, kss) for each in measured]
    slopes = {}
    for aspect, measures, traits in _blocks():
        design = np.column_stack([*(drawn[name] for name in traits), np.ones(PROBES)])
        for name, values in zip(measures, _table(summaries, aspect, measures).T, strict=True):
            if (known := np.isfinite(values)).sum() > PROBES / 4:
                fitted, squares = np.linalg.lstsq(design[known], values[known])[:2]
                looseness = np.linalg.inv(design[known].T @ design[known]).diagonal()[:-1].sum()
                slopes[aspect, name] = Sensitivity(fitted[:-1], float(looseness * squares.sum() / known.sum()))
    return slopes


def _corrected(
    person: Observed,
    scores: Mapping[str, float],
    twins: Sequence[Windows],
    slopes: Mapping[tuple[Aspect, str], Sensitivity],
) -> Iterator[tuple[str, Estimate]]:
    real = summarise(person.windows, person.kss)
    alike = [  # a twin loses the windows that the person lost
        summarise({name: np.where(np.isnan(person.windows[name]), np.nan, twin[name]) for name in shared}, person.kss)
        for twin in twins
        if (shared := set(twin) & set(person.windows))
    ]
    for aspect, measures, traits in _blocks():
        usable = np.isfinite(_table([real], aspect, measures)[0]) & [(aspect, name) in slopes for name in measures]
        names = [name for name, use in zip(measures, usable, strict=True) if use]
        misses = (_table([real], aspect, names) - _table(alike, aspect, names)) if names and alike else np.empty((0, 0))
        if len(misses := misses[np.isfinite(misses).all(axis=1)]) < 3:
            continue
        yield from _step(traits, scores, misses, [slopes[aspect, name] for name in names])


def _step(
    traits: Sequence[str], scores: Mapping[str, float], misses: Floats, sensitivities: Sequence[Sensitivity]
) -> Iterator[tuple[str, Estimate]]:
    """Gauss-Newton. `misses` has a row for each twin: how far each real measure is above the twin's."""
    slope = np.array([each.slopes for each in sensitivities])
    scatter = np.atleast_2d(np.cov(misses.T)) * (1 + 1 / len(misses))
    unsure = np.diag([PRIOR_SD**2 * each.variance + MISFIT**2 for each in sensitivities])
    noise = (scatter + np.diag(np.diag(scatter))) / 2 + unsure  # so few twins overstate covariances
    gain = np.linalg.solve(slope @ slope.T + noise / PRIOR_SD**2, slope).T
    before = np.array([scores.get(name, 0.0) for name in traits])
    limits = np.array([TRAITS[name].limits for name in traits]).T
    after, reaches = np.clip(gain @ (misses.mean(axis=0) + slope @ before), *limits), gain @ slope
    unseen, unsettled = ((np.eye(len(traits)) - reaches) ** 2).sum(axis=1), ((after - before) / 2) ** 2
    errors = np.sqrt(np.diag(gain @ scatter @ gain.T) + unseen + unsettled)
    for at, name in enumerate(traits):
        yield name, Estimate(float(after[at]), float(errors[at]), float(reaches[at, at]))
