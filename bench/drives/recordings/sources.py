"""Which files are a drive, and who reads them."""

import os
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from ....pipeline import CHANNELS, Signal
from ....pipeline.models.model import Stretch
from ....pipeline.signals import Flags
from ....scenarios import InputError
from ....scenarios.faults import Fault
from ....synth import Drive, RandomStreams
from ...hashing import former_hashes, hash_data
from .assembly import assemble
from .cropping import crop
from .fingerprints import whole_stretch
from .flaws import ChannelError
from .folders import KSS_FILE, MANIFEST, Manifest, read_folder, read_manifest
from .formats import SUFFIXES, files_of, is_recording, read_log, read_part
from .pauses import paused_seconds
from .ratings import unscored_notices
from .reading import Reading


@dataclass(frozen=True)
class Listing:
    """What the index of a study says of a recording."""

    person: str | None = None
    data_set: str = ""
    on_road: bool = False  # and not in a simulator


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
    listing: Listing = Listing()

    @property
    def stem(self) -> str:
        """The name of its first file, without the suffix."""
        return _stem(self.path)

    @cached_property
    def digest(self) -> str:
        """A hash of the files and of how they are read. An untouched export of a run's drive has its scenario's."""
        return self._scenario_hash or hash_data(self._files, self.reading.hashed_text)

    @cached_property
    def former_digests(self) -> tuple[str, ...]:
        return () if self._scenario_hash else tuple(former_hashes(self._files, self.reading.hashed_text))

    @cached_property
    def _scenario_hash(self) -> str | None:
        is_as_written = self._is_drive_folder and self.reading == Reading()
        return read_manifest(self.path).scenario_hash(self.path) if is_as_written else None

    @property
    def _files(self) -> list[Path]:
        if self._is_drive_folder:
            files = [self.path / name for name in (MANIFEST, *read_manifest(self.path).all_files)]
        else:
            files = [file for path in (self.path, *self.others) for file in files_of(path)]
        return files + (files_of(self.reading.kss_file) if self.reading.kss_file else [])

    @property
    def rated(self) -> bool:
        if self.reading.kss:
            return True
        return read_manifest(self.path).rated if self._is_drive_folder else self.read_whole(()).kss is not None

    def load(self, channels: Collection[str] = CHANNELS) -> Drive:
        """The drive, with every channel that it has, so that a refusal can name them. Unscored time has a NaN KSS."""
        drive = self.read_whole(channels)
        if self.reading.constant_kss:
            drive = _rated_throughout(drive, self.reading.constant_kss)
        start_s, end_s = self.reading.span_s(self.name, drive.duration_s)
        paused = paused_seconds(drive) if drive.kss and not drive.origin else np.zeros(int(drive.duration_s), bool)
        if self.reading.span is not None:
            drive = crop(drive, start_s, end_s)
        drive = _without_truth_in(paused[start_s : int(end_s)], drive)
        laid_over = RandomStreams(f"{self.digest}/{self.driver}").settle(self.faults) if self.faults else ()
        faults, notices = drive.faults + laid_over, drive.notices + self.notices
        return replace(drive, name=self.name, faults=faults, notices=notices, person=self._person(drive))

    def stretches(self, loaded: Drive | None = None) -> tuple[Stretch, ...]:
        """The part in use, as a stretch of this recording and then of each that this one was cut from.

        `loaded` is what `load` gave, which may spare reading the files again.
        """
        whole = loaded if loaded and self.reading.span is None else self.read_whole(())
        start_s, end_s = self.reading.span_s(self.name, whole.duration_s)
        cut_from = export.cut_from if (export := self.export) else ()
        whose = {"name": self.name, "person": self._person(whole)}
        return tuple(
            each.model_copy(update=whose | {"start_s": each.start_s + start_s, "end_s": each.start_s + end_s})
            for each in (whole_stretch(whole), *cut_from)
        )

    def _person(self, drive: Drive) -> str | None:
        """Who drove: a generated driver, or by the index, or by the files. The parts of one recording are one's."""
        if (export := self.export) and (origin := export.origin):
            return f"driver {origin.driver} of seed {origin.seed}, {origin.split}"
        if self.listing.person or not export:
            return self.listing.person or drive.person
        if export.cut_from and (source := export.cut_from[-1]).hashes:
            return source.person or f"the driver of recording {source.hashes[0][:8]}"
        return None

    @property
    def world_name(self) -> str | None:
        """The world that an exported drive was generated in. Generator 1 had none."""
        origin = read_manifest(self.path).origin if self._is_drive_folder else None
        return origin.world if origin and origin.generator > 1 else None

    @property
    def export(self) -> Manifest | None:
        """The drive.json of the drive folder that this is, or that one of its files lies in."""
        if self._is_drive_folder:
            return read_manifest(self.path)
        for path in (self.path, *self.others):
            if (path.parent / MANIFEST).is_file():
                with suppress(InputError):  # a drive.json of the user's own
                    manifest = read_manifest(path.parent)
                    if path.name in manifest.files and path.stem != Path(KSS_FILE).stem:
                        return manifest
        return None

    @property
    def _is_drive_folder(self) -> bool:
        return (self.path / MANIFEST).is_file()

    def read_whole(self, needed: Collection[str] = CHANNELS) -> Drive:
        """The drive as its files have it: not cropped, with no constant rating, and with ratings in its pauses.

        A flawed channel is left out, unless it is `needed` or an option names it.
        """
        return read_folder(self.path, self.reading) if self._is_drive_folder else self._read_sound(self.reading, needed)

    def _read_sound(self, reading: Reading, needed: Collection[str]) -> Drive:
        try:
            return self._read_files(reading)
        except ChannelError as error:
            flaw = error
        channel = flaw.channels[0]
        wanted = {*needed, *(each.quantity for each in reading.mappings)}
        if wanted.intersection(flaw.channels) or (channel == "kss" and not reading.kss):
            raise flaw
        try:
            drive = self._read_sound(replace(reading, columns=(*reading.columns, f"{channel}=")), needed)
        except InputError as error:
            raise (error if isinstance(error, ChannelError) else flaw) from None
        if channel == "speed" and (drive.kss or reading.kss):  # scoring leaves out slow driving
            raise flaw
        return replace(drive, notices=(*drive.notices, f"left out {channel}, which is not needed here: {flaw}"))

    def _read_files(self, reading: Reading) -> Drive:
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
        return assemble(self.name, parts, reading)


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


