"""What a unit has said during a drive, in drive time."""

import math
from numbers import Real

import numpy as np

from ...pipeline.stepping import Response
from ..answer import EMPTY_ANSWER, JUST_READY, NAMED_STATES, Answer, Decoder, Message, NotUnderstood, UnknownState
from ..canbus.decoder import CanDecoder
from ..wires.links import UnitError
from .alarm_log import AlarmLog
from .decoders import TextDecoder
from .liveness import Liveness
from .program import TAIL_BYTES
from .reported_time import ReportedTime
from .state_log import StateLog

# More than this is a flood. A message counts as one, and so does every 100 bytes.
MESSAGES_PER_S, MESSAGES_AT_ONCE = 500, 5000
UNREADY_S = 60.0  # a unit that has not been ready for this long when the drive ends has broken
CRASH_LOOP = 3  # restarts in a drive, each after something that was not understood
_QUOTES, _QUOTE_LENGTH = 3, 80
_STATE, _NUMBER = None | bool | np.bool_, None | float | Real


class Transcript:
    """Nothing counts until the unit has said that it is ready. Until `banner_s`, it may still introduce itself."""

    def __init__(self, decoder: Decoder, hold_s: float | None, port: str, banner_s: float = 0.0) -> None:
        self.decoder = decoder
        self.ready = False
        self.tail = b""  # the last bytes that it sent
        self.ack: int | None = None
        self.understood_s: float | None = None  # when it last was
        self.states: set[bool] = set()  # the alarm states that it has given
        self.not_understood: list[str] = []  # the first few things
        self.restarts = 0  # how often it said that it was ready again
        self.lapses = 0  # how often it said that it was not ready
        self.used: dict[str, int] = {}  # the most of each resource, by its own account
        self.liveness = Liveness()
        self.reported_time = ReportedTime()
        self._hold_s = hold_s
        self._port = port
        self._banner_s = banner_s
        self.log = AlarmLog(hold_s)
        self.state_log = StateLog(hold_s)
        self.unknown_state: UnknownState | None = None  # the first
        self._understood = 0  # messages
        self._answers = 0  # those of them that told of the drive
        self._scores = 0  # those of them with a score,
        self._blank_scores = 0  # and those with NaN in its place
        self._misspelt: dict[bool, str] = {}  # for an alarm state, the first line that resembled it
        self._unavailable: str | None = None
        self._undecoded = b""  # the start of what has come since the last message
        self._unready_from_s = math.inf
        self._unready_s = 0.0  # in the lapses that have ended
        self._last_was_understood = True
        self._crashes = 0  # restarts that came right after something that was not understood
        self._scores_with_state = 0  # in a row
        self._states_every_score = False
        self._state_went_missing = False
        self._allowance = float(MESSAGES_AT_ONCE)
        self._last_s = 0.0

    def hear(self, data: bytes, time_s: float) -> list[Answer]:
        """Take in bytes that arrived at this drive time. Returns the messages that were understood."""
        self.tail = (self.tail + data)[-TAIL_BYTES:]
        messages = [_checked(each) for each in self.decoder.feed(data) or ()]
        self._refuse_flood(len(messages) + len(data) / 100, time_s)
        if messages:
            self._undecoded = b""
        elif time_s > self._banner_s and not self._decoder_skips_messages:
            self._undecoded = (self._undecoded + data)[:_QUOTE_LENGTH]
        answers = []
        for message in messages:
            self.ready |= isinstance(message, Answer) and message.ready
            if not self.ready:
                continue
            if isinstance(message, UnknownState):
                self.unknown_state = self.unknown_state or message
                continue
            if isinstance(message, NotUnderstood):
                self._note_not_understood(message, time_s)
            else:
                self._note(message, time_s)
                answers.append(message)
            self._last_was_understood = isinstance(message, Answer)
        return answers

    @property
    def _decoder_skips_messages(self) -> bool:
        """Whether bytes without a message are usual: lines that are to be ignored, or other traffic on a bus."""
        return isinstance(self.decoder, TextDecoder | CanDecoder)

    def check(self, duration_s: float, lost_s: float = 0.0) -> None:
        """Refuse a drive whose alarms would not be what the unit meant. For `lost_s` of it, a signal was lost."""
        if duration_s - self._unready_from_s > UNREADY_S:
            raise UnitError(f"the unit was no longer ready from {self._unready_from_s:.0f} s to the end of the drive")
        unready_s = self._unready_s + max(duration_s - self._unready_from_s, 0)
        if unready_s - lost_s > duration_s / 2:
            raise UnitError(f"the unit was not ready for {unready_s:.0f} s of the drive's {duration_s:.0f}")
        if self._crashes >= CRASH_LOOP:
            raise UnitError(
                f"the unit started again {self.restarts} times during the drive; it probably keeps crashing"
            )
        if self._state_went_missing and len(self.states) == 1 and not self._hold_s:
            raise UnitError(
                "the unit gives its state with each score, but some scores came with none: "
                f"[alarm] {_key(True not in self.states)} never matched; mend that text, or give hold"
            )
        if (unknown := self.unknown_state) and (self.state_log.named or not unknown.may_be_chatter):
            raise UnitError(
                f"the unit gave the unknown state {unknown.text[:_QUOTE_LENGTH]!r}; "
                f"allowed: {', '.join(NAMED_STATES)}. Say which it means in [alarm] states, or in the values of the "
                "state's field or signal. If the line is about something else, name it in [alarm] ignore"
            )

    def response(self) -> Response:
        return self.state_log.merged_into(self.log.response())

    def summary(self) -> dict[str, object]:
        """What was understood and what was not, as plain values for the results."""
        return {
            "messages": self._understood,
            "answers": self._answers,
            "scores": self._scores,
            "blank_scores": self._blank_scores,
            "states": sorted(map(_key, self.states)),
            "not_understood": self.not_understood + ([repr(self._undecoded)] if self._undecoded else []),
            "misspelt": {_key(state): text for state, text in self._misspelt.items()},
            "unavailable": self._unavailable,
            "named_states": list(self.state_log.named),
            "unknown_state": self.unknown_state and self.unknown_state.text[:_QUOTE_LENGTH],
        }

    def _refuse_flood(self, messages: float, time_s: float) -> None:
        earned = max(time_s - self._last_s, 0) * MESSAGES_PER_S
        self._allowance = min(self._allowance + earned, MESSAGES_AT_ONCE) - messages
        self._last_s = time_s
        if self._allowance < 0:
            raise UnitError(
                f"the unit floods {self._port}: over {MESSAGES_PER_S} messages for each second of the drive"
            )

    def _note_not_understood(self, message: NotUnderstood, time_s: float) -> None:
        text = message.text[:_QUOTE_LENGTH]
        if message.resembles is None:
            self.liveness.not_understood(text)
        else:
            self.liveness.heard(time_s)
            self._misspelt.setdefault(message.resembles, text)
        if time_s > self._banner_s and text not in self.not_understood and len(self.not_understood) < _QUOTES:
            self.not_understood.append(text)

    def _note(self, answer: Answer, time_s: float) -> None:
        self._understood += 1
        self.understood_s = time_s
        if time_s > 0 and answer == JUST_READY:
            self.restarts += 1
            if not self._last_was_understood:
                self._crashes += 1
            self.log.add(time_s, alarm=False, score=math.nan)
            self.state_log.add(time_s, "none")
        if answer.ack is not None:
            self.ack = answer.ack
        if answer.used:
            name, amount = answer.used
            self.used[name] = max(amount, self.used.get(name, 0))
        self._watch_readiness(answer, time_s)
        self._watch_scores(answer)
        if answer.unavailable:
            self._unavailable = answer.unavailable
            self.liveness.heard(time_s)
            self.liveness.not_understood(answer.unavailable)
        elif answer.shows_work:
            self._answers += 1
            if answer.alarm is not None:
                self.states.add(bool(answer.alarm))
            if time_s > self._banner_s:
                self.liveness.answered(answer, time_s)
        if answer.time_s is not None and math.isfinite(answer.time_s):
            changes_alarm = answer.alarm is not None and answer.alarm != self.log.alarm
            self.reported_time.add(answer.time_s, time_s, changes_alarm)
        if answer.alarm is not None or answer.score is not None:
            self.log.add(time_s, answer.alarm, answer.score)
        if answer.state:
            self.state_log.add(time_s, answer.state)

    def _watch_readiness(self, answer: Answer, time_s: float) -> None:
        if answer.unready:
            self.lapses += 1
            self._unready_from_s = min(self._unready_from_s, time_s)
        elif answer.ready:
            self._unready_s += max(time_s - self._unready_from_s, 0)
            self._unready_from_s = math.inf

    def _watch_scores(self, answer: Answer) -> None:
        """Count them. A unit that gives its state with every score, and then one without, has misspelt a state."""
        if answer.score is not None and math.isnan(answer.score):
            self._blank_scores += 1
        elif answer.score is not None:
            self._scores += 1
            self._scores_with_state = 0 if answer.alarm is None else self._scores_with_state + 1
            self._states_every_score |= self._scores_with_state > 1
            self._state_went_missing |= self._states_every_score and answer.alarm is None


def _key(state: bool) -> str:
    """The key of [alarm] that gives this state's text."""
    return "on" if state else "off"


def _checked(message: object) -> Message:
    """A message of a decoder, which may be a user's."""
    if isinstance(message, NotUnderstood | UnknownState):
        return message
    if not (
        isinstance(message, Answer)
        and isinstance(message.alarm, _STATE)
        and isinstance(message.score, _NUMBER)
        and isinstance(message.time_s, _NUMBER)
    ):
        raise TypeError(
            f"the decoder gave {message!r}; allowed: an Answer whose alarm is a bool, and score and time_s numbers"
        )
    if message.state not in (None, *NAMED_STATES):
        raise TypeError(f"the decoder gave the state {message.state!r}; allowed: {', '.join(NAMED_STATES)} or None")
    return NotUnderstood("a message that the decoder gave no meaning") if message == EMPTY_ANSWER else message
