"""From the bytes that a unit sends to what it means: lines of text, status frames, or a user's decoder."""

import re
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from ...pipeline.loading import load_class
from ...scenarios import InputError
from ...scenarios.files import Section, check, read_toml
from ..answer import Answer, Decoder
from ..canbus.dbc import Dbc
from ..canbus.decoder import CanDecoder
from ..devices.codec import MAX_LINE_BYTES, Row, codec_for
from ..devices.layout import Layout
from .cables import AlarmCable, Can

_NUMBER = r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?(?![\d.]|,\d)|[-+]?(?i:nan|inf))"
_ACK = re.compile(r"\bACK (\d{1,18})\b")
_USED = re.compile(r"\bUSED (\w{1,40}) (\d{1,18})\s*$")


class TextDecoder:
    """Literal text within lines that end in LF, CR or both."""

    def __init__(self, alarm: AlarmCable) -> None:
        self.pending = b""
        self._ready = alarm.ready
        # The longer text goes first, as it may hold the other: "NO ALARM" and "ALARM".
        self._states = sorted([(alarm.on, True), (alarm.off, False)], key=lambda state: -len(state[0]))
        self._score, self._time = (
            text and re.compile(_NUMBER.join(map(re.escape, text.split("{value}"))))
            for text in (alarm.score, alarm.time)
        )

    @property
    def unfinished(self) -> bool:
        """A line lacks its end, and it is no mere prompt."""
        return len(self.pending) >= MAX_LINE_BYTES or any(text.encode() in self.pending for text, _ in self._states)

    def feed(self, data: bytes) -> list[Answer]:
        *lines, rest = re.split(rb"[\r\n]", self.pending + data)
        self.pending = rest[:MAX_LINE_BYTES]
        return [self._read(line[:MAX_LINE_BYTES].decode(errors="replace")) for line in lines if line.strip()]

    def _read(self, line: str) -> Answer:
        score, time, ack = (pattern.search(line) if pattern else None for pattern in (self._score, self._time, _ACK))
        return Answer(
            ready=bool(self._ready) and self._ready in line,
            alarm=next((state for text, state in self._states if text in line), None),
            score=float(score[1]) if score else None,
            time_s=float(time[1]) if time else None,
            ack=int(ack[1]) if ack else None,
            used=(used[1], int(used[2])) if (used := _USED.search(line)) else None,
        )


class Flag(Section):
    """True if the field, under its mask, equals `equals`; without that, if it is not 0."""

    field: str
    mask: int = -1
    equals: int | None = None


class Number(Section):
    field: str
    scale: float = 1.0
    offset: float = 0.0


class StatusProfile(Section):
    format: Literal[1] = 1
    description: str = ""
    frame: Layout
    ready: Flag | None = Field(None, description="Any good frame says so, unless given")
    alarm: Flag
    score: Number | None = None
    time: Number | None = None
    ack: Number | None = None

    @model_validator(mode="after")
    def _names_its_fields(self) -> Self:
        for name in ("ready", "alarm", "score", "time", "ack"):
            part = getattr(self, name)
            if part and self.frame.slot(part.field).type == "f32" and name not in ("score", "time"):
                raise ValueError(f"{name}.field: got {part.field!r}, an f32; allowed: a field of whole numbers")
        return self


class StatusFrameDecoder:
    def __init__(self, profile: StatusProfile) -> None:
        self.profile, self._codec = profile, codec_for(profile.frame)

    def feed(self, data: bytes) -> list[Answer]:
        return [self._read(row) for row in self._codec.feed(data)]

    def _read(self, row: Row) -> Answer:
        profile, counts = self.profile, dict(zip(self.profile.frame.names, row, strict=True))

        def flag(part: Flag) -> bool:
            count = counts[part.field] & part.mask
            return bool(count if part.equals is None else count == part.equals)

        def number(part: Number | None) -> float | None:
            return None if part is None else float(counts[part.field] * part.scale + part.offset)

        ready, ack = profile.ready is None or flag(profile.ready), number(profile.ack)
        said = flag(profile.alarm), number(profile.score), number(profile.time), None if ack is None else round(ack)
        return Answer(ready, *said, unready=not ready)


def decoder_for(alarm: AlarmCable, folder: Path, can: Can | None = None) -> Decoder:
    if alarm.signals and can:
        return CanDecoder(Dbc(folder / can.dbc), alarm.signals, can.build(folder).identifiers, ready=not alarm.ready)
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
