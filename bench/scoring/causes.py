"""What goes with a detector's misses and false alarms, as results.json holds it."""

from typing import Literal

from .record import Record

Failure = Literal["misses", "false_alarms"]  # a miss is an episode without a warning in time
Matching = Literal["scenario and time", "time", "scenario"]


class Condition(Record):
    """Something that either holds or not at a moment of a drive. One about a number has a side and a limit."""

    kind: Literal["trait", "road", "vehicle", "event", "speed", "bends", "kss"]
    name: str = ""
    side: Literal["under", "over"] | None = None
    limit: float | None = None


class Cause(Record):
    """A condition under which the detector fails more often. Rates are shares of episodes, or false alarms an hour."""

    failure: Failure
    condition: Condition
    count: int  # of the failures under the condition
    total: int
    rate: float
    rate_otherwise: float
    excess: float  # of the one rate over the other, between moments that match
    interval: tuple[float, float]
    matched_by: Matching
    alike: list[Condition]  # they stood out too, but lost over half their excess once this one was allowed for
    drives: list[int]  # places in the run of those with such failures, the most first


class Causes(Record):
    drivers: dict[Failure, int]  # with an episode, and with alert time
    tried: int  # traits, and other conditions
    findings: list[Cause]
