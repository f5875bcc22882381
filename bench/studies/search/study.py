"""The search: Optuna's tree-structured Parzen estimator proposes drives and each is scored like any other."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ....pipeline import Detector
from ....scenarios import InputError, Scenario, Scoring, load_scenario
from ....scenarios.files import check
from ....scenarios.loading import overridden
from ....scenarios.world_files import WorldChoice
from ...drives.targets import Generated
from ...runs.execution import Execution
from ...runs.spec import RunSpec
from ...scoring.outcome import Outcome
from ...scoring.tally import tally
from ...workers import BenchError, Broken, Progress
from .space import Space

Goal = Literal["latency", "false-alarms"]

BATCH = 4  # drives proposed at a time; fixed, so that the result does not depend on the number of workers
RANDOM_DRIVES = 12
MOST_DRIVES = 5000


@dataclass(frozen=True, eq=False)
class Attempt:
    quantiles: dict[str, float]  # where each value lies in its range, from 0 to 1
    values: dict[str, float]
    harm: float  # what the search makes as large as it can; NaN where the drive asks nothing of the detector
    failure: str  # in words; empty if the detector did well
    broke: bool = False


@dataclass(frozen=True, eq=False)
class Search:
    space: Space
    goal: Goal
    seed: int
    scoring: Scoring
    attempts: list[Attempt]


def search(
    scenario: str | Path | Scenario,
    detector: str | Callable[..., Detector],
    goal: Goal = "latency",
    *,
    drives: int = 120,
    seed: int = 0,
    all_traits: bool = False,
    sampler: Literal["tpe", "random"] = "tpe",
    stop_at_first: bool = False,
    overrides: Sequence[str] = (),
    world: WorldChoice | None = None,
    scoring: Sequence[str] = (),
    params: Mapping[str, Any] | None = None,
    timeout_s: float | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Search:
    """Search a scenario for the drives on which a detector does worst.

    Driver 0 of `seed` takes every drive, changed by whichever traits are searched.

    The optimiser follows a slope, such as warnings that come later near a blind spot. One with sheer edges is found no
    sooner than by chance.
    """
    import optuna

    if not 1 <= drives <= MOST_DRIVES or goal not in ("latency", "false-alarms"):
        raise InputError(
            f"got {drives} drives, and goal {goal!r}; allowed: 1 to {MOST_DRIVES}, and latency or false-alarms"
        )
    whole = overridden(scenario, overrides) if isinstance(scenario, Scenario) else load_scenario(scenario, overrides)
    space = Space.of(whole.in_world(world), all_traits)
    spec = RunSpec(
        targets=whole,
        drivers=1,
        seed=seed,
        detector=detector,
        params=params or {},
        timeout_s=timeout_s,
        scoring=scoring,
    )
    execution = Execution(spec, jobs)
    rules = execution.rules
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    startup = RANDOM_DRIVES if sampler == "tpe" else drives
    study = optuna.create_study(
        direction="maximize",
        sampler=optuna.samplers.TPESampler(n_startup_trials=startup, seed=seed % 2**32, constant_liar=True),
    )
    ranges = {key: optuna.distributions.FloatDistribution(0, 1) for key in space.draws}
    attempts: list[Attempt] = []
    with execution:
        if isinstance(broken := execution.examine(), Broken):
            raise broken.as_error()
        while len(attempts) < drives and not (stop_at_first and any(each.failure for each in attempts)):
            asked = [study.ask(dict(ranges)) for _ in range(min(BATCH, drives - len(attempts)))]
            points = [space.values(each.params) for each in asked]
            sources = [Generated(check(Scenario, space.written(point), "search"), 0, seed, "test") for point in points]
            outcomes = {index: outcome for index, outcome, _ in execution.trials(dict(enumerate(sources)))}
            for index, each in enumerate(asked):
                outcome = outcomes[index]
                harm, failure = (
                    (np.nan, f"broke: {outcome.cause}") if isinstance(outcome, Broken) else _judge(outcome, goal, rules)
                )
                attempts.append(Attempt(each.params, points[index], harm, failure, isinstance(outcome, Broken)))
                study.tell(each, -np.inf if np.isnan(harm) else harm)
            if progress:
                progress(len(attempts), drives)
    if all(each.broke for each in attempts):
        raise BenchError(f"every drive {attempts[0].failure}")
    if all(np.isnan(each.harm) for each in attempts):
        lacking = "an episode that counts" if goal == "latency" else "alert time"
        raise InputError(
            f"{space.scenario.name}: no drive had {lacking}, so there is nothing to search for with --goal {goal}"
        )
    return Search(space, goal, seed, rules, attempts)


def _judge(outcome: Outcome, goal: Goal, rules: Scoring) -> tuple[float, str]:
    """How badly the detector did by this goal, and its failure in words, if it failed."""
    found = tally(outcome.truth(rules), outcome.alarms, rules)
    if goal == "false-alarms":
        # The share of time in alarm tells apart drives with the same count.
        harm = (found.false_alarms * 3600 + found.alert_alarm_s) / found.alert_s if found.alert_s else np.nan
        return harm, f"false alarms: {found.false_alarms}" if found.false_alarms else ""
    if not found.episodes:
        return np.nan, ""
    # A miss is later than any warning in this drive could be.
    worst_s = max(outcome.duration_s if each.latency_s is None else each.latency_s for each in found.episodes)
    failure = "missed" if worst_s == outcome.duration_s else f"warned {worst_s:.0f} s after onset"
    return worst_s, "" if all(each.in_time for each in found.episodes) else failure
