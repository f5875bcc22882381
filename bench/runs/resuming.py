"""Taking over the finished drives of a run, if it was this very run."""

from collections.abc import Mapping

from ..scoring.outcome import Outcome
from .execution import Execution
from .isolation import Examined
from .journal import Journal
from .repeating import driven_again
from .unit_versions import commonest, restless_numbers, version_in, versions_of


def resumed(
    journal: Journal, execution: Execution, examined: Examined, identity: Mapping[str, object]
) -> dict[int, Outcome]:
    """The outcomes that need no driving, by their places among the plays."""
    if differences := journal.differences(identity):
        raise journal.refusal(differences[0])
    finished = journal.finished()
    for footprint in (journal.loaded(), *(footprint for _, footprint in finished.values())):
        if changed := footprint.changed_since():
            raise journal.refusal(f"detector: {changed[0]} has changed")
        if misfit := execution.ledger.enter(footprint):
            raise journal.refusal(f"detector: {misfit}")
    outcomes = {place: outcome for place, (outcome, _) in sorted(finished.items())}
    outcomes = _of_the_present_version(outcomes, journal, execution)
    profile = examined.profile
    may_have_changed_unseen = profile.opaque or execution.ledger.opaque
    if profile.repeats and may_have_changed_unseen and (differing := driven_again(execution, outcomes)):
        raise journal.refusal(f"detector: {next(iter(differing.values()))}")
    return outcomes


def _of_the_present_version(outcomes: dict[int, Outcome], journal: Journal, execution: Execution) -> dict[int, Outcome]:
    """The unit must now say what it said in finished drives. Those in which it said otherwise are driven again."""
    before = versions_of(outcomes)
    if not before:
        return outcomes
    now = [version_in(said) for said in execution.greetings()]
    restless = restless_numbers([*before.values(), *now], execution.greetings)
    before = {place: version.without(restless) for place, version in before.items()}
    now = [version.without(restless) for version in now]
    present = next((version for version in now if version in before.values()), commonest(before.values()))
    if present and (other := next((version for version in now if version != present), None)):
        raise journal.refusal(f"unit, which now says {other.difference(present)}")
    return {place: outcome for place, outcome in outcomes.items() if before[place] == present}
