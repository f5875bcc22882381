"""A unit's answers, read from the CAN signals that its DBC file names."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from ...scenarios import InputError
from ..answer import NAMED_STATES, Answer, NamedState, UnknownState
from ..wires.links import UnitError
from . import j1939
from .dbc import Dbc, DbcSignal, Identifier
from .sender import Sender
from .settings import AlarmSignal, AnswerSignals, FlagSignal, ScoreSignal, StateSignal
from .slcan import Frame, Reader
from .traffic import describe, hex_identifier

_KEY = "alarm.signals"


class CanDecoder:
    """A decoder of frames. Those of other messages mean nothing to it."""

    def __init__(self, sender: Sender, signals: AnswerSignals, ready: bool) -> None:
        """`sender` is the bench's own side of the bus. A unit that is `ready` need not say so."""
        self._dbc = dbc = sender.dbc
        self._alarm = _AlarmFlag(sender, signals.alarm, f"{_KEY}.alarm")
        self._ready = signals.ready and _Flag(dbc, signals.ready, f"{_KEY}.ready")
        self._score = signals.score and _Number(dbc, signals.score, f"{_KEY}.score")
        self._state = signals.state and _StateCodes(dbc, signals.state, f"{_KEY}.state")
        slots = [part.slot for part in (self._alarm, self._ready, self._score, self._state) if part]
        self.messages = {
            identifier: slot.message for slot in slots for identifier in _identifiers(slot, sender, signals)
        }
        if own := [slot for slot in slots if sender.identifiers & set(_identifiers(slot, sender, signals))]:
            raise InputError(f"{_KEY}: got {own[0]}, in a message that the bench sends; allowed: one of the unit's")
        sender.require_carried([slot.message.name for slot in slots if slot.message.is_fd or slot.message.length > 8])
        self.cycle_s = (self._alarm.slot.message.cycle_time or 0) / 1000  # of the alarm; 0 if it comes only on events
        self._sender = sender
        self._reader = Reader()
        self._was_ready = ready

    def is_units_own(self, identifier: Identifier) -> bool:
        """Whether it is that of an answer, or of another message that the DBC gives to the node which sends those."""
        if identifier in self.messages:
            return True
        return any(text.identifier == identifier for text in self._dbc.texts if text.sender in self._own_nodes)

    @cached_property
    def _own_nodes(self) -> set[str]:
        """A node that sends some of the bench's messages too is not only the unit."""
        nodes = {text.name: text.sender for text in self._dbc.texts}
        others = {"Vector__XXX", *(nodes[message.name] for message in self._sender.messages)}
        return {nodes[message.name] for message in self.messages.values()} - others

    def feed(self, data: bytes) -> list[Answer | UnknownState]:
        return [answer for frame in self._reader.feed(data) for answer in self._read(frame)]

    def describe(self, text: bytes) -> list[str]:
        """A line with the decoded signals for each frame in this text of slcan."""
        return [describe(frame, self._dbc, self.messages) for frame in Reader().feed(text)]

    def diagnose(self, text: bytes) -> str | None:
        """Why the alarm's message is not in all that the unit has sent; None if it is."""
        heard = Counter((frame.identifier, frame.extended) for frame in Reader().feed(text))
        message = self._alarm.slot.message
        wanted = [identifier for identifier, each in self.messages.items() if each is message]
        if any(identifier in heard for identifier in wanted):
            return None
        if not heard:
            return "no frame was heard; check the bit rate, the wiring and its termination"
        number, extended = wanted[0]
        missing = f"{message.name} ({hex_identifier(wanted[0])}) was not heard"
        if (number, not extended) in heard:
            return f"{missing}, but its number was, as {'a standard' if extended else 'an extended'} identifier"
        if extended and (twins := [each for each, _ in heard if j1939.group(each) == j1939.group(number)]):
            return f"{missing}, but its J1939 group was; give source_address = {twins[0] & 0xFF:#04x} in [{_KEY}]"
        return f"{missing}, only {', '.join(hex_identifier(each) for each, _ in heard.most_common(8))}"

    def _read(self, frame: Frame) -> Iterator[Answer | UnknownState]:
        raw = self._decode(frame)
        alarm = self._alarm.read(raw)
        score = self._score.read(raw) if self._score else None
        ready = self._ready.read(raw) if self._ready else (None if alarm is None else True)
        if ready and not self._was_ready:  # only the change, which during a drive tells of a restart
            yield Answer(ready=True)
        elif ready is False and self._was_ready:
            yield Answer(unready=True)
        self._was_ready = self._was_ready if ready is None else ready
        state = self._state.read(raw) if self._state else None
        if isinstance(state, UnknownState):
            yield state
            state = None
        if alarm is not None or score is not None or state:
            yield Answer(alarm=alarm, score=score, unavailable=self._alarm.unavailable(raw), state=state)

    def _decode(self, frame: Frame) -> dict[str, Any]:
        """Raw values, by Message.Signal."""
        from cantools.database import DecodeError

        if not (message := self.messages.get((frame.identifier, frame.extended))):
            return {}
        if len(frame.data) < message.length:
            raise UnitError(f"the unit sent {message.name} with {len(frame.data)} bytes; the DBC says {message.length}")
        try:
            raw = message.decode_simple(frame.data, decode_choices=False, scaling=False)
        except DecodeError:  # a page of a multiplexed message that the DBC leaves out
            return {}
        return {f"{message.name}.{name}": value for name, value in raw.items()}


