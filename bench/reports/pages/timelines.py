"""One drive over time, as the values that timeline.js draws."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ....pipeline.detector import State
from ....pipeline.signals import Floats
from .charts import Colour


@dataclass(frozen=True, kw_only=True, eq=False)
class SubjectTrack:
    """How one subject answered the drive."""

    name: str
    colour: Colour
    alarms: Floats  # rows of start and end
    false_alarms: Floats  # the parts of them that lie in alert time
    scores: Floats | None = None  # each second, NaN where there was none
    states: Mapping[State, Floats] = field(default_factory=dict)  # the spans of each that it named, from the lightest
    false_states: Mapping[State, Floats] = field(default_factory=dict)  # the parts of them that are false


@dataclass(frozen=True, kw_only=True, eq=False)
class SpanLane:
    """The times of one kind of event or fault. Each kind has a lane of its own, so that no name covers another."""

    name: str
    kind: Literal["episode", "in time", "closure", "missed", "unscored", "event", "fault", "parting"]
    spans: Floats
    detail: str = ""


@dataclass(frozen=True, kw_only=True, eq=False)
class SignalPiece:
    channel: str
    unit: str
    start_s: float
    rate_hz: float
    values: NDArray[np.floating]


@dataclass(frozen=True, kw_only=True)
class Bookmark:
    """A button that zooms to this time."""

    what: str
    time_s: float
    tone: Literal["good", "warning", "bad", "grey"]


@dataclass(frozen=True, kw_only=True)
class DriveCommands:
    subject: str
    replay: str
    view: str  # the page adds --at; empty where the results' folder is unknown


@dataclass(frozen=True, kw_only=True, eq=False)
class DriveTimeline:
    title: str
    story: Sequence[str] = ()  # what happened, in sentences
    duration_s: float = 0.0  # 0 for a drive that broke, of which nothing is drawn
    kss_from_s: Mapping[int, int] = field(default_factory=dict)  # the level from each second at which it changes
    drowsy_kss: int = 8
    tracks: Sequence[SubjectTrack] = ()
    lanes: Sequence[SpanLane] = ()
    signals: Sequence[SignalPiece] = ()
    bookmarks: Sequence[Bookmark] = ()
    facts: Sequence[tuple[str, str]] = ()  # names and values, such as the driver's traits
    traceback: str = ""
    commands: Sequence[DriveCommands] = ()  # of each subject; the page shows the first until another is chosen
