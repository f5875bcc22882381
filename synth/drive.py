"""A drive: signals, and as much of the truth behind them as is known."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ..pipeline.signals import Floats, Signal
from ..scenarios.faults import Fault
from .random_streams import Split

SHORTEST_CLOSURE_S = 0.5


@dataclass(frozen=True)
class TrueEvent:
    """An event as it turned out for this driver."""

    kind: str
    start_s: float
    end_s: float
    size: float = 1.0
    scripted: bool = False
    channel: str | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Route:
    """Where the vehicle truly was, and the road there. Each array has four samples a second."""

    vehicle: str
    vehicle_size_m: tuple[float, float]  # its length and width
    distance_m: Floats  # along the road
    speed_mps: Floats
    across_m: Floats  # left of the centre of the usual lane
    curvature_per_m: Floats  # left positive
    lane_width_m: Floats
    lanes: Floats  # in the vehicle's direction


@dataclass(frozen=True, eq=False)
class Truth:
    """The true beats, breaths, events and eye closures."""

    beats_s: Floats = field(default_factory=lambda: np.empty(0))  # pulse peaks
    breaths_s: Floats = field(default_factory=lambda: np.empty(0))  # ends of inhalation
    events: tuple[TrueEvent, ...] = ()
    traits: dict[str, float] = field(default_factory=dict)
    route: Route | None = None  # None where it is not known, as are the next two
    departures_s: Floats | None = None  # when a tyre reached a line that the driver did not mean to cross
    closures_s: Floats | None = None  # rows of start and end: each time the eyes were truly shut for 0.5 s or more


@dataclass(frozen=True)
class Origin:
    """What identifies a generated drive."""

    scenario_hash: str  # it covers the world too, unless that is the default
    driver: int
    seed: int
    split: Split
    generator: int
    track: str
    take: int = 0
    world: str = "central"  # its name


@dataclass(frozen=True, kw_only=True)
class BusLog:
    """The CAN log that a recording was read from, by the signals that a unit file names."""

    path: Path
    encoding: str
    mapping: str  # a hash of the unit file's DBC and signals
    buses: dict[str, str]  # of each channel that was read so
    start_s: float = 0.0  # the time in the log at which the drive starts

    def later_by(self, time_s: float) -> "BusLog":
        return replace(self, start_s=self.start_s + time_s)


@dataclass(frozen=True, eq=False)
class Drive:
    """The signals of one drive, with what is known of its truth."""

    name: str
    signals: dict[str, Signal]
    kss: Signal | None = None  # the truth, once a second
    reports: Floats = field(default_factory=lambda: np.empty((0, 2)))  # self-reported: rows of time and KSS
    truth: Truth = Truth()
    origin: Origin | None = None  # None for a recording
    faults: tuple[Fault, ...] = ()  # not yet applied to the signals; each draw in them is already a number
    notices: tuple[str, ...] = ()
    person: str | None = None  # who drove a recording, if that is known
    bus_log: BusLog | None = None

    @property
    def duration_s(self) -> float:
        return min(signal.duration_s for signal in self.signals.values())
