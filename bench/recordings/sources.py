"""Which files are a drive, and who reads them."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from ...pipeline import CHANNELS
from ...scenarios import InputError
from ...scenarios.faults import Fault
from ...synth import Dice, Drive
from .cropping import crop
from .folders import MANIFEST, read_folder, read_manifest
from .plain import read_plain
from .reading import Reading


@dataclass(frozen=True)
class Recording:
    """A drive that has yet to be read."""

    path: Path
    name: str
    driver: int | None = None
    faults: tuple[Fault, ...] = ()  # laid over the recording
    reading: Reading = Reading()  # noqa: RUF009 (it is frozen)

    @cached_property
    def digest(self) -> str:
        if self.path.is_dir() and (origin := read_manifest(self.path).origin):
            return origin.scenario_hash
        with (self.path / MANIFEST if self.path.is_dir() else self.path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    @property
    def rated(self) -> bool:
        return self.load().kss is not None

    def load(self, channels: Collection[str] = CHANNELS) -> Drive:
        drive = self._whole()
        if self.reading.span is not None:
            drive = crop(drive, *self.reading.span_s(self.name, drive.duration_s))
        return replace(drive, name=self.name, faults=drive.faults + Dice(self.digest).settle(self.faults))

    def fingerprint(self) -> tuple[list[str], float, float]:
        """A hash of each channel's samples over the whole recording, and the start and end of the part in use."""
        drive = self._whole()
        hashes = [hashlib.sha256(signal.values.tobytes()).hexdigest() for signal in drive.signals.values()]
        return hashes, *self.reading.span_s(self.name, drive.duration_s)

    def _whole(self) -> Drive:
        return read_folder(self.path) if self.path.is_dir() else read_plain(self.path)


def names_recordings(target: str | Path) -> bool:
    return Path(target).exists()


def find_recordings(path: Path, reading: Reading | None = None) -> list[Recording]:
    """The drive at `path`, or all those in a folder."""
    reading = reading or Reading()
    if path.is_file():
        return [Recording(path, Path(path.name.removesuffix(".gz")).stem, reading=reading)]
    if (path / MANIFEST).is_file():
        manifest = read_manifest(path)
        return [Recording(path, manifest.name, manifest.origin.driver if manifest.origin else None, (), reading)]
    inside = [
        each
        for each in sorted(path.iterdir())
        if not each.name.startswith(".")
        and (each.name.lower().endswith((".csv", ".csv.gz")) or (each / MANIFEST).exists())
    ]
    if not inside:
        raise InputError(f"{path}: holds no recordings (.csv, .csv.gz) and no generated drives")
    return [recording for each in inside for recording in find_recordings(each, reading)]


def read_recording(path: str | Path) -> Drive:
    recordings = find_recordings(Path(path))
    if len(recordings) > 1:
        raise InputError(f"{path}: holds {len(recordings)} drives; name one")
    return recordings[0].load()
