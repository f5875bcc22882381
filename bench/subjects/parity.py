"""A unit, with the detector that it should implement beside it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from ...hil.devices.shipped import lacking_channels
from ...hil.units.file import Unit
from ...hil.units.status import Watcher
from ...pipeline import Signal
from ...pipeline.stepping import Response
from ...scenarios import InputError
from ...synth import Drive
from ..drives.targets import Source
from ..hashing import hash_files
from ..scoring.parity import compare_responses
from .direct import Direct
from .options import SubjectOptions
from .subject import Profile
from .unit import OutsideUnit

_MOVE_FRAMES = ("delay", "bursts", "clock-drift")


@dataclass(frozen=True)
class UnitAgainstDetector:
    """The unit is what is scored. The detector gets the samples that reached it: rounded, and with the same gaps."""

    unit: OutsideUnit
    detector: Direct
    score_tolerance: float | None = None

    @classmethod
    def of(cls, options: SubjectOptions) -> Self:
        unit = OutsideUnit.of(options)
        detector = Direct.of(
            SubjectOptions(detector=options.against, params=options.params, timeout_s=options.timeout_s)
        )
        return cls(unit, detector, options.score_tolerance)

    @property
    def runs_users_code(self) -> bool:
        return self.unit.runs_users_code or self.detector.runs_users_code

    def load(self) -> None:
        self.detector.load()

    @property
    def name(self) -> str:
        return self.unit.name

    def prepare(self, sources: Sequence[Source], jobs: int | None, announce: Callable[[str], None]) -> int | None:
        return self.unit.prepare(sources, jobs, announce)

    def watched_by(self, watch: Watcher) -> Self:
        return replace(self, unit=self.unit.watched_by(watch))

    def wiring(self) -> Unit:
        return self.unit.wiring()

    def keeping_in(self, folder: Path) -> Self:
        return replace(self, unit=self.unit.keeping_in(folder))

    def profile(self) -> Profile:
        unit, detector = self.unit.profile(), self.detector.profile()
        sent = set(unit.channels) - set(unit.optional_channels)
        if lacking := lacking_channels(sent, detector.channels, detector.optional_channels, detector.context_channels):
            raise InputError(f"--against: {self.detector.name} needs {lacking}, which no device of {self.name} sends")
        return replace(
            unit,
            digest=hash_files([], unit.digest + detector.digest),
            files=unit.files + detector.files,
            package=detector.package,
            trained_on=detector.trained_on,
        )

    def respond(self, drive: Drive) -> tuple[Response, dict[str, Signal]]:
        keeping = self.unit.keeping
        said, received = replace(self.unit, keeping=replace(keeping, always_bytes=True)).respond(drive)
        expected, _ = self.detector.respond(replace(drive, signals=received, faults=()))
        parity = compare_responses(
            said,
            expected,
            drive.duration_s,
            against=self.detector.name,
            step_s=self.detector.needs().step_s,
            with_scores=bool(self.unit.unit.alarm.score) or not np.isnan(said.score).all(),
            tolerance=self.score_tolerance,
        )
        notices = list(said.diagnostics["notices"])
        if parity.scores is None:
            compared = "alarms and states" if parity.states else "alarms"
            notices.append(f"only {compared} were compared, as the unit or the detector gave no scores")
        if parity.partings and (moved := sorted({fault.kind for fault in drive.faults} & set(_MOVE_FRAMES))):
            notices.append(
                f"{self.detector.name} got on time the samples that {' and '.join(moved)} moved for the unit, "
                "so they may part without a bug"
            )
        if parity.partings and self.unit.hides_its_rounding():
            notices.append(
                f"{self.detector.name} got the samples unrounded, as the device's class has no quantise(), "
                "so they may part without a bug"
            )
        if all(check.passed for check in parity.checks()):
            said = keeping.went_well(said)
        found = parity.as_diagnostics() | {"notices": notices}
        return replace(said, diagnostics=said.diagnostics | found), received
