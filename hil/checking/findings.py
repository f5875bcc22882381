"""What the check of one board found."""

from dataclasses import dataclass
from typing import Literal

Cause = Literal[
    "a missing port",
    "a busy port",
    "the baud rate",
    "crossed wires",
    "other words",
    "the unit does not start",
    "the unit does not read",
    "the unit has stopped",
    "the unit's time",
]


@dataclass(frozen=True)
class Trouble:
    cause: Cause  # the likeliest
    evidence: str
    advice: str = ""


@dataclass(frozen=True, kw_only=True)
class LineFindings:
    name: str
    address: str
    sent: str
    heard: str
    understood: str


@dataclass(frozen=True, kw_only=True)
class Findings:
    board: str | None
    trouble: Trouble | None
    banner: str = ""
    version: str | None = None
    played_s: float = 0.0  # of drive time
    lines: tuple[LineFindings, ...] = ()
    unverified: tuple[str, ...] = ()  # what a pass does not show
    is_alive: bool = False  # it got ready, and did nothing for which a run would break off a drive
