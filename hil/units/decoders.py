"""From the bytes that a unit sends to what it means: lines of text, status frames, or a user's decoder."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from ...pipeline.loading import load_class
from ...scenarios import InputError
from ...scenarios.files import Section, check, read_toml
from ..answer import EMPTY_ANSWER, Answer, Decoder, Message, NamedState, NotUnderstood, UnknownState
from ..canbus.decoder import CanDecoder
from ..canbus.settings import OneOrSeveral, require_distinct
from ..devices.codec import MAX_LINE_BYTES, Row, codec_for
from ..devices.layout import Layout
from .cables import AlarmCable, Can
from .state_text import StateText

_NUMBER = r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?(?![\d.]|,\d)|[-+]?(?i:nan|inf))"
_ACK = re.compile(r"\bACK (\d{1,18})\b")
_USED = re.compile(r"\bUSED (\w{1,40}) (\d{1,18})\s*$")


class TextDecoder:
    """Literal text within lines that end in LF, CR or both."""

    def __init__(self, alarm: AlarmCable) -> None:
        self.pending = b""
        self._alarm = alarm
        # The longer text goes first, as it may hold the other: "NO ALARM" and "ALARM".
        self._states = sorted([(alarm.on, True), (alarm.off, False)], key=lambda state: -len(state[0]))
        self._score = _number_pattern(alarm.score)
        self._time = _number_pattern(alarm.time)
        self._state_text = StateText(alarm, alarm.state_pattern) if alarm.state_pattern else None
        self._near_misses = [
            (pattern, state)
            for text, state in self._states
            if (pattern := _near_miss_pattern(text)) and (state or not alarm.hold)
        ]

    @property
    def unfinished(self) -> bool:
        """A line lacks its end, and it is no mere prompt."""
        line = self.pending.decode(errors="replace")
        if len(self.pending) >= MAX_LINE_BYTES:
            return True
        if self._is_ignored(line):
            return False
        return self._state(line) is not None or self._resembled(line) is not None or isinstance(self._named(line), str)

    def feed(self, data: bytes) -> list[Message]:
        *lines, rest = re.split(rb"[\r\n]", self.pending + data)
        self.pending = rest[:MAX_LINE_BYTES]
        texts = [line[:MAX_LINE_BYTES].decode(errors="replace") for line in lines if line.strip()]
        return [message for text in texts if not self._is_ignored(text) for message in self._read(text)]

    def _read(self, line: str) -> Iterator[Message]:
        """A line whose score is understood, but whose state is misspelt, gives a message for each."""
        ack = _ACK.search(line)
        used = _USED.search(line)
        named = self._named(line)
        answer = Answer(
            ready=bool(self._alarm.ready) and self._alarm.ready in line,
            alarm=self._state(line),
            score=_number(self._score, line),
            time_s=_number(self._time, line),
            ack=int(ack[1]) if ack else None,
            used=(used[1], int(used[2])) if used else None,
            alive=self._alarm.alive is not None and self._alarm.alive in line,
            state=named if isinstance(named, str) else None,
        )
        if isinstance(named, UnknownState):
            yield named
        resembles = None if answer.ready else self._resembled(line)
        if answer != EMPTY_ANSWER:
            yield answer
        if answer == EMPTY_ANSWER or resembles not in (None, answer.alarm):
            yield NotUnderstood(line.strip(), resembles)

    def _is_ignored(self, line: str) -> bool:
        return any(text in line for text in self._alarm.ignore)

    def _state(self, line: str) -> bool | None:
        return next((state for text, state in self._states if text in line), None)

    def _named(self, line: str) -> NamedState | UnknownState | None:
        return self._state_text.read(line) if self._state_text else None

    def _resembled(self, line: str) -> bool | None:
        for pattern in (self._score, self._time):
            line = pattern.sub("", line) if pattern else line
        return next((state for pattern, state in self._near_misses if pattern.search(line)), None)


def _number_pattern(text: str | None) -> re.Pattern[str] | None:
    """Finds text such as "SCORE {value}", with the number as its group."""
    return re.compile(_NUMBER.join(map(re.escape, text.split("{value}")))) if text else None


def _number(pattern: re.Pattern[str] | None, line: str) -> float | None:
    found = pattern.search(line) if pattern else None
    return float(found[1]) if found else None


def _near_miss_pattern(text: str) -> re.Pattern[str] | None:
    """Finds the words of this text in any case and with any punctuation, unless they name a value or start a sentence.

    For "ALARM ON" it finds "Alarm on at 9" and "[12] alarm_on!", but not "alarm_on=0" or "alarm on pin 5".
    """
    if not (words := re.findall(r"[^\W_]+", text)):
        return None
    loosely = r"[\W_]*".join(words)
    return re.compile(rf"(?<![^\W_])(?i:{loosely})(?!\w|\s*[=:]|\s+(?!at\b)[a-z]+(?![\w=:]))")


class FlagField(Section):
    """True if the field, under its mask, equals `equals`; without that, if it is not 0."""

    field: str
    mask: int = -1
    equals: int | None = None


class NumberField(Section):
    field: str
    scale: float = 1.0
    offset: float = 0.0


class StateField(Section):
    """`values` are what the field, under its mask, equals in each state."""

    field: str
    mask: int = -1
    values: dict[NamedState, Annotated[tuple[int, ...], OneOrSeveral]] = Field(min_length=1)

    @model_validator(mode="after")
    def _has_codes_that_it_can_hold(self) -> Self:
        require_distinct(self.values, "values")
        if outside := [code for codes in self.values.values() for code in codes if code & ~self.mask]:
            raise ValueError(f"values: got {outside[0]}; allowed: the field's value under the mask {self.mask:#x}")
        return self

    def read(self, count: int) -> NamedState | UnknownState:
        code = count & self.mask
        states = (state for state, codes in self.values.items() if code in codes)
        return next(states, UnknownState(f"{self.field} = {code}"))


class StatusProfile(Section):
    format: Literal[1] = 1
    description: str = ""
    frame: Layout
    ready: FlagField | None = Field(None, description="Any good frame says so, unless given")
    alarm: FlagField
    score: NumberField | None = None
    time: NumberField | None = None
    ack: NumberField | None = None
    state: StateField | None = None

    @model_validator(mode="after")
    def _names_its_fields(self) -> Self:
        for name in ("ready", "alarm", "score", "time", "ack", "state"):
            part = getattr(self, name)
            if part and self.frame.slot(part.field).type == "f32" and name not in ("score", "time"):
                raise ValueError(f"{name}.field: got {part.field!r}, an f32; allowed: a field of whole numbers")
            if part and self.frame.slot(part.field).repeat > 1:
                raise ValueError(f"{name}.field: got {part.field!r}, which has a repeat; a frame gives one answer")
        return self


class StatusFrameDecoder:
    def __init__(self, profile: StatusProfile) -> None:
        self.profile = profile
        self._codec = codec_for(profile.frame)

    def feed(self, data: bytes) -> list[Answer | UnknownState]:
        return [message for row in self._codec.feed(data) for message in self._read(row)]

    def _read(self, row: Row) -> Iterator[Answer | UnknownState]:
        profile = self.profile
        counts = dict(zip(self.profile.frame.names, row, strict=True))

        def flag(part: FlagField) -> bool:
            count = counts[part.field] & part.mask
            return bool(count if part.equals is None else count == part.equals)

        def number(part: NumberField | None) -> float | None:
            return None if part is None else float(counts[part.field] * part.scale + part.offset)

        ready = profile.ready is None or flag(profile.ready)
        ack = number(profile.ack)
        named = profile.state.read(int(counts[profile.state.field])) if profile.state else None
        if isinstance(named, UnknownState):
            yield named
        yield Answer(
            ready=ready,
            alarm=flag(profile.alarm),
            score=number(profile.score),
            time_s=number(profile.time),
            ack=None if ack is None else round(ack),
            unready=not ready,
            state=named if isinstance(named, str) else None,
        )


def decoder_for(alarm: AlarmCable, folder: Path, can: Can | None = None) -> Decoder:
    if alarm.signals and can:
        return CanDecoder(can.build(folder), alarm.signals, ready=not alarm.ready)
    if alarm.profile:
        path = folder / alarm.profile
        return StatusFrameDecoder(check(StatusProfile, read_toml(path), path))
    if not alarm.decoder:
        return TextDecoder(alarm)
    is_file = alarm.decoder.rpartition(":")[0].endswith(".py")
    decoder: Decoder = load_class(str(folder / alarm.decoder) if is_file else alarm.decoder)()
    if not callable(getattr(decoder, "feed", None)):
        raise InputError(f"{alarm.decoder}: has no method feed(self, data)")
    return decoder
