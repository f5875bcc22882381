"""A stored model as a detector: features, baseline, votes, alarm."""

from collections.abc import Collection, Mapping
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from ..beats import beats_stand_in
from ..detector import STATES, Block, Decision, DetectorInputError
from ..features import feature_stream
from ..signals import Flags, Floats
from .alarm import Alarm
from .baseline import Baseline
from .closures import CLOSURE_STEP_S, ClosureWatch
from .model import Model


class TrainedDetector:
    def __init__(self, model: Model, threshold: float = 0.0) -> None:
        """The alarm comes on when the score passes `threshold`, and ends the model's hysteresis below that."""
        _check_threshold(threshold)
        self.model = model
        self._stream = feature_stream(model.feature_set)
        self._baseline = Baseline(self._stream, model.baseline_s)
        self._alarm = Alarm(model.alarm, self._stream.step_s, float(threshold))
        self._closures = ClosureWatch() if model.reads("eyelid") else None
        self._last_alarm, self._last_score = False, np.nan
        self.step_s = CLOSURE_STEP_S if self._closures else self._stream.step_s
        self.context_channels = self._stream.context
        self.suit(())

    def suit(self, offered: Collection[str]) -> None:
        """Before a drive with these channels, choose the members. If it has beats and no PPG, those may read beats."""
        self._members = self.model.members_for(beats_stand_in(offered))
        voting = dict.fromkeys(name for member in self._members for name in member.channels)
        self.channels = (*voting, *self.context_channels)
        self.optional_channels = tuple(
            name for name in self.channels if any(name not in member.channels for member in self._members)
        )

    def update(self, block: Block) -> Decision | None:
        _, alarm, score, depth = self.decide(block)
        if not len(alarm):
            return None
        return Decision(bool(alarm[-1]), None if np.isnan(score[-1]) else float(score[-1]), (None, *STATES)[depth[-1]])

    def decide(self, signals: Mapping[str, Floats]) -> tuple[Floats, Flags, Floats, NDArray[np.int8]]:
        """As `push`, with the depth of the state. One that reads eyes repeats its alarm and score between votes."""
        voted_s, alarm, score = self.push(signals)
        if not self._closures:
            return voted_s, alarm, score, np.zeros(len(voted_s), np.int8)
        time_s, depth = self._closures.push(signals)
        alarm, score = np.append(self._last_alarm, alarm), np.append(self._last_score, score)
        self._last_alarm, self._last_score = alarm[-1], score[-1]
        latest = np.searchsorted(voted_s, time_s, side="right")
        return time_s, alarm[latest], score[latest], depth

    def push(self, signals: Mapping[str, Floats]) -> tuple[Floats, Flags, Floats]:
        """The time, alarm and score of every vote that these samples, of any length, complete."""
        table = self._stream.push(signals)
        if not len(table.time_s):
            return table.time_s, np.empty(0, np.bool_), np.empty(0)
        changes = self._baseline.push(table)
        votes = np.full(len(changes), np.nan)
        thresholds = np.zeros(len(changes))
        for member in self._members:  # on each row, the first that has all of its features votes
            if not np.isnan(votes).any():
                break
            rows = changes[:, [table.names.index(name) for name in member.features]]
            its_turn = np.isnan(votes) & ~np.isnan(rows).any(axis=1)
            if its_turn.any():
                votes[its_turn] = member.vote(rows[its_turn])
                thresholds[its_turn] = member.threshold
        return table.time_s, *self._alarm.push(votes, thresholds)


def _check_threshold(given: object) -> None:
    if isinstance(given, bool) or not isinstance(given, Real) or not -1 < float(given) < 1:
        raise DetectorInputError(
            f"threshold: got {given!r}; allowed: a score between -1 and 1, where 0 is the model's own threshold"
        )
