"""One drive's named states against its true eye closures, as counts that add up over drives."""

from dataclasses import dataclass, replace
from itertools import zip_longest

import numpy as np
from numpy.typing import NDArray

from ...pipeline.detector import STATES, State, depth_of
from ...pipeline.signals import Flags, Floats
from ...scenarios import Scoring
from .outcome import Outcome
from .spans import in_pieces, joined, overlap, spans_of
from .truth import UNSCORED

FALSE_EVENT_SPAN_S = 10.0  # a false state that stays on counts again after each
_DIGITS = 6  # of a second, so that a time on a limit is not put past it by a rounding error


@dataclass(frozen=True, slots=True)
class ClosureResult:
    """How a closure that qualifies for a state was answered. A miss has no latency."""

    start_s: float
    end_s: float
    latency_s: float | None


@dataclass(frozen=True, slots=True)
class StateTally:
    closures: int
    results: tuple[ClosureResult, ...] = ()  # of each, unless the detector names no state in the whole run
    false_events: tuple[tuple[float, float], ...] = ()  # their starts and ends

    @property
    def latencies_s(self) -> list[float]:
        """Of the closures that were detected."""
        return [each.latency_s for each in self.results if each.latency_s is not None]


@dataclass(frozen=True, slots=True)
class ClosureTally:
    states: dict[State, StateTally]
    scored_s: int  # the time over which false events are a rate
    idle_s: int  # left out of that, because the detector could not decide in it
    alarmed: int  # microsleeps with the alarm on
    alarmed_by_chance: float  # as many as would have, had they come at any other time of the drive

    @property
    def is_itemised(self) -> bool:
        return any(each.results for each in self.states.values())

    def misses(self) -> list[tuple[State, ClosureResult]]:
        return [(state, x) for state, each in self.states.items() for x in each.results if x.latency_s is None]

    def late(self, rules: Scoring) -> list[tuple[State, ClosureResult]]:
        """Those that were detected beyond the tolerance, the latest first."""
        found = [(state, x) for state, each in self.states.items() for x in each.results]
        late = [(state, x) for state, x in found if (x.latency_s or 0) > rules.closure_tolerance]
        return sorted(late, key=lambda pair: -(pair[1].latency_s or 0))

    def false_events(self) -> list[tuple[State, float, float]]:
        return [(state, *span) for state, each in self.states.items() for span in each.false_events]

    def failure_times_s(self, rules: Scoring) -> list[list[tuple[State, float]]]:
        """When each missed closure qualified, when each false event began, and when each late closure qualified.

        In each list the states take turns, so that its first few show them all.
        """
        kinds = [
            [(state, each.start_s + rules.closure_s(state)) for state, each in self.misses()],
            [(state, start_s) for state, start_s, _ in self.false_events()],
            [(state, each.start_s + rules.closure_s(state)) for state, each in self.late(rules)],
        ]
        return [_in_turn(kind) for kind in kinds]

    def only_counts(self) -> "ClosureTally":
        """For a detector that names no state. It misses every closure, so a list of them would say nothing."""
        return replace(self, states={state: StateTally(each.closures) for state, each in self.states.items()})


def _in_turn(moments: list[tuple[State, float]]) -> list[tuple[State, float]]:
    by_state = [[each for each in moments if each[0] == state] for state in STATES]
    return [each for turn in zip_longest(*by_state) for each in turn if each]


def namings_of(time_s: Floats, depth: NDArray[np.int8], end_s: float) -> Floats:
    """A row of start, end and depth for each run of one state, in a drive that ends at `end_s`."""
    changes = np.flatnonzero(np.diff(depth, prepend=0))
    edges_s = np.minimum(np.append(time_s[changes], end_s), end_s).round(_DIGITS)
    rows: Floats = np.column_stack([edges_s[:-1], edges_s[1:], depth[changes]])
    return rows[(rows[:, 2] > 0) & (rows[:, 0] < rows[:, 1])]


def closure_tally(outcome: Outcome, rules: Scoring, idle: Flags | None = None) -> ClosureTally | None:
    """None where the closures are unknown. `idle` marks the seconds in which the detector could not decide."""
    if (closures := outcome.closures_s) is None:
        return None
    namings = np.empty((0, 3)) if outcome.namings is None else outcome.namings
    scored = scored_seconds(outcome, rules)
    scored_spans = spans_of(scored)
    states, detections = {}, np.empty((0, 2))
    for state in reversed(STATES):  # a deeper state that is right also detects the lighter ones
        right, false = _right_and_false(closures, namings, state, rules)
        detections = joined(np.concatenate([detections, right]))
        counted = _counted(closures, state, scored, rules)
        false_events = in_pieces(overlap(false, scored_spans), FALSE_EVENT_SPAN_S)
        states[state] = StateTally(
            closures=len(counted),
            results=tuple(
                _closure_result(start_s, end_s, state, detections, rules) for start_s, end_s in counted.tolist()
            ),
            false_events=tuple((start_s, end_s) for start_s, end_s in false_events.tolist()),
        )
    microsleeps = _counted(closures, "microsleep", scored, rules)
    alarmed, by_chance = _alarmed(microsleeps, outcome.alarms, scored_spans, rules)
    idle_s = 0 if idle is None else int(np.count_nonzero(scored & idle))
    return ClosureTally(
        states={state: states[state] for state in STATES},
        scored_s=int(np.count_nonzero(scored)) - idle_s,
        idle_s=idle_s,
        alarmed=alarmed,
        alarmed_by_chance=by_chance,
    )


