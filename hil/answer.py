"""What a unit's message means, however it was sent."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Answer:
    """One message of a unit. What it leaves as None stays as it was."""

    ready: bool = False
    alarm: bool | None = None
    score: float | None = None
    time_s: float | None = None  # the drive time that it is about
    ack: int | None = None  # in lockstep, the step that is done, or its lowest byte
    used: tuple[str, int] | None = None  # a resource, and how much of it
    unready: bool = False  # it has a flag for being ready, and that flag is clear


class Decoder(Protocol):
    """Made anew for each drive."""

    def feed(self, data: bytes) -> Iterable[Answer]:
        """The messages that these bytes complete."""