def names_recordings(target: str | Path) -> bool:
    return os.path.exists(_split_at_plus(Path(target))[0])  # noqa: PTH110 (Path raises on a long text)


def find_recordings(path: Path, reading: Reading | None = None) -> list[Recording]:
    """The drive at `path`, which may be `body.csv+wheel.csv`, or all those in a folder."""
    reading = reading or Reading()
    first, *others = paths = _split_at_plus(path)
    if not others and (first / MANIFEST).is_file():
        manifest = read_manifest(first)
        driver = manifest.origin.driver if manifest.origin else None
        return [Recording(path=first, name=manifest.name, driver=driver, reading=reading)]
    if others or not first.is_dir() or is_recording(first):
        for each in paths:
            files_of(each)
        return [Recording(path=first, name="+".join(map(_stem, paths)), reading=reading, others=tuple(others))]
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
    """Read one recording as a drive."""
    recordings = find_recordings(Path(path), reading)
    if len(recordings) > 1:
        raise InputError(f"{path}: holds {len(recordings)} drives; name one")
    return recordings[0].load()


def _split_at_plus(path: Path) -> list[Path]:
    """The paths in `a.csv+b.csv`. A name may have a plus too, so one counts only after something that exists."""
    text = str(path)
    if not os.path.exists(text):  # noqa: PTH110
        for at in (at for at, letter in enumerate(text[:-1]) if letter == "+"):
            if at and os.path.exists(text[:at]):  # noqa: PTH110
                return [Path(text[:at]), *_split_at_plus(Path(text[at + 1 :]).expanduser())]
    return [path]


def _stem(path: Path) -> str:
    return path.resolve().name if path.is_dir() else Path(path.name.removesuffix(".gz")).stem
