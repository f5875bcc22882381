"""Time in which a detector could not decide. Its silence there proves nothing, so that is no alert time."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...pipeline.signals import Flags, Floats
from ...scenarios import Scoring
from .outcome import Outcome
from .spans import joined, seconds_in, spans_of
from .truth import GroundTruth

LONGEST_WAIT_S = 60  # a detector that is at work may well be silent for this long


def speaks_only_to_warn(outcomes: Sequence[Outcome]) -> bool:
    """Whether the detector has no word for "all is well" but None.

    One that warns at every step from the same second of each drive on may just as well have been learning until then.
    """
    decided = [each for each in outcomes if each.first_decision_s is not None]
    if not decided or any(each.said_all_is_well for each in decided):
        return False
    return len({each.first_decision_s for each in decided}) > 1 or not any(each.repeated_an_alarm for each in decided)


def idle_seconds(outcome: Outcome, count: int, rules: Scoring, silence_is_a_decision: bool) -> Flags:
    """For each second after warm-up, whether the detector was waiting, with its alarm off."""
    return while_quiet(waiting_seconds(outcome, count, rules, silence_is_a_decision), outcome.alarms)


def waiting_seconds(outcome: Outcome, count: int, rules: Scoring, silence_is_a_decision: bool) -> Flags:
    """For each second after warm-up, whether the detector had yet to decide or had no signal."""
    ready_s = outcome.first_block_s if silence_is_a_decision else outcome.first_decision_s
    time_s = np.arange(count)
    waiting = (time_s < (count if ready_s is None else ready_s)) | seconds_in(outcome.no_signal, count)
    spans = spans_of(waiting & (time_s >= rules.warm_up))
    is_long = spans[:, 1] - spans[:, 0] > LONGEST_WAIT_S
    if ready_s is None or ready_s >= count:
        is_long[:] = True
    return seconds_in(spans[is_long], count)


def while_quiet(waiting: Flags, alarms: Floats) -> Flags:
    """The seconds of waiting that no alarm touches. A false alarm counts, whatever the signal was."""
    widened = np.column_stack([np.floor(alarms[:, 0]), np.ceil(alarms[:, 1])])
    idle: Flags = waiting & ~seconds_in(joined(widened), len(waiting))
    return idle


def idle_for_states(outcome: Outcome, rules: Scoring, silence_is_a_decision: bool) -> Flags:
    """As `idle_seconds`. A detector that names a state is ready for that, even if it has yet to learn the driver."""
    if outcome.namings is not None:
        named_s = float(outcome.namings[0, 0])
        decided_s = named_s if outcome.first_decision_s is None else outcome.first_decision_s
        outcome = replace(outcome, first_decision_s=min(decided_s, named_s))
    return idle_seconds(outcome, int(outcome.duration_s), rules, silence_is_a_decision)


def without(truth: GroundTruth, idle: Flags) -> GroundTruth:
    """The truth with less alert time. Episodes stay: a detector that cannot decide still misses them."""
    if not idle.any():
        return truth
    alert = truth.alert & ~idle
    return replace(truth, alert=alert, alert_spans=spans_of(alert))
