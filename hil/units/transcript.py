"""What a unit has said during a drive, in drive time."""

import math
from numbers import Real

import numpy as np

from ...pipeline.stepping import Response
from ..wires.links import UnitError
from .answers import Answer, Decoder
from .program import TAIL_BYTES

# More than this is a flood. A message counts as one, and so does every 100 bytes.
MESSAGES_PER_S, MESSAGES_AT_ONCE = 500, 5000


class Transcript:
    """Nothing counts until the unit has said that it is ready."""

    def __init__(self, decoder: Decoder, hold_s: float | None, port: str) -> None:
        self.decoder, self.ready, self.tail = decoder, False, b""
        self.ack: int | None = None
        self.states: set[bool] = set()  # the alarm states that it has given
        self.unmatched = 0  # messages that meant nothing
        self.restarts = 0
        self.used: dict[str, int] = {}  # the most of each resource, by its own account
        self._hold_s, self._port = hold_s, port
        self._rows: list[tuple[float, bool, float]] = []
        self._alarm, self._score, self._held_until_s = False, math.nan, math.inf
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
            self.restarts += time_s > 0 and message == Answer(ready=True)
            self.ready |= message.ready
            if not self.ready:
                continue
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

    def response(self) -> Response:
        self._release(math.inf)
        time_s, alarm, score = np.array(self._rows, dtype=np.float64).reshape(-1, 3).T
        return Response(time_s, alarm > 0, score)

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