def _identifiers(slot: DbcSignal, sender: Sender, signals: AnswerSignals) -> list[Identifier]:
    """Those under which the unit may send this signal's message. On J1939 the priority is no part of its name."""
    if not sender.is_j1939(slot.message):
        if signals.source_address is not None:
            raise InputError(f"{_KEY}.source_address: {slot.message.name} is no J1939 message; see j1939 in [can]")
        return [slot.identifier]
    number = j1939.addressed(slot.message.frame_id, signals.source_address, None)
    return [(each, True) for each in (number, *j1939.at_each_priority(number))]


class _Flag:
    def __init__(self, dbc: Dbc, state: FlagSignal, key: str) -> None:
        self.slot = slot = dbc.find(state.signal, key)
        if state.values is None and slot.signal.length > 1:  # one of them often means "fault" or "not available"
            raise InputError(
                f"{key}.values: is needed, as {slot} has more than one bit; say which mean yes{_value_names(slot)}"
            )
        self._yes = {slot.raw(each, f"{key}.values") for each in state.values} if state.values else None

    def read(self, raw: dict[str, Any]) -> bool | None:
        if (value := raw.get(str(self.slot))) is None:
            return None
        return bool(value) if self._yes is None else value in self._yes


class _AlarmFlag(_Flag):
    def __init__(self, sender: Sender, alarm: AlarmSignal, key: str) -> None:
        super().__init__(sender.dbc, alarm, key)
        yes = self._yes or {1}
        if alarm.lost is not None:
            self._lost = {self.slot.raw(each, f"{key}.lost") for each in alarm.lost}
        else:
            # By custom all bits set mean "not available", unless the levels count down to the alarm.
            all_set = 2**self.slot.signal.length - 1
            self._lost = set() if yes & {0, all_set} else {all_set}
            if self._lost and sender.is_j1939(self.slot.message):
                self._lost |= {all_set - 1} - yes  # its code for an error
        if both := sorted(self._lost & yes):
            raise InputError(f"{key}.lost: got {both[0]}, which means an alarm; allowed: other values")

    def unavailable(self, raw: dict[str, Any]) -> str | None:
        """The signal and its value, if that means that the unit cannot tell."""
        value = raw.get(str(self.slot))
        return f"{self.slot} = {self.slot.names.get(value, value)}" if value in self._lost else None


class _Number:
    def __init__(self, dbc: Dbc, score: ScoreSignal, key: str) -> None:
        self.slot = slot = dbc.find(score.signal, key)
        self._sign = -1 if score.invert else 1
        self._low, self._high = slot.limits
        if score.lost is None and any(self._low <= raw <= self._high for raw in slot.names):
            raise InputError(
                f"{key}.lost: is needed, as {slot} names values; say which are no score, or []{_value_names(slot)}"
            )
        self._lost = {slot.raw(each, f"{key}.lost") for each in score.lost or ()}

    def read(self, raw: dict[str, Any]) -> float | None:
        if (value := raw.get(str(self.slot))) is None:
            return None
        if value in self._lost or not self._low <= value <= self._high:
            return math.nan
        return float(self._sign * (value * self.slot.signal.scale + self.slot.signal.offset))


class _StateCodes:
    def __init__(self, dbc: Dbc, signal: StateSignal, key: str) -> None:
        self.slot = slot = dbc.find(signal.signal, key)
        called = {
            state: tuple(raw for raw, name in slot.names.items() if name.lower() == state) for state in NAMED_STATES
        }
        self._states: dict[int, NamedState] = {}
        for state, values in (signal.values or called).items():
            for value in values:
                if self._states.setdefault(slot.raw(value, f"{key}.values.{state}"), state) != state:
                    raise InputError(f"{key}.values: got {value!r} for two states; each needs its own")
        if len(set(self._states.values()) | {"none"}) < 2 or not (signal.values or called["none"]):
            raise InputError(
                f"{key}.values: must say which values of {slot} mean {', '.join(NAMED_STATES)}{_value_names(slot)}"
            )
        for raw in slot.unavailable:
            self._states.setdefault(raw, "none")

    def read(self, raw: dict[str, Any]) -> NamedState | UnknownState | None:
        if (value := raw.get(str(self.slot))) is None:
            return None
        return self._states.get(value) or UnknownState(f"{self.slot} = {self.slot.names.get(value, value)}")


def _value_names(slot: DbcSignal) -> str:
    return f": {', '.join(slot.names.values())}" if slot.names else ""
