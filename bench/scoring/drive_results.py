"""What results.json holds of each drive."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from ...pipeline.detector import State
from ...scenarios.metrics import METRICS
from ...scenarios.world_files import CENTRAL
from . import metrics
from .moments import Moment
from .record import Record, short_number
from .states import ClosureTally
from .tally import Tally

_ALWAYS_STORED = (
    *("episodes", "detected", "in_time", "censored", "in_time_rate", "latency_median_s", "latency_p90_s"),
    *("alert_hours", "false_alarms", "false_alarms_per_hour", "alarm_share_of_alert_time", "signal_lost_share"),
    *("accuracy", "balanced_accuracy", "recall", "precision", "auc"),
)


def _complete(values: metrics.Metrics) -> metrics.Metrics:
    """A metric that is newer than the file is undefined in it. A file that lacks an older one is damaged."""
    if lacking := [name for name in _ALWAYS_STORED if name not in values]:
        raise ValueError(f"lacks {lacking[0]}")
    return dict.fromkeys(METRICS) | values


Metrics = Annotated[metrics.Metrics, AfterValidator(_complete)]
Naming = tuple[float, float, State]  # the start and end of one run of a state


def person_of(scenario: str, driver: int | None, participant: str | None) -> str | int:
    """A value that is equal for the drives of one person. A recording of nobody known is a person of its own."""
    if driver is not None:
        return driver
    return scenario if participant is None else f"participant {participant.casefold()}"


class DriveName(Record):
    scenario: str
    driver: int | None  # None for a recording
    world: str | None = None  # None for a real recording, and before generator 2

    @property
    def label(self) -> str:
        where = "" if self.world in (None, CENTRAL.name) else f", in {self.world}"
        return self.scenario if self.driver is None else f"{self.scenario}, driver {self.driver}{where}"


class DriveResult(DriveName):
    hash: str  # of the scenario or the recording
    former_hashes: tuple[str, ...] = ()  # those of version 0.1 for the same text files, which depended on line ends
    participant: str | None = None  # who drove a recording, if that is known
    status: Literal["ok", "error"]
    error: str | None = None
    traceback: str | None = None
    duration_s: float | None = None
    alarms: list[tuple[float, float]] = Field(default_factory=list)
    metrics: Metrics
    tally: Tally | None = None
    namings: tuple[Naming, ...] = ()
    closures: ClosureTally | None = None  # None where they are not known
    idle_s: int = 0  # alert time that was left out, because the detector could not decide in it
    slow_s: int = 0  # time that was left out, because it was under the activation speed
    kss_from_s: dict[int, int] | None = None  # the rounded true KSS, from each second at which it changes
    missing_channels: list[str] = Field(default_factory=list)
    notices: list[str] = Field(default_factory=list)
    ddaw: str | None = None
    diagnostics: dict[str, Any] = Field(default_factory=dict)  # of a hardware run
    board: str | None = None  # of a pool, that ran it
    road: str | None = None
    vehicle: str | None = None
    events: dict[str, int] | None = None  # how many of each kind, with faults; None in an older file
    episodes: list[Moment] = Field(default_factory=list)  # one for each of the tally's
    false_alarms: list[Moment] = Field(default_factory=list)  # one for each that counts
    # Those that a scenario or world made differ from `Results.traits`.
    other_traits: dict[str, float] = Field(default_factory=dict)

    def __repr__(self) -> str:
        counts = ("episodes", "in_time", "false_alarms")
        found = ", ".join(f"{name}={short_number(self.metrics[name])}" for name in counts) if self.tally else "no KSS"
        return f"<{self.label}: {found if self.status == 'ok' else 'broke'}>"

    @property
    def broke(self) -> bool:
        """A drive for which no board was left is an error too, but did not break."""
        return self.status == "error" and self.diagnostics.get("driven", True)

    @property
    def key(self) -> tuple[str, int | None, str]:
        return self.scenario, self.driver, self.hash

    @property
    def person(self) -> str | int:
        return person_of(self.scenario, self.driver, self.participant)
