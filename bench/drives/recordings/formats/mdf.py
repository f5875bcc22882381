"""ASAM MDF: versions 2 to 4 are read, and version 4 is written."""

import gc
import logging
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from .....pipeline.signals import CHANNELS, FIXED_GROUPS, Floats, channel_groups
from .....scenarios import InputError
from .....scenarios.tables.sheets import check_values
from .....synth import Drive
from ....outputs import MADE_BY
from ..reading import Reading
from .part import Part, Start, StoredSignal, import_library, library_errors, part_from_signals, start_of

OVER_TIME = 1  # a master channel may also be an angle, a distance or an index
FRAGMENT_BYTES = 1 << 22  # asammdf would otherwise hold a whole group's records, anew for each channel
MAX_GROUP_BYTES = 4_000_000_000  # once unpacked
_UNFINALISED_FLAGS = slice(60, 62)


def read_mdf(path: Path, reading: Reading) -> Part:
    with opened_mdf(path) as mdf:
        part = part_from_signals(path, _stored_signals(path, mdf), reading.mappings, *mdf_start(mdf))
    if _is_unfinalised(path):
        return replace(part, notices=(*part.notices, "its logger did not close it, so it may end early"))
    return part


@contextmanager
def opened_mdf(path: Path) -> Iterator[Any]:
    """The file as asammdf reads it. Finalising a file writes to it, so that is done to a copy."""
    asammdf = import_library("asammdf")
    logging.getLogger("asammdf").disabled = True  # it logs a traceback for what is then raised here
    with library_errors(path, "an MDF file"), ExitStack() as stack:
        file: IO[bytes] = stack.enter_context(path.open("rb"))
        if _is_unfinalised(path):
            copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), "copy.mf4")
            file = stack.enter_context(shutil.copyfile(path, copy).open("r+b"))
        mdf = stack.enter_context(_parsed(asammdf, file))
        mdf.configure(read_fragment_size=FRAGMENT_BYTES)
        yield mdf


