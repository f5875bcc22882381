"""Taking over the finished drives of a run, if it was this very run."""

from collections.abc import Mapping

from ..scoring.outcome import Outcome
from .execution import Execution
from .isolation import Examined
from .journal import Journal
from .repeating import driven_again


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
    may_have_changed_unseen = profile.opaque or execution.ledger.opaque
    if profile.repeats and may_have_changed_unseen and (differing := driven_again(execution, outcomes)):
        raise journal.refusal(f"detector: {next(iter(differing.values()))}")
    return outcomes
