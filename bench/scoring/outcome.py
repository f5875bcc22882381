"""What a drive leaves behind for scoring."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...pipeline.signals import Floats
from ...scenarios import Scoring
from .truth import GroundTruth, ground_truth

EXCERPT_HZ = 16
EYE_EXCERPT_HZ = 60


@dataclass(frozen=True, eq=False)
class Outcome:
    """All that scoring and reports need of a drive, without its signals."""

    duration_s: float
    alarms: Floats  # rows of start and end
    levels: NDArray[np.int8] | None  # the true KSS each second, rounded
    scores: Floats | None = None  # each second, NaN where there was none
    slow: Floats | None = None  # spans under the activation speed, if the rules have one
    departures_s: Floats | None = None  # None where they are not known
    closures_s: Floats | None = None  # rows of start and end; None where they are not known
    namings: Floats | None = None  # rows of start, end and depth; None if no state was named
    first_block_s: float = 0.0  # when the detector's window is first full
    first_decision_s: float | None = 0.0  # None if it never decided
    said_all_is_well: bool = True  # it decided on no alarm while there was none
    repeated_an_alarm: bool = False  # it decided on an alarm while there was one
    no_signal: Floats = field(default_factory=lambda: np.empty((0, 2)))  # spans without any channel that it reads
    lost_share: float | None = None
    alarms_without_faults: Floats | None = None
    reports: Floats = field(default_factory=lambda: np.empty((0, 2)))
    marks: list[tuple[str, float, float]] = field(default_factory=list)  # events and faults
    traits: dict[str, float] = field(default_factory=dict)  # of a generated driver
    road: str | None = None  # the name of a generated drive's track
    vehicle: str | None = None
    participant: str | None = None  # who drove a recording, if that is known
    speeds_kmh: NDArray[np.float32] | None = None  # each second
    curvatures_per_m: NDArray[np.float32] | None = None  # each second
    faults: list[tuple[str, float, float, str]] = field(default_factory=list)  # kind, start, end, and what it did
    excerpts_s: Floats = field(default_factory=lambda: np.empty(0))  # where each excerpt starts
    excerpts: NDArray[np.float32] | None = None  # by excerpt, then by `excerpt_channels`, then by sample
    excerpt_channels: list[str] = field(default_factory=list)
    eye_excerpts_s: Floats | None = None  # as the three above, for the camera's channels, which keep their own rate
    eye_excerpts: NDArray[np.float16] | None = None
    eye_channels: Sequence[str] = ()
    missing_channels: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    diagnostics: dict[str, Any] = field(default_factory=dict)

    def truth(self, rules: Scoring) -> GroundTruth:
        """The ground truth of a drive that has a KSS."""
        assert self.levels is not None
        return ground_truth(self.levels, self.duration_s, rules, self.slow, self.departures_s)
