"""The subject that is handed the samples: a detector that the bench calls itself, without wires."""

import pickle
import sys
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self
from uuid import uuid4

import cloudpickle  # type: ignore[import-untyped]

from ...hil import samples
from ...hil.devices.shipped import USUAL_LINES
from ...hil.notices import Notice, as_diagnostics
from ...pipeline import Detector, Signal
from ...pipeline.beats import BEATS
from ...pipeline.detector import Needs, closed_after
from ...pipeline.loading import detector_files, model_file, with_params
from ...pipeline.models import TrainedDetector
from ...pipeline.stepping import Response, respond
from ...scenarios import InputError
from ...synth import Drive
from ..drives.targets import Source
from ..hashing import hash_files
from ..workers import watchdog
from . import recorder
from .compiled import CompiledDetector, is_compiled, load_any_detector
from .options import SubjectOptions
from .subject import Profile, named_files

IMPORT_TIMEOUT_S = 120.0  # at least; a large library can take long to load
USUAL_TIMEOUT_S = 30.0

_makers: dict[str, Callable[[], Detector]] = {}  # what this process has loaded, by each subject's token


@dataclass(frozen=True, kw_only=True)
class Direct:
    name: str
    pickled: bytes  # the detector and its parameters: unpickling them runs the user's code, which `load` must see
    runs_users_code: bool
    timeout_s: float
    quantise: bool = False
    token: str = field(default_factory=lambda: uuid4().hex)

    @classmethod
    def of(cls, options: SubjectOptions) -> Self:
        if options.detector is None:
            raise InputError("nothing to test: give --detector or --unit")
        if options.via == "direct" and (options.clock is not None or options.time_scale is not None):
            raise InputError("--clock and --time-scale: are for a run with --via hil or --unit")
        detector = str(options.detector) if isinstance(options.detector, Path) else options.detector
        return cls(
            name=detector if isinstance(detector, str) else getattr(detector, "__name__", "detector"),
            pickled=cloudpickle.dumps((detector, dict(options.params))),
            runs_users_code=not isinstance(detector, str) or is_compiled(detector) or not model_file(detector),
            timeout_s=options.timeout_s or USUAL_TIMEOUT_S,
            quantise=options.quantise,
        )

    @property
    def given(self) -> tuple[str | Callable[..., Detector], dict[str, Any]]:
        """The detector and its parameters."""
        detector, params = pickle.loads(self.pickled)
        return detector, params

    def load(self) -> None:
        self.maker()

    def prepare(self, sources: Sequence[Source], jobs: int | None, announce: Callable[[str], None]) -> int | None:
        for source in sources:
            samples.refuse_wire_faults(source.faults, f"{source.name}: faults")
        return jobs

    def profile(self) -> Profile:
        with self._made() as detector:
            profile = self._profile_of(detector)
            if self._suit(detector, [BEATS]) and BEATS in detector.channels:
                return replace(profile, on_beats=self._profile_of(detector))
            return profile

    def _suit(self, detector: Detector, offered: Collection[str]) -> bool:
        """Lets a model choose its members for these channels, unless they pass a device. Returns whether it did."""
        if not isinstance(detector, TrainedDetector) or self.quantise:
            return False
        detector.suit(offered)
        return True

    def _profile_of(self, detector: Detector) -> Profile:
        given, params = self.given
        needs = Needs.of(detector)
        model = detector.model if isinstance(detector, TrainedDetector) else None
        files = [*_source_files(given, detector), *named_files(list(params.values()))]
        # Only plain values have a text that says all about them: that of a large array leaves out its middle.
        plain = _is_plain(params)
        settings = repr((Path(self.name).name, sorted(params.items()) if plain else cloudpickle.dumps(params)))
        return Profile(
            channels=needs.channels,
            optional_channels=needs.optional_channels,
            context_channels=tuple(getattr(detector, "context_channels", ())),
            digest=hash_files(files, settings),
            files=tuple(files),
            package=_package_of(detector),
            trained_on=model.trained_on if model else None,
            needs=needs,
            ready_when="it scores" if model else "it answers",
            opaque=not (plain and isinstance(given, str)),  # a class made in Python may have closed over anything
        )

    def respond(self, drive: Drive) -> tuple[Response, dict[str, Signal]]:
        with self._made() as detector:
            self._suit(detector, drive.signals)
            needs = Needs.of(detector)
            signals, notices = self._received(drive, [name for name in needs.channels if name in drive.signals])
            notices += _notices_of(detector, signals)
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

    def maker(self) -> Callable[[], Detector]:
        """A function that makes the detector. Its code is loaded once in each process that asks."""
        if self.token not in _makers:
            with watchdog(max(self.timeout_s, IMPORT_TIMEOUT_S)):
                detector, params = self.given
                if isinstance(detector, str):
                    _makers[self.token] = load_any_detector(detector, params)
                else:
                    _makers[self.token] = with_params(detector, params, self.name)
        return _makers[self.token]

    def make(self) -> Detector:
        make = self.maker()
        with watchdog(self.timeout_s):
            return make()

    def needs(self) -> Needs:
        with self._made() as detector:
            return Needs.of(detector)

    def notices(self, signals: Mapping[str, Signal]) -> list[Notice]:
        """What the user must know of how the detector takes these signals."""
        return _notices_of(self.make(), signals) if is_compiled(self.name) else []

    @contextmanager
    def _made(self) -> Iterator[Detector]:
        """A new detector, which is closed afterwards. That may hang too."""
        with ExitStack() as closing, closed_after(self.make()) as detector:
            try:
                yield detector
            finally:
                closing.enter_context(watchdog(self.timeout_s))

    def _received(self, drive: Drive, read: list[str]) -> tuple[dict[str, Signal], list[Notice]]:
        """The signals after the faults and the rounding, and what the user must know about those."""
        signals = samples.apply_faults(drive.signals, drive.faults)
        notices = samples.idle_faults(drive.faults, read, USUAL_LINES.values(), drive.duration_s)
        if not self.quantise:
            return signals, notices
        rounded = samples.quantise({name: signals[name] for name in read})
        return signals | rounded, notices + samples.misfits(signals, rounded)


def recorded_maker(subject: Direct, log: Path | None) -> Callable[[], Detector]:
    """For a process that the worker has started: what the detector loads there goes into the worker's log."""
    if log:
        recorder.start_recording(log)
    return subject.maker()


def _notices_of(detector: Detector, signals: Mapping[str, Signal]) -> list[Notice]:
    return detector.notices(signals) if isinstance(detector, CompiledDetector) else []


def _source_files(given: object, detector: Detector) -> list[Path]:
    if isinstance(given, str):
        return [Path(given)] if is_compiled(given) else detector_files(given)
    code = getattr(detector.update, "__code__", None)
    return named_files([code.co_filename] if code else [])


def _package_of(detector: Detector) -> Path | None:
    """The folder of the top package that defines the detector's class, or its file if it is in none."""
    top = sys.modules.get(type(detector).__module__.partition(".")[0])
    if top is None or top.__name__ == "drowsebench":
        return None
    place = next(iter(getattr(top, "__path__", ())), getattr(top, "__file__", None))
    return Path(place) if place else None


def _is_plain(value: object) -> bool:
    if isinstance(value, dict | list | tuple):
        return all(map(_is_plain, value.values() if isinstance(value, dict) else value))
    return value is None or isinstance(value, str | int | float | Path)
