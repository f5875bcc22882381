"""What a unit's message means, however it was sent."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, Protocol

from ..pipeline.detector import STATES, State

NamedState = Literal["none", State]  # "none" ends a state
NAMED_STATES: tuple[NamedState, ...] = ("none", *STATES)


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
    alive: bool = False  # a sign of life, which need say nothing else
    unavailable: str | None = None  # its words for having no alarm state to give, such as "fault"
    state: NamedState | None = None

    @property
    def shows_work(self) -> bool:
        """Whether it tells of the drive. A unit that does nothing can still be ready, and acknowledge steps."""
        return self.alive or any(each is not None for each in (self.alarm, self.score, self.time_s, self.state))

    @property
    def meaning(self) -> str:
        """What it says of the unit's state, in words."""
        parts = [
            "not ready" if self.unready else "ready" if self.ready else None,
            self.unavailable or (None if self.alarm is None else f"alarm {'on' if self.alarm else 'off'}"),
            None if self.score is None else f"score {self.score:.6g}",
            self.state and f"state {self.state}",
        ]
        return ", ".join(filter(None, parts))


EMPTY_ANSWER, JUST_READY = Answer(), Answer(ready=True)


@dataclass(frozen=True)
class NotUnderstood:
    """Something that a unit said, and that its unit file gives no meaning."""

    text: str
    resembles: bool | None = None  # the alarm state that it would give, but for its case and punctuation


@dataclass(frozen=True)
class UnknownState:
    """A word or a code in the place of a state, that stands for none."""

    text: str
    may_be_chatter: bool = False  # its unit file says nothing of states


Message = Answer | NotUnderstood | UnknownState


class Decoder(Protocol):
    """Made anew for each drive."""

    def feed(self, data: bytes) -> Iterable[Message]:
        """The messages that these bytes complete."""
