"""The subject that is handed the samples: a detector in the worker's own process."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from ...hil import samples
from ...hil.devices.shipped import USUAL_LINES
from ...hil.notices import Notice, as_diagnostics
from ...pipeline import Detector, Signal, load_detector
from ...pipeline.detector import Needs
from ...pipeline.loading import detector_files, with_params
from ...pipeline.models import TrainedDetector
from ...pipeline.stepping import Response, respond
from ...synth import Drive
from ..drives.targets import Source
from ..hashing import hash_files
from ..workers import watchdog
from .subject import Profile, named_files

IMPORT_TIMEOUT_S = 120.0  # at least; a large library can take long to load


@dataclass(frozen=True)
class Direct:
    detector: str | Callable[..., Detector]
    params: Mapping[str, Any]
    timeout_s: float
    quantise: bool = False

    @property
    def name(self) -> str:
        return self.detector if isinstance(self.detector, str) else getattr(self.detector, "__name__", "detector")

    def prepare(self, sources: Sequence[Source], jobs: int | None, announce: Callable[[str], None]) -> int | None:
        for source in sources:
            samples.refuse_wire_faults(source.faults, f"{source.name}: faults")
        return jobs

    def profile(self) -> Profile:
        detector = self.make()
        needs = Needs.of(detector)
        trained_on = detector.model.trained_on if isinstance(detector, TrainedDetector) else None
        files = [*self._files(detector), *named_files(list(self.params.values()))]
        settings = repr((Path(self.name).name, sorted(self.params.items())))
        return Profile(needs.channels, needs.optional_channels, hash_files(files, settings), trained_on, tuple(files))

    def respond(self, drive: Drive) -> tuple[Response, dict[str, Signal]]:
        detector = self.make()
        needs = Needs.of(detector)
        signals, notices = self._received(drive, [name for name in needs.channels if name in drive.signals])
        started_s = time.process_time()
        # A trained model takes the drive in one call, which may also have kernels to compile.
        with watchdog(3600 if type(detector) is TrainedDetector else self.timeout_s) as tick:
            response = respond(detector, signals, tick)
        steps = max(int(drive.duration_s / needs.step_s), 1)
        timing = {"cpu_s": time.process_time() - started_s, "steps": steps}
        if not len(response.time_s):
            notices.append(
                Notice("the detector never gave a decision: update returned None, or its window never filled")
            )
        return replace(response, diagnostics=timing | (as_diagnostics(notices) if notices else {})), signals

    @property
    def loader(self) -> Callable[[], Callable[[], Detector]]:
        """Loads the detector's code, in whichever process calls it."""
        if isinstance(self.detector, str):
            return partial(load_detector, self.detector, self.params)
        return partial(with_params, self.detector, self.params, self.name)

    def make(self) -> Detector:
        with watchdog(max(self.timeout_s, IMPORT_TIMEOUT_S)):
            factory = self.loader()
        with watchdog(self.timeout_s):
            return factory()

    def _received(self, drive: Drive, read: list[str]) -> tuple[dict[str, Signal], list[Notice]]:
        """The signals after the faults and the rounding, and what the user must know about those."""
        signals = samples.apply_faults(drive.signals, drive.faults)
        notices = samples.idle_faults(drive.faults, read, USUAL_LINES.values(), drive.duration_s)
        if not self.quantise:
            return signals, notices
        rounded = samples.quantise({name: signals[name] for name in read})
        return signals | rounded, notices + samples.misfits(signals, rounded)

    def _files(self, detector: Detector) -> list[Path]:
        if isinstance(self.detector, str):
            return detector_files(self.detector)
        code = getattr(detector.update, "__code__", None)
        return named_files([code.co_filename] if code else [])
