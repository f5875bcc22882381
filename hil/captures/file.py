"""The file that holds a drive's bytes both ways: a line of JSON, and then a record for each read and write."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import Final, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ...scenarios import InputError

BYTES_FILE, CONSOLE_FILE, CAN_FILE = "bytes.cap", "console.txt", "can.blf"
FORMAT: Final = "drowsebench capture 1"
MOST_BYTES = 64_000_000
RECORD_HEAD = struct.Struct("<dBBI")  # drive time, event, the link's place in the header, and the size of the data
_LONGEST_HEADER = 100_000


class LinkEvent(IntEnum):
    SENT = 0  # to the unit
    HEARD = 1  # from it
    STARTED = 2  # the unit was ready, and the drive began
    UNPLUGGED = 3
    PLUGGED = 4
    CUT = 5  # the file was full
    ENDED = 6  # a file without this or CUT is from a bench that was killed


class Chunk(NamedTuple):
    time_s: float  # of the drive, and 0 before it
    event: LinkEvent
    link: str
    data: bytes


class CaptureHeader(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    format: Literal["drowsebench capture 1"]
    links: tuple[str, ...] = Field(min_length=1)
    alarm_link: str
    clock: Literal["realtime", "lockstep"]
    time_scale: float = Field(gt=0)


@dataclass(frozen=True)
class Capture:
    header: CaptureHeader
    chunks: tuple[Chunk, ...]

    @property
    def end_s(self) -> float:
        return self.chunks[-1].time_s if self.chunks else 0.0

    @cached_property
    def drive(self) -> tuple[Chunk, ...]:
        """The chunks from the moment at which the unit was ready; none if it never was."""
        starts = (place for place, chunk in enumerate(self.chunks) if chunk.event == LinkEvent.STARTED)
        return self.chunks[next(starts, len(self.chunks)) :]

    @property
    def shortfall(self) -> str | None:
        """Why it stops before its drive did, if it does."""
        last = self.chunks[-1].event if self.chunks else None
        if last == LinkEvent.CUT:
            return f"The capture was cut at {self.end_s:g} s, as it had reached its largest size."
        if last != LinkEvent.ENDED:
            return f"The capture breaks off at {self.end_s:g} s: the bench was killed, or could not write on."
        return None

    def sent(self, link: str) -> bytes:
        """All that the bench wrote to this link."""
        return self._joined(LinkEvent.SENT, link)

    def heard(self, link: str) -> bytes:
        """All that the unit wrote to this link."""
        return self._joined(LinkEvent.HEARD, link)

    def answers(self) -> Iterator[tuple[float, bytes]]:
        """Each line that came on the alarm's link during the drive, with the time at which it ended."""
        rest = b""
        for chunk in self.drive:
            if chunk.event == LinkEvent.HEARD and chunk.link == self.header.alarm_link:
                *lines, rest = (rest + chunk.data).replace(b"\r", b"\n").split(b"\n")
                yield from ((chunk.time_s, line) for line in lines if line)
        if rest:
            yield self.end_s, rest

    def require_link(self, link: str) -> None:
        if link not in self.header.links:
            raise InputError(f"link: got {link!r}; allowed: {', '.join(self.header.links)}")

    def _joined(self, event: LinkEvent, link: str) -> bytes:
        self.require_link(link)
        return b"".join(chunk.data for chunk in self.chunks if chunk.event == event and chunk.link == link)


def read_capture(path: str | Path) -> Capture:
    """From a drive's folder, or the file in it. One that breaks off is read as far as it goes."""
    path = Path(path)
    if (path / CONSOLE_FILE).is_file() and not (path / BYTES_FILE).exists():
        raise InputError(
            f"{path}: only its console was kept, as it went well or the run had no room; drive it with --capture"
        )
    path = path / BYTES_FILE if path.is_dir() else path
    if not path.is_file():
        raise InputError(f"{path}: no such file; allowed: a drive's folder in a run's captures, or its {BYTES_FILE}")
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path}: is no capture, as those hold {MOST_BYTES // 1_000_000} MB at most")
    with path.open("rb") as file:
        try:
            header = CaptureHeader.model_validate_json(file.readline(_LONGEST_HEADER))
        except ValidationError:
            raise InputError(f"{path}: is no capture that this version of the bench can read") from None
        return Capture(header, tuple(_chunks(file.read(), header.links, path)))


def _chunks(records: bytes, links: tuple[str, ...], path: Path) -> Iterator[Chunk]:
    place, last_s = 0, 0.0
    while (start := place + RECORD_HEAD.size) <= len(records):
        time_s, event, link, size = RECORD_HEAD.unpack_from(records, place)
        if event > max(LinkEvent) or link >= len(links) or size > MOST_BYTES or not last_s <= time_s < 1e9:
            raise InputError(f"{path}: is damaged after {last_s:g} s of the drive")
        place, last_s = start + size, time_s
        if place <= len(records):
            yield Chunk(time_s, LinkEvent(event), links[link], records[start:place])
