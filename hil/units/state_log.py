"""The states that a unit names through a drive."""

import math
from dataclasses import replace

import numpy as np

from ...pipeline.detector import State, depth_of
from ...pipeline.stepping import Response
from ..answer import NamedState
from .alarm_log import BLIP_S


class StateLog:
    """With `hold_s`, a state also ends when it has not been announced for that long."""

    def __init__(self, hold_s: float | None) -> None:
        self._hold_s = hold_s or math.inf
        self._held_until_s = math.inf
        self._changes: list[tuple[float, State | None]] = [(-math.inf, None)]
        self.named: list[State] = []  # each state that there has been

    def add(self, time_s: float, named: NamedState) -> None:
        self._release(time_s)
        self._change(time_s, None if named == "none" else named)
        self._held_until_s = time_s + self._hold_s

    def state_at(self, time_s: float) -> State | None:
        """At a time that is no earlier than the last one added."""
        return self._changes[-1][1] if time_s <= self._held_until_s else None

    def merged_into(self, alarms: Response) -> Response:
        """The response with a row for each change of state too."""
        if not self.named:
            return alarms
        self._release(math.inf)
        changed_s = np.array([time_s for time_s, _ in self._changes])
        depths = np.array([depth_of(state) for _, state in self._changes], np.int8)
        time_s = np.union1d(alarms.time_s, changed_s[1:])
        return replace(
            alarms,
            time_s=time_s,
            alarm=np.append(False, alarms.alarm)[alarms.time_s.searchsorted(time_s, side="right")],
            score=alarms.score_at(time_s),
            depth=depths[changed_s.searchsorted(time_s, side="right") - 1],
        )

    def _change(self, time_s: float, state: State | None) -> None:
        """Changes that arrive together are spread out, so that none hides another."""
        last_s, last = self._changes[-1]
        if state != last:
            self._changes.append((max(time_s, last_s + BLIP_S), state))
        if state and state not in self.named:
            self.named.append(state)

    def _release(self, time_s: float) -> None:
        if self._held_until_s < time_s:
            self._change(self._held_until_s, None)
