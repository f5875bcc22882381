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
        drive = read_folder(self.path) if self.path.is_dir() else read_plain(self.path)
        return replace(drive, name=self.name, faults=drive.faults + Dice(self.digest).settle(self.faults))


def names_recordings(target: str | Path) -> bool:
    return Path(target).exists()


def find_recordings(path: Path, reading: Reading | None = None) -> list[Recording]:
    """The drive at `path`, or all those in a folder."""
    if path.is_file():
        return [Recording(path, Path(path.name.removesuffix(".gz")).stem)]
    if (path / MANIFEST).is_file():
        manifest = read_manifest(path)
        return [Recording(path, manifest.name, manifest.origin.driver if manifest.origin else None)]
    inside = [
        each
        for each in sorted(path.iterdir())
        if not each.name.startswith(".")
        and (each.name.lower().endswith((".csv", ".csv.gz")) or (each / MANIFEST).exists())
    ]
    if not inside:
        raise InputError(f"{path}: holds no recordings (.csv, .csv.gz) and no generated drives")
    return [recording for each in inside for recording in find_recordings(each)]


def read_recording(path: str | Path) -> Drive:
    recordings = find_recordings(Path(path))
    if len(recordings) > 1:
        raise InputError(f"{path}: holds {len(recordings)} drives; name one")
    return recordings[0].load()
