"""Find the traits whose simulated drives measure like a real one.

Drivers with random traits show how each measure depends on each trait. Then twins of the real driver, who follow
the same KSS for the same time, are corrected round by round. How much they still differ from each other, through
drift and chance alone, is how far the fit can be trusted.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Literal, NamedTuple

import numpy as np

from ....pipeline.signals import CHANNELS, Floats
from ....scenarios import Driver, NamedWorld, Scenario, Sleepiness
from ....scenarios.world_files import CENTRAL
from ....synth import simulate
from ...workers import Progress, Workers
from .measures import GROUPS, Measurements, Summary, measure, summarise
from .traits import TRAITS

SEED = 1905  # of simulated drivers; they are of the training split, so no run draws them
TWINS = (4, 4, 4, 12)  # in each round
PROBES = 160  # the drivers with random traits
PROBE_SD = 1.5  # of their traits' scores
PROBE_S = 720  # their drive: half alert, and half sleepy
ALERT_PROBE_S = 240  # all that is needed of it without ratings
PRIOR_SD = 3.0  # holds a trait near the default only where the data say next to nothing
MIN_NOISE = 0.01  # no measure is trusted further than this, however alike the twins are
MIN_RESOLUTION = 0.25  # with less, a trait keeps its default
MIN_TWINS = 3  # that must have every measure of a block, to show its scatter

Aspect = Literal["level", "rise"]


@dataclass(frozen=True, eq=False)
class ObservedDriver:
    """What one recording shows of its driver."""

    name: str
    person: str  # equal for the recordings of one person
    scenario: Scenario  # with its track, vehicle, world, sensors, length and KSS
    channels: tuple[str, ...]
    windows: Measurements
    kss: Floats  # each second
    rated: bool  # if not, the KSS is assumed
    notices: tuple[str, ...]

    @property
    def world(self) -> NamedWorld:
        return self.scenario.world or CENTRAL


@dataclass(frozen=True)
class Estimate:
    """One trait of one driver, on the common scale of traits."""

    score: float
    error: float  # one standard error
    resolution: float  # the share of it that comes from the data, and not from the default


class TraitBlock(NamedTuple):
    """Traits that are fitted together, and the measures to whose levels or rises they are fitted."""

    aspect: Aspect
    measures: tuple[str, ...]
    traits: tuple[str, ...]


class Sensitivity(NamedTuple):
    """How one measure depends on each trait of its block."""

    slopes: Floats
    variance: float  # of what those slopes predict for a usual driver


class Step(NamedTuple):
    """A trait's score before and after one round's correction."""

    start: float
    end: float

    @property
    def size(self) -> float:
        return self.end - self.start

    def end_after(self, last: "Step | None") -> float:
        """If this step turns back, the last one overshot: the secant through both says where a step would be nil."""
        if last is None or self.size * last.size >= 0:
            return self.end
        return self.start + (last.start - self.start) * self.size / (self.size - last.size)


def fit(people: Sequence[ObservedDriver], workers: Workers, progress: Progress) -> list[dict[str, Estimate]]:
    """For each person, the traits of which the data say something."""
    channels = tuple(name for name in CHANNELS if any(name in each.channels for each in people))
    sensitivities = _sensitivities(people[0].scenario, channels, any(each.rated for each in people), workers)
    fits: list[dict[str, Estimate]] = [{} for _ in people]
    last_steps: list[dict[str, Step]] = [{} for _ in people]
    for done, count in enumerate(TWINS):
        progress(done + 1, len(TWINS) + 1)
        scores = [{name: estimate.score for name, estimate in each.items()} for each in fits]
        tasks = []
        for index, person in enumerate(people):
            scenario = _with_traits(person.scenario, scores[index])
            first_driver = index * sum(TWINS) + sum(TWINS[:done])  # so that no two twins are the same driver
            tasks += [(scenario, first_driver + twin, person.channels) for twin in range(count)]
        twins = workers.all(measure_simulated, tasks)
        for index, person in enumerate(people):
            found = _corrected(person, scores[index], twins[index * count : (index + 1) * count], sensitivities)
            steps = {name: Step(scores[index].get(name, 0.0), each.score) for name, each in found.items()}
            fits[index] = {
                name: replace(each, score=steps[name].end_after(last_steps[index].get(name)))
                for name, each in found.items()
            }
            last_steps[index] = steps
    return [{name: each for name, each in traits.items() if each.resolution >= MIN_RESOLUTION} for traits in fits]


def measure_simulated(task: tuple[Scenario, int, tuple[str, ...]]) -> Measurements:
    """The measures of one simulated drive. The task is its scenario, its driver and its channels."""
    scenario, driver, channels = task
    return measure(simulate(scenario, driver, SEED, "train", channels).signals)


def _with_traits(scenario: Scenario, scores: Mapping[str, float]) -> Scenario:
    values = {name: TRAITS[name].value(score) for name, score in scores.items()}
    return scenario.model_copy(update={"driver": Driver.model_validate({"body_signs": 1} | values)})


def _blocks() -> Iterator[TraitBlock]:
    for group in GROUPS:
        if group.levels:
            yield TraitBlock("level", group.measures, group.levels)
        if group.effects:
            yield TraitBlock("rise", group.measures, group.effects)


def _table(summaries: Sequence[Summary], aspect: Aspect, measures: Sequence[str]) -> Floats:
    """A row for each summary, with its level or rise of each measure. NaN where it has none."""
    return np.array([[getattr(each, aspect).get(name, np.nan) for name in measures] for each in summaries])


def _sensitivities(
    base: Scenario, channels: tuple[str, ...], rated: bool, workers: Workers
) -> dict[tuple[Aspect, str], Sensitivity]:
    """For each measure, its slope on each trait of its block, from drivers who are alert, then sleepy if rated."""
    half_s = PROBE_S // 2
    sleepiness = Sleepiness(kss=((half_s - 1, 3), (half_s, 8.5)))
    kss = np.repeat([3, 8.5], half_s)[: PROBE_S if rated else ALERT_PROBE_S]
    scenario = base.model_copy(update={"duration": len(kss), "sleepiness": sleepiness})
    rng = np.random.default_rng(SEED)
    names = [name for block in _blocks() for name in block.traits]
    drawn = {name: np.clip(rng.normal(0, PROBE_SD, PROBES), *TRAITS[name].limits) for name in names}
    probes = [_with_traits(scenario, {name: drawn[name][driver] for name in names}) for driver in range(PROBES)]
    measured = workers.all(measure_simulated, [(probe, driver, channels) for driver, probe in enumerate(probes)])
    summaries = [summarise(each, kss, base.world or CENTRAL) for each in measured]
    sensitivities = {}
    for aspect, measures, traits in _blocks():
        design = np.column_stack([*(drawn[name] for name in traits), np.ones(PROBES)])
        for name, values in zip(measures, _table(summaries, aspect, measures).T, strict=True):
            known = np.isfinite(values)
            if known.sum() > PROBES / 4:
                sensitivities[aspect, name] = _regression(design[known], values[known])
    return sensitivities


def _regression(design: Floats, values: Floats) -> Sensitivity:
    """The least-squares slopes of the values on the design's columns. The last column is the intercept's."""
    coefficients, squared_residuals, _, _ = np.linalg.lstsq(design, values)
    variance_factor = np.linalg.inv(design.T @ design).diagonal()[:-1].sum()
    variance = variance_factor * squared_residuals.sum() / len(values)
    return Sensitivity(slopes=np.asarray(coefficients[:-1], np.float64), variance=float(variance))


def _corrected(
    person: ObservedDriver,
    scores: Mapping[str, float],
    twins: Sequence[Measurements],
    sensitivities: Mapping[tuple[Aspect, str], Sensitivity],
) -> dict[str, Estimate]:
    """Better estimates of the person's traits, from how the person differs from twins with these scores."""
    real = summarise(person.windows, person.kss, person.world)
    synthetic = [summarise(_with_gaps_of(person.windows, twin), person.kss, person.world) for twin in twins]
    estimates: dict[str, Estimate] = {}
    for aspect, measures, traits in _blocks():
        known = np.isfinite(_table([real], aspect, measures)[0])
        usable = [name for name in compress(measures, known) if (aspect, name) in sensitivities]
        if not usable:
            continue
        residuals = _table([real], aspect, usable) - _table(synthetic, aspect, usable)
        residuals = residuals[np.isfinite(residuals).all(axis=1)]
        if len(residuals) >= MIN_TWINS:
            estimates |= _gauss_newton_step(traits, scores, residuals, [sensitivities[aspect, name] for name in usable])
    return estimates


