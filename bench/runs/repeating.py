"""Where no hash can show that a subject has stayed the same, finished drives are driven again."""

from collections.abc import Mapping

import numpy as np

from ...pipeline.signals import Floats
from ..scoring.outcome import Outcome
from ..workers import Broken
from .execution import Execution


def driven_again(execution: Execution, outcomes: Mapping[int, Outcome | Broken]) -> dict[int, str]:
    """For those of two drives that now go otherwise, how. The keys are places among the plays.

    They are the first to have finished, which has met the least state, and the one with the most alarms.
    """
    finished = {index: each for index, each in outcomes.items() if isinstance(each, Outcome)}
    first_and_rest = list(finished)
    chosen = first_and_rest[:1] + sorted(first_and_rest[1:], key=lambda index: -len(finished[index].alarms))[:1]
    differing = {}
    for index, again, _ in execution.trials({index: execution.plays.sources[index] for index in chosen}):
        if isinstance(again, Broken):
            differing[index] = f"it breaks on a drive that it had finished: {again.cause}"
        elif not _same_answers(again, finished[index]):
            differing[index] = "it answers otherwise on a drive that it had finished"
    return differing


def _same_answers(one: Outcome, other: Outcome) -> bool:
    return _same(one.scores, other.scores) and _same(one.alarms, other.alarms) and _same(one.namings, other.namings)


def _same(one: Floats | None, other: Floats | None) -> bool:
    if one is None or other is None:
        return one is other
    return np.array_equal(one, other, equal_nan=True)
