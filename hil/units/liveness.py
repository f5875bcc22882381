"""Tell a unit that has died from one that has nothing to say, by how it spoke earlier in the drive."""

import re
from collections.abc import Callable

from ..answer import Answer

REGULAR_ANSWERS = 5  # this many in a row without a change of the alarm make a unit one that speaks regularly
PAUSES = 3  # it has stopped once it is quiet for this many times its longest pause,
LEAST_QUIET_S = 10.0  # and for this much drive time
_MOST_WORDINGS = 1000

LostSince = Callable[[float], float]  # from a drive time, to the seconds of signal that were lost after it


class Liveness:
    """Takes what a unit says in the order of drive time."""

    def __init__(self) -> None:
        self._answered_s: float | None = None  # when it last told of the drive
        self._heard_s = 0.0  # the same, or when it was last `heard`
        self._longest_pause_s = 0.0
        self._alarm = False
        self._in_state = False
        self._score: float | None = None
        self._routine = _Streak()  # answers that raise or end no alarm, and no state
        self._repeats = _Streak()  # those of them that are no news at all, unlike a score that has changed
        self._wordings: set[str] = set()  # of what was not understood, without numbers
        self._rubbish: str | None = None  # the first of those that is new since its last answer

    def answered(self, answer: Answer, time_s: float) -> None:
        if self._answered_s is not None:
            self._longest_pause_s = max(self._longest_pause_s, time_s - self._answered_s)
        self._answered_s = self._heard_s = time_s
        self._rubbish = None
        if answer.alarm or (answer.alarm is not None and self._alarm):
            self._alarm = bool(answer.alarm)
            self._routine.length = self._repeats.length = 0
        elif answer.state and (answer.state != "none" or self._in_state):
            self._routine.length = self._repeats.length = 0
        else:
            self._routine.extend()
            if answer != Answer(score=answer.score) or answer.score == self._score:
                self._repeats.extend()
        self._score = answer.score
        if answer.state:
            self._in_state = answer.state != "none"

    def heard(self, time_s: float) -> None:
        """It said something that is no answer, but that a dead unit would not say."""
        self._heard_s = time_s

    def not_understood(self, text: str) -> None:
        wording = re.sub(r"\d+", "", text)
        if wording not in self._wordings:
            self._rubbish = self._rubbish or text
            if len(self._wordings) < _MOST_WORDINGS:
                self._wordings.add(wording)

    def trouble(self, duration_s: float, lost_since: LostSince, may_be_quiet_s: float) -> str | None:
        """Why the unit is taken for dead at the end of the drive, or None.

        A unit need not answer while a signal is lost, and never has to sooner than `may_be_quiet_s`.
        """
        if self._answered_s is None:
            return None
        allowed_s = max(PAUSES * self._longest_pause_s, LEAST_QUIET_S)
        since = f"the unit answered regularly until {self._answered_s:.0f} s of {duration_s:.0f}"
        unanswered_s = duration_s - self._answered_s - lost_since(self._answered_s)
        if self._rubbish and self._routine.is_regular and unanswered_s > allowed_s:
            return f"{since}, and then said only such things as {self._rubbish!r}; it has probably crashed"
        quiet_s = duration_s - self._heard_s - lost_since(self._heard_s)
        if self._repeats.is_regular and quiet_s > max(allowed_s, may_be_quiet_s):
            return f"{since}, and never again; it has probably died. If it may pause so long, give [alarm] silence"
        return None


class _Streak:
    def __init__(self) -> None:
        self.length = 0
        self.is_regular = False  # it has been long enough at some time

    def extend(self) -> None:
        self.length += 1
        self.is_regular |= self.length >= REGULAR_ANSWERS