def _with_gaps_of(real: Measurements, twin: Measurements) -> Measurements:
    """The twin's measures that the person has too, without the windows that the person lost."""
    return {name: np.where(np.isnan(real[name]), np.nan, twin[name]) for name in twin if name in real}


def _gauss_newton_step(
    traits: Sequence[str], scores: Mapping[str, float], residuals: Floats, sensitivities: Sequence[Sensitivity]
) -> dict[str, Estimate]:
    """New estimates of the traits. `residuals` has a row for each twin: how far each real measure is above its own."""
    jacobian = np.array([each.slopes for each in sensitivities])
    scatter = np.atleast_2d(np.cov(residuals.T)) * (1 + 1 / len(residuals))
    model_noise = np.diag([PRIOR_SD**2 * each.variance + MIN_NOISE**2 for each in sensitivities])
    noise = (scatter + np.diag(np.diag(scatter))) / 2 + model_noise  # so few twins overstate covariances
    gain = np.linalg.solve(jacobian @ jacobian.T + noise / PRIOR_SD**2, jacobian).T
    before = np.array([scores.get(name, 0.0) for name in traits])
    lowest, highest = np.array([TRAITS[name].limits for name in traits]).T
    after = np.clip(gain @ (residuals.mean(axis=0) + jacobian @ before), lowest, highest)
    resolution = gain @ jacobian
    # The error has three parts: the twins' scatter, what the data leave to the default, and how far this step moved.
    unresolved = ((np.eye(len(traits)) - resolution) ** 2).sum(axis=1)
    unconverged = ((after - before) / 2) ** 2
    errors = np.sqrt(np.diag(gain @ scatter @ gain.T) + unresolved + unconverged)
    return {
        name: Estimate(score=float(after[k]), error=float(errors[k]), resolution=float(resolution[k, k]))
        for k, name in enumerate(traits)
    }