def scored_seconds(outcome: Outcome, rules: Scoring) -> Flags:
    """For each whole second, whether states count in it. A speed that is unknown or lost is not slow."""
    count = int(outcome.duration_s)
    scored: Flags = np.arange(count) >= rules.warm_up
    if outcome.levels is not None:
        scored[np.flatnonzero(outcome.levels[:count] == UNSCORED)] = False
    if outcome.speeds_kmh is not None:
        scored[np.flatnonzero(outcome.speeds_kmh[:count].round(3) < rules.closure_speed_kmh)] = False
    return scored


def _lasting(closures: Floats, least_s: float) -> Floats:
    return closures[(closures[:, 1] - closures[:, 0] - least_s).round(_DIGITS) >= 0]


def _counted(closures: Floats, state: State, scored: Flags, rules: Scoring) -> Floats:
    """Those that qualify for the state in a scored second, and not in the drive's very last moment."""
    long_enough = _lasting(closures, rules.closure_s(state))
    qualifies_s = long_enough[:, 0] + rules.closure_s(state)
    has_time = qualifies_s + rules.closure_tolerance < len(scored)
    return long_enough[has_time][scored[qualifies_s[has_time].astype(np.int64)]]


def _right_and_false(closures: Floats, namings: Floats, state: State, rules: Scoring) -> tuple[Floats, Floats]:
    """The spans in which this state is rightly named, and those in which it is false. A step down may be neither."""
    earliest_s = rules.closure_s(state) - rules.closure_tolerance
    shut_s, opened_s = _lasting(closures, earliest_s).T
    allowed = np.column_stack([shut_s + earliest_s, opened_s + rules.state_hold]).round(_DIGITS)
    is_own = namings[:, 2] == depth_of(state)
    starts_s, ends_s = namings[is_own, :2].T
    steps_down = _steps_down(namings)[is_own]

    # Only a closure's first naming can be right, or a state that flickers blindly would detect them all.
    fresh = np.flatnonzero(~steps_down)
    firsts = np.searchsorted(starts_s[fresh], shut_s.round(_DIGITS))
    first_s = np.append(starts_s[fresh], np.inf)[firsts]
    is_right = np.zeros(len(starts_s), dtype=np.bool_)
    is_right[fresh[firsts[(first_s >= allowed[:, 0]) & (first_s <= allowed[:, 1])]]] = True

    until_s = np.where(is_right | steps_down, np.minimum(_end_of_span(starts_s, joined(allowed)), ends_s), starts_s)
    return np.column_stack([starts_s, until_s])[is_right], np.column_stack([until_s, ends_s])[until_s < ends_s]


def _steps_down(namings: Floats) -> Flags:
    """For each naming, whether it follows a deeper one without a break."""
    found = np.zeros(len(namings), dtype=np.bool_)
    found[1:] = (namings[1:, 0] == namings[:-1, 1]) & (namings[1:, 2] < namings[:-1, 2])
    return found


def _end_of_span(time_s: Floats, spans: Floats) -> Floats:
    """For each time, the end of the span that holds it, or else the time itself."""
    ends_s = np.append(-np.inf, spans[:, 1])[np.searchsorted(spans[:, 0], time_s, side="right")]
    found: Floats = np.maximum(ends_s, time_s)
    return found


def _closure_result(start_s: float, end_s: float, state: State, detections: Floats, rules: Scoring) -> ClosureResult:
    """`detections` are the spans in which this state or a deeper one is rightly named."""
    qualifies_s = start_s + rules.closure_s(state)
    earliest_s = round(qualifies_s - rules.closure_tolerance, _DIGITS)
    first = np.searchsorted(detections[:, 1], earliest_s, side="right")
    if first == len(detections) or detections[first, 0] > round(end_s + rules.closure_tolerance, _DIGITS):
        return ClosureResult(start_s, end_s, None)
    named_s = float(detections[first, 0])
    is_held_over = named_s < earliest_s  # from the closure before
    return ClosureResult(start_s, end_s, 0.0 if is_held_over else round(named_s - qualifies_s, _DIGITS))


def _alarmed(microsleeps: Floats, alarms: Floats, scored_spans: Floats, rules: Scoring) -> tuple[int, float]:
    """How many have the alarm on while the eyes are shut or within the hold after, and how many would by chance.

    Chance puts a microsleep of their mean length at any scored time of the drive.
    """
    if not len(microsleeps):
        return 0, 0.0
    starts_s, ends_s = microsleeps[:, 0], microsleeps[:, 1] + rules.state_hold
    next_alarm_s = np.append(alarms[:, 0], np.inf)[np.searchsorted(alarms[:, 1], starts_s, side="right")]
    lucky_starts = joined(alarms - [np.mean(ends_s - starts_s), 0])
    chance = np.diff(overlap(lucky_starts, scored_spans)).sum() / np.diff(scored_spans).sum()
    return int(np.count_nonzero(next_alarm_s < ends_s)), round(float(chance) * len(microsleeps), _DIGITS)
