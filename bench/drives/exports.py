"""Drives as training data: folders of signals, tables of features, and raw windows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, get_args

import numpy as np

from ...hil import apply_faults
from ...pipeline import FeatureTable, extract, feature_stream
from ...pipeline.beats import with_beats_for_ppg
from ...pipeline.detector import Needs
from ...pipeline.features import FEATURE_SETS
from ...pipeline.signals import Floats
from ...pipeline.stepping import cut
from ...scenarios import InputError
from ...scenarios.files import choices
from ...scenarios.world_files import WorldChoice
from ...synth import Drive, Split
from ..outputs import file_name
from ..workers import Broken, Workers
from .feature_files import claim_feature_file, csv_rows, feature_writer, is_parquet
from .recordings import Reading
from .recordings.folders import Format, claim_folder, write_folder
from .targets import DriveOptions, Generated, Source, Target, plan


@dataclass(frozen=True, eq=False)
class Windows:
    """`windows["steering"]` has a row for each block: a read-only view of the drive, so it takes no memory."""

    time_s: Floats
    signals: dict[str, Floats]
    kss: Floats  # at the end of each block; NaN if the drive has none, and in time that is not scored

    def __getitem__(self, channel: str) -> Floats:
        return self.signals[channel]


def windows(drive: Drive, window_s: float, step_s: float = 1.0, channels: Sequence[str] | None = None) -> Windows:
    """Cut a drive into the blocks that a detector would get. The drive's faults are applied first."""
    signals = apply_faults(drive.signals, drive.faults)
    time_s, rows = cut(signals, Needs(tuple(channels or drive.signals), step_s, window_s))
    return Windows(time_s, rows, kss_at(drive, time_s))


def kss_at(drive: Drive, time_s: Floats) -> Floats:
    """The true KSS at these times; NaN if the drive has none, and in time that is not scored."""
    return np.full(len(time_s), np.nan) if drive.kss is None else np.interp(time_s, drive.kss.time_s, drive.kss.values)


def generate(
    targets: Target | Sequence[Target],
    out: str | Path,
    *,
    format: Format = "csv",
    drivers: int | None = None,
    seed: int | None = None,
    split: Split = "train",
    jobs: int | None = None,
    overrides: Sequence[str] = (),
    world: WorldChoice | None = None,
    reading: Reading | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
    announce: Callable[[str], None] = lambda notice: None,
) -> list[Path]:
    """Write each drive into a folder of its own under `out`. `announce` gets the notices from reading recordings."""
    if format not in get_args(Format):
        raise InputError(f"--format: got {format!r}; {choices(format, get_args(Format))}")
    options = DriveOptions(
        targets=targets, drivers=drivers, seed=seed, overrides=overrides, world=world, reading=reading
    )
    sources = plan(options, split, default_drivers=1, counts_people=False).sources
    suffixes = ["" if source.driver is None else f"-{source.driver:03d}" for source in sources]
    folders = [Path(out, file_name(source.name) + suffix) for source, suffix in zip(sources, suffixes, strict=True)]
    for folder in folders:
        claim_folder(folder)
    with Workers(jobs) as workers:
        drive_notices = workers.all(partial(_write, format), list(zip(sources, folders, strict=True)), progress)
    for source, notices in zip(sources, drive_notices, strict=True):
        for notice in notices:
            announce(f"{source.name}: {notice}")
    return folders


def features(
    targets: Target | Sequence[Target],
    feature_set: str,
    out: str | Path,
    *,
    drivers: int | None = None,
    seed: int | None = None,
    split: Split = "train",
    jobs: int | None = None,
    overrides: Sequence[str] = (),
    world: WorldChoice | None = None,
    reading: Reading | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[str]:
    """Write one CSV or Parquet file of the features of all targets. Returns the notices from reading them."""
    if feature_set not in FEATURE_SETS:
        raise InputError(f"--set: got {feature_set!r}; {choices(feature_set, FEATURE_SETS)}")
    options = DriveOptions(
        targets=targets, drivers=drivers, seed=seed, overrides=overrides, world=world, reading=reading
    )
    sources = plan(options, split, default_drivers=1, counts_people=False).sources
    out = Path(out)
    claim_feature_file(out)
    header = ["time_s", *feature_stream(feature_set).names]
    if any(source.rated for source in sources):
        header.append("kss")
    if len(sources) > 1:
        header += ["scenario", "driver"]
    notices = []
    ready = {}  # the rows of drives that finished before their turn
    written = 0
    with Workers(jobs) as workers, feature_writer(out, header) as write:
        for index, result in workers.map(partial(_feature_rows, feature_set, header, not is_parquet(out)), sources):
            if isinstance(result, Broken):
                raise result.as_error()
            ready[index] = result
            while written in ready:
                rows, drive_notices = ready.pop(written)
                write(rows)
                notices += [f"{sources[written].name}: {notice}" for notice in drive_notices]
                written += 1
                progress(written, len(sources))
    return notices


def feature_table(feature_set: str, source: Source) -> tuple[FeatureTable, Drive]:
    """The features of a drive's signals after its faults, and the drive."""
    channels = FEATURE_SETS[feature_set].names_by_channel
    drive = source.load((*channels, *FEATURE_SETS[feature_set].context))
    if not {*channels, *with_beats_for_ppg(channels)} & set(drive.signals):
        raise InputError(
            f"{source.name}: the {feature_set} features need {' or '.join(channels)}; it has {', '.join(drive.signals)}"
        )
    signals = apply_faults(drive.signals, drive.faults)
    return extract(feature_set, {name: signal.values for name, signal in signals.items()}), drive


def _feature_rows(feature_set: str, header: list[str], as_csv: bool, source: Source) -> tuple[Any, tuple[str, ...]]:
    """A drive's rows, as `feature_writer` takes them, and its notices."""
    import pandas as pd

    table, drive = feature_table(feature_set, source)
    name = " ".join(source.name.splitlines())
    frame = pd.DataFrame(table.values, columns=table.names).assign(
        time_s=table.time_s, kss=kss_at(drive, table.time_s), scenario=name, driver=source.driver
    )
    return csv_rows(frame[header]) if as_csv else frame[header], drive.notices


def _write(format: Format, task: tuple[Source, Path]) -> tuple[str, ...]:
    source, folder = task
    drive = source.load()
    if isinstance(source, Generated):
        write_folder(drive, folder, format)
    else:
        write_folder(drive, folder, format, whole=False, cut_from=source.stretches(drive))
    return drive.notices
