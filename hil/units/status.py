"""How a drive of a unit stands: for whoever watches it, and for the record if it fails."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from ...pipeline.detector import State
from ..wires.links import UnitError

Stage = Literal["opening", "resetting", "starting", "playing", "ending", "done"]
SAMPLE_BYTES = 1024


@dataclass(frozen=True)
class LinkStatus:
    address: str
    sent_bytes: int = 0
    dropped_bytes: int = 0
    heard_bytes: int = 0
    first_sent: bytes = b""  # no more than SAMPLE_BYTES
    first_heard: bytes = b""


@dataclass(frozen=True, kw_only=True)
class DriveStatus:
    stage: Stage
    duration_s: float
    board: str | None = None
    time_s: float = 0.0  # of the drive
    ready: bool = False
    alarm: bool = False
    score: float | None = None
    state: State | None = None
    reported_time_s: float | None = None  # the last time that the unit gave
    lateness_s: float = 0.0  # of the bench's last write, in wall time
    understood_s: float | None = None  # the drive time of its last message that was understood
    links: dict[str, LinkStatus] = field(default_factory=dict)
    alarm_link: str | None = None  # the name of the link on which it answers
    heard: dict[str, Any] = field(default_factory=dict)  # what was understood of its answers, and what was not
    exit_status: int | None = None  # of the unit's program, if that ended before the drive did
    alarms: list[list[float]] | None = None  # the start and end of each so far, once the drive has been stopped
    banner: str = ""
    version: str | None = None
    capture: dict[str, Any] = field(default_factory=dict)  # whether its bytes are kept, and where a file was cut

    @property
    def diagnostics(self) -> dict[str, Any]:
        """The entries of a drive's diagnostics that say what ran it, what is kept of it, and how far it came."""
        entries = {"board": self.board, "banner": self.banner, "version": self.version, "capture": self.capture}
        until_break = {} if self.alarms is None else {"broke_at_s": self.time_s, "alarms_until_then": self.alarms}
        return {name: value for name, value in entries.items() if value} | until_break


Watcher = Callable[[DriveStatus], None]


class LateBenchError(UnitError):
    """This machine could not keep time, which is no fault of the unit."""


class DriveError(UnitError):
    """A drive failed in an ordinary way, so its message tells all and a traceback would add nothing."""

    def __init__(self, message: str, status: DriveStatus, bench_was_late: bool = False) -> None:
        super().__init__(message)
        self.status = status
        self.bench_was_late = bench_was_late

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.status, self.bench_was_late)
