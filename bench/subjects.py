"""Whatever is under test: given a drive's signals, it returns alarms, scores and diagnostics."""

import hashlib
import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from ..hil import samples
from ..pipeline import Detector, Signal, load_detector
from ..pipeline.detector import Needs
from ..pipeline.loading import detector_files, model_file, with_params
from ..pipeline.models import TrainedDetector
from ..pipeline.models.model import Training
from ..pipeline.stepping import Response, respond
from ..scenarios import InputError
from ..synth import Drive
from .targets import Source
from .workers import watchdog

USUAL_TIMEOUT_S = 30.0  # the default of --timeout, which leaves a unit file its own
IMPORT_TIMEOUT_S = 120.0  # at least; a large library can take long to load


@dataclass(frozen=True)
class Profile:
    """What the bench must know about a subject before it drives."""

    channels: tuple[str, ...]
    optional_channels: tuple[str, ...]
    digest: str
    trained_on: Training | None = None


class Subject(Protocol):
    """`profile` and `respond` run in a worker, as they may crash."""

    @property
    def name(self) -> str: ...

    def prepare(self, sources: Sequence[Source], jobs: int | None, announce: Callable[[str], None]) -> int | None:
        """Refuse drives that this subject cannot take. Returns how many it takes at once; None for one a core."""

    def profile(self) -> Profile: ...

    def respond(self, drive: Drive) -> tuple[Response, dict[str, Signal]]:
        """What it said, and the signals as they reached it."""


def choose_subject(
    detector: str | Callable[..., Detector] | None,
    params: Mapping[str, Any],
    timeout_s: float,
    *,
    unit: str | Path | None,
    via: str,
    against: str | None,
    quantise: bool,
    clock: str | None,
    time_scale: float | None,
) -> Subject:
    if not 0 < timeout_s < 1e6:
        raise InputError(f"--timeout: got {timeout_s}; allowed: more than 0 seconds")
    for name, value, allowed in (("via", via, ("direct", "hil")), ("clock", clock, ("lockstep", "realtime"))):
        if value is not None and value not in allowed:
            raise InputError(f"--{name}: got {value!r}; allowed: {', '.join(allowed)}")
    if against is not None:
        raise InputError("--against: not available in this version; run the unit and the detector, and `compare` them")
    wired = unit is not None or via == "hil"
    if quantise and wired:
        raise InputError("--quantise: is for a direct run; on wires, the devices quantise")
    if not wired and (clock is not None or time_scale is not None):
        raise InputError("--clock and --time-scale: are for a run with --via hil or --unit")
    if unit is not None:
        if detector is not None or params or via == "hil":
            raise InputError("--unit: takes the place of --detector, --param and --via")
        from .wired import Outside

        return Outside.load(Path(unit), clock, time_scale, None if timeout_s == USUAL_TIMEOUT_S else timeout_s)
    if detector is None:
        raise InputError("nothing to test: give --detector or --unit")
    if isinstance(detector, str):
        model_file(detector)
    direct = Direct(detector, params, timeout_s, quantise)
    if wired:
        from .wired import BehindWires

        return BehindWires.around(direct, clock or "lockstep", time_scale)
    return direct


@dataclass(frozen=True)
class Direct:
    """A detector that is handed the samples."""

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
        return Profile(
            needs.channels, needs.optional_channels, digest(files, repr(sorted(self.params.items()))), trained_on
        )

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
        return replace(response, diagnostics=timing | ({"notices": notices} if notices else {})), signals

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

    def _received(self, drive: Drive, read: list[str]) -> tuple[dict[str, Signal], list[str]]:
        """The signals after the faults and the rounding, and what the user must know about those."""
        signals = samples.apply_faults(drive.signals, drive.faults)
        notices = samples.idle_faults(drive.faults, read, samples.USUAL_LINES.values(), drive.duration_s)
        if not self.quantise:
            return signals, notices
        rounded = samples.quantise({name: signals[name] for name in read})
        return signals | rounded, notices + samples.misfits(signals, rounded)

    def _files(self, detector: Detector) -> list[Path]:
        if isinstance(self.detector, str):
            return detector_files(self.detector)
        code = getattr(detector.update, "__code__", None)
        return named_files([code.co_filename] if code else [])


def named_files(values: Iterable[object]) -> list[Path]:
    """The files that these values name, such as weights."""
    files = []
    for value in values:
        if isinstance(value, list | tuple):
            files += named_files(value)
        elif isinstance(value, str | Path) and os.path.isfile(value):  # noqa: PTH113 (Path raises on a long text)
            files.append(Path(value))
    return files


def digest(files: Iterable[Path], text: str = "") -> str:
    """One hash of the contents of these files, and of `text`."""
    total = hashlib.sha256(text.encode())
    for path in files:
        with path.open("rb") as file:
            total.update(hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()
