"""Which files are a drive, and who reads them."""

import hashlib
import os
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from ....pipeline import CHANNELS, Signal
from ....pipeline.signals import Flags, Floats
from ....scenarios import InputError
from ....scenarios.faults import Fault
from ....synth import Drive, RandomStreams
from ...hashing import hash_files
from .assembly import assemble
from .cropping import crop
from .folders import MANIFEST, read_folder, read_manifest
from .formats import SUFFIXES, files_of, is_recording, read_log, read_part
from .pauses import paused_seconds
from .ratings import unscored_notices
from .reading import Reading


@dataclass(frozen=True)
class Recording:
    """A drive that has yet to be read."""

    path: Path
    name: str
    driver: int | None = None
    faults: tuple[Fault, ...] = ()  # laid over the recording
    reading: Reading = field(default_factory=Reading)
    others: tuple[Path, ...] = ()  # further files of the same drive
    notices: tuple[str, ...] = ()

    @cached_property
    def digest(self) -> str:
        """Of the content and the way it is read. An untouched export of a run's drive has its scenario's."""
        if not self._generated:
            files = [file for path in (self.path, *self.others) for file in files_of(path)]
        elif self.reading == Reading() and (same := read_manifest(self.path).scenario_hash(self.path)):
            return same
        else:
            files = [self.path / name for name in (MANIFEST, *read_manifest(self.path).files)]
        log = files_of(self.reading.kss_file) if self.reading.kss_file else []
        return hash_files(files + log, self.reading.hashed_text)

    @property
    def rated(self) -> bool:
        if self.reading.kss:
            return True
        return read_manifest(self.path).rated if self._generated else self._whole().kss is not None

    def load(self, channels: Collection[str] = CHANNELS) -> Drive:
        """The drive, with every channel that it has, so that a refusal can name them. Unscored time has a NaN KSS."""
        drive = self._whole()
        if self.reading.constant_kss:
            drive = _rated_throughout(drive, self.reading.constant_kss)
        start_s, end_s = self.reading.span_s(self.name, drive.duration_s)
        paused = paused_seconds(drive) if drive.kss and not drive.origin else np.zeros(int(drive.duration_s), bool)
        if self.reading.span is not None:
            drive = crop(drive, start_s, end_s)
        drive = _without_truth_in(paused[start_s : int(end_s)], drive)
        laid_over = RandomStreams(f"{self.digest}/{self.driver}").settle(self.faults) if self.faults else ()
        return replace(drive, name=self.name, faults=drive.faults + laid_over, notices=drive.notices + self.notices)

    def fingerprint(self) -> tuple[list[str], float, float]:
        """A hash of each channel's samples over the whole recording, and the start and end of the part in use.

        A flat or empty channel has none: it would be the same in recordings that have nothing in common.
        """
        drive = self._whole()
        varying = [each.values for each in drive.signals.values() if _varies(each.values)]
        hashes = [hashlib.sha256(values.tobytes()).hexdigest() for values in varying]
        return hashes, *self.reading.span_s(self.name, drive.duration_s)

    @property
    def _generated(self) -> bool:
        return (self.path / MANIFEST).is_file()

    def _whole(self) -> Drive:
        reading = self.reading
        if self._generated:
            return read_folder(self.path, reading)
        paths = [self.path, *self.others]
        parts = [read_part(path, reading) for path in paths]
        if reading.kss_file:
            parts.append(read_log(reading.kss_file, reading))
        for mapped in reading.mappings:
            if mapped.label and not any(mapped in part.options for part in parts):
                others = "; ".join(notice for part in parts for notice in part.notices)
                raise InputError(
                    f"{self.path}: --column {mapped.quantity}: has no {mapped.label!r}; {others}".strip("; ")
                )
        if reading.rate_hz and all(part.timed for part in parts):
            raise InputError(
                f"{self.path}: has times of its own, so --rate does not apply; --column time= leaves them out"
            )
        return assemble(self.name, parts)


def _rated_throughout(drive: Drive, kss: float) -> Drive:
    notices = drive.notices
    if drive.kss:
        notices += (f"took --kss {kss:g}, not the recording's own ratings",)
    truth = Signal(np.full(int(drive.duration_s), kss), 1)
    return replace(drive, kss=truth, reports=np.empty((0, 2)), notices=notices)


def _without_truth_in(paused: Flags, drive: Drive) -> Drive:
    """The drive with no KSS in its pauses, and with notices of all the time that is not scored."""
    if drive.kss is None:
        return drive
    kss = np.where(paused, np.nan, drive.kss.values)
    notices = unscored_notices(np.isnan(kss), paused)
    if notices and np.isnan(kss).all():
        raise InputError(f"{drive.name}: has no time with both a rating and a signal; {'; '.join(notices)}")
    return replace(drive, kss=Signal(kss, 1), notices=(*drive.notices, *notices))


def _varies(values: Floats) -> bool:
    return bool(np.fmax.reduce(values) > np.fmin.reduce(values))


def names_recordings(target: str | Path) -> bool:
    return os.path.exists(_joined(Path(target))[0])  # noqa: PTH110 (Path raises on a long text)


def find_recordings(path: Path, reading: Reading | None = None) -> list[Recording]:
    """The drive at `path`, which may be `body.csv+wheel.csv`, or all those in a folder."""
    reading = reading or Reading()
    first, *others = paths = _joined(path)
    if not others and (first / MANIFEST).is_file():
        manifest = read_manifest(first)
        return [Recording(first, manifest.name, manifest.origin.driver if manifest.origin else None, reading=reading)]
    if others or not first.is_dir() or is_recording(first):
        for each in paths:
            files_of(each)
        return [Recording(first, "+".join(map(_stem, paths)), reading=reading, others=tuple(others))]
    visible = [each for each in sorted(first.iterdir()) if not each.name.startswith((".", "~$"))]
    inside = [each for each in visible if is_recording(each) or (each / MANIFEST).exists()]
    taken = {_stem(each) for each in inside}  # a record's other files share its name
    left = [each.name for each in visible if each not in inside and (each.is_dir() or _stem(each) not in taken)]
    if not inside:
        raise InputError(f"{path}: holds no recordings ({', '.join(SUFFIXES)}) and no generated drives")
    inside = [
        each for each in inside if not (reading.kss_file and each.resolve() == reading.kss_file.resolve())
    ] or inside
    if reading.kss_file and len(inside) > 1:
        raise InputError(f"{path}: holds {len(inside)} drives and --kss rates one; name each as drive.csv+ratings.csv")
    found = [recording for each in inside for recording in find_recordings(each, reading)]
    notices = (f"passed over in its folder, as no recordings: {', '.join(left)[:300]}",) if left else ()
    return [replace(each, notices=notices) for each in found]


def read_recording(path: str | Path, reading: Reading | None = None) -> Drive:
    recordings = find_recordings(Path(path), reading)
    if len(recordings) > 1:
        raise InputError(f"{path}: holds {len(recordings)} drives; name one")
    return recordings[0].load()


def _joined(path: Path) -> list[Path]:
    """A plus parts two paths only where that leaves something that exists, since names may have one too."""
    text = str(path)
    if not os.path.exists(text):  # noqa: PTH110
        for at in (at for at, letter in enumerate(text[:-1]) if letter == "+"):
            if at and os.path.exists(text[:at]):  # noqa: PTH110
                return [Path(text[:at]), *_joined(Path(text[at + 1 :]).expanduser())]
    return [path]


def _stem(path: Path) -> str:
    return path.resolve().name if path.is_dir() else Path(path.name.removesuffix(".gz")).stem
