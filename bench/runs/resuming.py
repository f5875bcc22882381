"""Taking over the finished drives of a run, if it was this very run."""

from collections.abc import Mapping

import numpy as np

from ..scoring.outcome import Outcome
from .execution import Execution
from .isolation import Examined
from .journal import Journal

DRIVEN_AGAIN = 2  # finished drives, where the subject may have changed unseen


def open_journal(
    journal: Journal, execution: Execution, examined: Examined, identity: Mapping[str, object], resume: bool
) -> dict[int, Outcome]:
    """The outcomes that need no driving, by their places in the plan. There are none unless the run resumes."""
    if not resume or journal.is_empty():
        journal.start(identity, examined.footprint)
        return {}
    if differences := journal.differences(identity):
        raise journal.refusal(differences[0])
    finished = journal.finished()
    for footprint in (journal.loaded(), *(footprint for _, footprint in finished.values())):
        if changed := footprint.changed_since():
            raise journal.refusal(f"detector: {changed[0]} has changed")
        if misfit := execution.ledger.enter(footprint):
            raise journal.refusal(f"detector: {misfit}")
    outcomes = {index: outcome for index, (outcome, _) in sorted(finished.items())}
    profile = examined.profile
    if profile.repeats and (profile.opaque or execution.ledger.opaque):
        _drive_again(journal, execution, outcomes)
    return outcomes


def _drive_again(journal: Journal, execution: Execution, outcomes: Mapping[int, Outcome]) -> None:
    """Those with the most alarms, as they show the most of a detector that gives no score."""
    chosen = sorted(outcomes, key=lambda index: -len(outcomes[index].alarms))[:DRIVEN_AGAIN]
    for index, again, _ in execution.trials({index: execution.plan.sources[index] for index in chosen}):
        if not isinstance(again, Outcome):
            raise journal.refusal(f"detector, which now breaks on a drive that it had finished: {again.cause}")
        if not _same_answers(again, outcomes[index]):
            raise journal.refusal("detector, which now answers otherwise on a drive that it had finished")


def _same_answers(one: Outcome, other: Outcome) -> bool:
    if one.scores is None or other.scores is None:
        same_scores = one.scores is other.scores
    else:
        same_scores = np.array_equal(one.scores, other.scores, equal_nan=True)
    return same_scores and np.array_equal(one.alarms, other.alarms)