def mdf_start(mdf: Any) -> Start:
    """When the measurement began, if the header says so."""
    header = mdf.header
    if mdf.version < "4":  # Its text is local time. Writers differ in the zone of its nanoseconds.
        try:
            start = datetime.strptime((header.date + header.time).decode(), "%d:%m:%Y%H:%M:%S")
        except ValueError:
            return Start()
        return start_of(start.replace(microsecond=getattr(header, "abs_time", 0) // 1000 % 1_000_000))
    try:
        return Start() if _starts_as_written(mdf) else start_of(header.start_time)
    except (ValueError, OverflowError, OSError):
        return Start()


def _starts_as_written(mdf: Any) -> bool:
    """Given no start, asammdf puts in the present. The file is then saved long before its samples would end."""
    saved_s = [(each.abs_time - mdf.header.abs_time) / 1e9 for each in mdf.file_history if "asammdf" in each.comment]
    if not saved_s or not 0 <= saved_s[0] < 3600:
        return False
    counts = [group.channel_group.cycles_nr for group in mdf.groups]
    last_s = mdf.get_master(counts.index(max(counts)), record_offset=max(max(counts) - 1, 0), record_count=1)
    return bool((saved_s[0] < last_s / 2).any())


def _stored_signals(path: Path, mdf: Any) -> list[StoredSignal]:
    @cache
    def times_s(group: int) -> Floats:
        return np.asarray(mdf.get_master(group), dtype=np.float64)

    def samples(group: int, index: int, raw: bool = False) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        """A channel's samples, and which are valid."""
        values, invalid = mdf.get(group=group, index=index, raw=raw, samples_only=True, ignore_invalidation_bits=True)
        return values, np.ones(len(values), bool) if invalid is None else ~np.asarray(invalid)

    def load(group: int, index: int) -> tuple[Floats, NDArray[Any]]:
        name = mdf.groups[group].channels[index].name
        records = mdf.groups[group].channel_group
        check_values(path, records.cycles_nr)
        if records.cycles_nr * records.samples_byte_nr > MAX_GROUP_BYTES:
            raise InputError(f"{path}: {name}: its group is past the limit of {MAX_GROUP_BYTES / 1e6:g} MB; split it")
        values, valid = samples(group, index)
        if values.ndim > 1 or values.dtype.names:
            raise InputError(f"{path}: {name}: holds an array in each sample; export it as a single number")
        if len(values) != records.cycles_nr:
            raise ValueError(f"{name} has {len(values)} of its {records.cycles_nr} samples")
        master = mdf.masters_db.get(group)
        if master is None or getattr(mdf.groups[group].channels[master], "sync_type", OVER_TIME) != OVER_TIME:
            raise InputError(f"{path}: {name}: is not sampled over time; export it with time as its master channel")
        time_s = times_s(group)
        if not (ordered := time_s[1:] >= time_s[:-1]).all():
            raise InputError(f"{path}: {name}: time runs backwards after {time_s[ordered.argmin()]:g} s")
        if values.dtype.kind == "S":  # as a value table gives
            return time_s, np.where(valid, np.char.decode(values, errors="replace"), "")
        return time_s, np.where(valid, np.asarray(values, dtype=np.float64), np.nan)

    def load_numbers(group: int, index: int) -> Floats:
        raw, valid = samples(group, index, raw=True)
        if conversion := mdf.groups[group].channels[index].conversion:
            raw = conversion.convert(raw, ignore_value2text_conversions=True)
        if raw.dtype.kind == "S":
            raise InputError(f"{path}: {mdf.groups[group].channels[index].name}: holds text; export it as numbers")
        return np.where(valid, np.asarray(raw, dtype=np.float64), np.nan)

    return [
        StoredSignal(
            label=channel.name,
            unit=mdf.get_channel_unit(group=number, index=index),
            load=partial(load, number, index),
            load_numbers=partial(load_numbers, number, index),
        )
        for number, group in enumerate(mdf.groups)
        for index, channel in enumerate(group.channels)
        if index != mdf.masters_db.get(number)
    ]


def _is_unfinalised(path: Path) -> bool:
    with path.open("rb") as file:
        return any(file.read(64)[_UNFINALISED_FLAGS])


def _parsed(asammdf: Any, file: IO[bytes]) -> Any:
    """The open MDF. What a failure leaves behind would print a traceback when collected, so it is silenced here."""
    try:
        return asammdf.MDF(file)
    except Exception as error:
        cause = str(error)
        hook, sys.unraisablehook = sys.unraisablehook, lambda _: None
    gc.collect()
    sys.unraisablehook = hook
    raise ValueError(cause)


def write_mdf(drive: Drive, path: Path) -> None:
    """A channel group for each group of channels and each kind of truth. Samples keep every digit."""
    asammdf = import_library("asammdf")
    units = {name: channel.unit for name, channel in CHANNELS.items()}
    with asammdf.MDF(version="4.10") as mdf:
        mdf.header.start_time = datetime.fromtimestamp(0, UTC)  # a drive has no date

        def add(group: str, time_s: Floats, **columns: object) -> None:
            if len(time_s) and columns:
                signals = [
                    asammdf.Signal(values, time_s, name=name, unit=units.get(name, ""), encoding="utf-8")
                    for name, values in columns.items()
                ]
                mdf.append(signals, acq_name=group, comment=MADE_BY, common_timebase=True)

        def add_channels(group: str) -> None:
            if signals := {name: drive.signals[name] for name in channel_groups()[group] if name in drive.signals}:
                add(group, next(iter(signals.values())).time_s, **{name: each.values for name, each in signals.items()})

        for group in FIXED_GROUPS:
            add_channels(group)
        if drive.kss:
            add("truth", drive.kss.time_s, kss=drive.kss.values)
        add("reports", drive.reports[:, 0], reported_kss=drive.reports[:, 1])
        add("beats", drive.truth.beats_s, beat=np.arange(len(drive.truth.beats_s)))
        add("breaths", drive.truth.breaths_s, breath=np.arange(len(drive.truth.breaths_s)))
        events = drive.truth.events
        add(
            "events",
            np.array([each.start_s for each in events]),
            event=np.array([each.kind.encode() for each in events]),
            event_duration_s=np.array([each.end_s - each.start_s for each in events]),
        )
        for group in channel_groups():
            if group not in FIXED_GROUPS:
                add_channels(group)
        if (closures_s := drive.truth.closures_s) is not None:
            add("closures", closures_s[:, 0], closure_duration_s=closures_s[:, 1] - closures_s[:, 0])
        mdf.save(path, overwrite=True)
