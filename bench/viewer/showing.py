"""All that the window shows of a drive, worked out before it opens."""

from dataclasses import dataclass, field, replace

import numpy as np

from ...hil.samples import apply_faults, refuse_wire_faults
from ...pipeline.signals import Floats
from ...scenarios import Scoring
from ...scenarios.faults import KINDS
from ...synth import Drive
from ..drives.targets import Source
from ..scoring.outcome import Outcome
from ..scoring.spans import joined, overlap
from ..scoring.truth import drive_truth
from .course import Course

WHEEL_GAIN = 5  # at speed a wheel turns by a degree or two, which would not show
_WINDING_DEG = 20  # a drive whose wheel is often beyond this is drawn without that gain


@dataclass(frozen=True, eq=False)
class Showing:
    title: str
    drive: Drive  # with its signals as the detector gets them
    course: Course
    rules: Scoring
    detector: str | None
    alarms: Floats  # rows of start and end
    scores: Floats  # each second, NaN where there was none
    onsets_s: Floats
    false_alarms: Floats  # rows of start and end, joined as they are for scoring
    wheel_gain: int
    without_detector: str = "no --detector"  # is shown in its place
    broke_at_s: float | None = None  # nothing is known of the alarm after this
    namings: Floats = field(default_factory=lambda: np.empty((0, 3)))  # rows of start, end and the depth of a state

    @property
    def closures_s(self) -> Floats:
        """Rows of start and end; none where they are not known."""
        known_s = self.drive.truth.closures_s
        return np.empty((0, 2)) if known_s is None else known_s


def prepare(source: Source, rules: Scoring, detector: str | None, outcome: Outcome | None) -> Showing:
    """`outcome` is the detector's on this drive, if there is a detector."""
    drive = source.load()
    refuse_wire_faults(drive.faults)
    alarms, scores = np.empty((0, 2)), np.full(int(drive.duration_s), np.nan)
    if outcome:
        alarms, drive = outcome.alarms, replace(drive, notices=tuple(outcome.notices))
        scores = scores if outcome.scores is None else outcome.scores
    title = source.name if source.driver is None else f"{source.name}, driver {source.driver}"
    showing = showing_of(drive, title=title, rules=rules, detector=detector, alarms=alarms, scores=scores)
    return showing if outcome is None or outcome.namings is None else replace(showing, namings=outcome.namings)


def showing_of(
    drive: Drive, *, title: str, rules: Scoring, detector: str | None, alarms: Floats, scores: Floats
) -> Showing:
    sample_faults = [fault for fault in drive.faults if not KINDS[fault.kind].needs_wires]
    onsets_s = np.empty(0)
    false_alarms = np.empty((0, 2))
    if drive.kss:
        truth = drive_truth(drive, rules)
        onsets_s = np.array([episode.onset_s for episode in truth.episodes])
        false_alarms = joined(overlap(alarms, truth.alert_spans), rules.alarm_gap)
    angle_deg = drive.signals["steering"].values if "steering" in drive.signals else np.zeros(1)
    return Showing(
        title=title,
        drive=replace(drive, signals=apply_faults(drive.signals, sample_faults)),
        course=Course.of(drive),
        rules=rules,
        detector=detector,
        alarms=alarms,
        scores=scores,
        onsets_s=onsets_s,
        false_alarms=false_alarms,
        wheel_gain=1 if np.mean(np.abs(angle_deg) > _WINDING_DEG) > 0.05 else WHEEL_GAIN,
    )
