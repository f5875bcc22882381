"""A unit's alarm and score through a drive."""

import math

import numpy as np

from ...pipeline.stepping import Response

BLIP_S = 0.001  # an alarm that goes on and off in one breath lasts this long


class AlarmLog:
    """With `hold_s`, each announcement is an alarm for that long, and nothing else ends it."""

    def __init__(self, hold_s: float | None) -> None:
        self.alarm = False
        self._score = math.nan
        self._hold_s = hold_s
        self._held_until_s = math.inf
        self._rows: list[tuple[float, bool, float]] = []  # time, alarm and score

    def add(self, time_s: float, alarm: bool | None, score: float | None) -> None:
        """What is None stays as it was."""
        self._release(time_s)
        was_on = self.alarm
        if score is not None:
            self._score = float(score)
        if alarm:
            self.alarm = True
            self._held_until_s = time_s + self._hold_s if self._hold_s else math.inf
        elif alarm is not None and not self._hold_s:
            if was_on and self._rows[-1][0] == time_s and not self._was_on_before(time_s):
                self._held_until_s = time_s + BLIP_S
            else:
                self.alarm = False
        self._rows.append((time_s, self.alarm, self._score))

    @property
    def score(self) -> float | None:
        return None if math.isnan(self._score) else self._score

    def alarm_at(self, time_s: float) -> bool:
        """The state at a time that is no earlier than the last one added."""
        return self.alarm and time_s <= self._held_until_s

    def response(self) -> Response:
        self._release(math.inf)
        time_s, alarm, score = np.array(self._rows, dtype=np.float64).reshape(-1, 3).T
        return Response(time_s, alarm > 0, score)

    def _was_on_before(self, time_s: float) -> bool:
        return next((alarm for said_s, alarm, _ in reversed(self._rows) if said_s < time_s), False)

    def _release(self, time_s: float) -> None:
        """End an alarm that was held until before this time."""
        if self._held_until_s < time_s:
            self._rows.append((self._held_until_s, False, self._score))
            self.alarm = False
            self._held_until_s = math.inf
