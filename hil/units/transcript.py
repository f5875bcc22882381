"""What a unit has said during a drive, in drive time."""

import math
from numbers import Real

import numpy as np

from ...pipeline.stepping import Response
from ..answer import Answer, Decoder
from ..wires.links import UnitError
from .program import TAIL_BYTES

# More than this is a flood. A message counts as one, and so does every 100 bytes.
MESSAGES_PER_S, MESSAGES_AT_ONCE = 500, 5000
UNREADY_S = 60.0  # a unit that has not been ready for this long when the drive ends has broken


class Transcript:
    """Nothing counts until the unit has said that it is ready."""

    def __init__(self, decoder: Decoder, hold_s: float | None, port: str) -> None:
        self.decoder, self.ready, self.tail = decoder, False, b""
        self.ack: int | None = None
        self.states: set[bool] = set()  # the alarm states that it has given
        self.unmatched = 0  # messages that meant nothing
        self.restarts = self.lapses = 0  # how often it said that it was ready again, and that it was not
        self.used: dict[str, int] = {}  # the most of each resource, by its own account
        self._hold_s, self._port = hold_s, port
        self._rows: list[tuple[float, bool, float]] = []
        self._alarm, self._score, self._held_until_s = False, math.nan, math.inf
        self._unready_from_s = math.inf
        self._stated_in_a_row, self._repeats, self._stateless = 0, False, False
        self._allowance, self._last_s = float(MESSAGES_AT_ONCE), 0.0

    def hear(self, data: bytes, time_s: float) -> list[Answer]:
        """Take in bytes that arrived at this drive time. Returns the messages that gave an alarm state or a score."""
        self.tail = (self.tail + data)[-TAIL_BYTES:]
        messages = [_checked(each) for each in self.decoder.feed(data) or ()]
        self._allowance = min(self._allowance + max(time_s - self._last_s, 0) * MESSAGES_PER_S, MESSAGES_AT_ONCE)
        self._allowance -= len(messages) + len(data) / 100
        self._last_s = time_s
        if self._allowance < 0:
            raise UnitError(
                f"the unit floods {self._port}: over {MESSAGES_PER_S} messages for each second of the drive"
            )
        answers = []
        for message in messages:
            if time_s > 0 and message == Answer(ready=True):
                self.restarts += 1
                self._note(Answer(alarm=False, score=math.nan), time_s)
            self.ready |= message.ready
            if not self.ready:
                continue
            self._watch(message, time_s)
            self.ack = self.ack if message.ack is None else message.ack
            self.unmatched += message == Answer()
            if message.used:
                name, amount = message.used
                self.used[name] = max(amount, self.used.get(name, 0))
            if message.alarm is not None:
                self.states.add(bool(message.alarm))
            if message.alarm is not None or message.score is not None:
                self._note(message, time_s)
                answers.append(message)
        return answers

    def check(self, duration_s: float) -> None:
        """Refuse a drive whose alarms would not be what the unit meant."""
        if duration_s - self._unready_from_s > UNREADY_S:
            raise UnitError(f"the unit was no longer ready from {self._unready_from_s:.0f} s to the end of the drive")
        if self._stateless and len(self.states) == 1 and not self._hold_s:
            raise UnitError(
                "the unit gives its state with each score, but some scores came with none: "
                f"[alarm] {'off' if True in self.states else 'on'} never matched; mend that text, or give hold"
            )

    def response(self) -> Response:
        self._release(math.inf)
        time_s, alarm, score = np.array(self._rows, dtype=np.float64).reshape(-1, 3).T
        return Response(time_s, alarm > 0, score)

    def _watch(self, message: Answer, time_s: float) -> None:
        if message.unready:
            self.lapses += 1
            self._unready_from_s = min(self._unready_from_s, time_s)
        elif message.ready:
            self._unready_from_s = math.inf
        if message.score is not None and math.isfinite(message.score):
            self._stated_in_a_row = 0 if message.alarm is None else self._stated_in_a_row + 1
            self._repeats |= self._stated_in_a_row > 1
            self._stateless |= self._repeats and message.alarm is None

    def _note(self, answer: Answer, time_s: float) -> None:
        self._release(time_s)
        before = self._alarm, self._score
        if answer.score is not None:
            self._score = float(answer.score)
        if answer.alarm and self._hold_s:
            self._alarm, self._held_until_s = True, time_s + self._hold_s
        elif answer.alarm is not None and not self._hold_s:
            self._alarm = bool(answer.alarm)
        if before[0] and not self._alarm and self._rows[-1][0] == time_s and not self._was_on_before(time_s):
            # On and off in one breath is still an alarm: it lasts a millisecond.
            self._alarm, self._held_until_s = True, time_s + 0.001
        elif answer.alarm and not self._hold_s:
            self._held_until_s = math.inf
        self._rows.append((time_s, self._alarm, self._score))

    def _was_on_before(self, time_s: float) -> bool:
        return next((alarm for said_s, alarm, _ in reversed(self._rows) if said_s < time_s), False)

    def _release(self, time_s: float) -> None:
        if self._held_until_s < time_s:
            self._rows.append((self._held_until_s, False, self._score))
            self._alarm, self._held_until_s = False, math.inf


def _checked(message: object) -> Answer:
    if not (
        isinstance(message, Answer)
        and isinstance(message.alarm, bool | np.bool_ | None)
        and isinstance(message.score, Real | None)
    ):
        raise TypeError(f"the decoder gave {message!r}; allowed: an Answer whose alarm is a bool and score a number")
    return message
