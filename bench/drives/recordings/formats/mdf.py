"""ASAM MDF 4, read and written."""

import gc
import sys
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
from .part import Part, StoredSignal, import_library, library_errors, part_from_signals

OVER_TIME = 1  # a master channel may also be an angle, a distance or an index
FRAGMENT_BYTES = 1 << 22  # asammdf would otherwise hold a whole group's records, anew for each channel


def read_mdf(path: Path, reading: Reading) -> Part:
    asammdf = import_library("asammdf")

    @cache
    def times_s(group: int) -> Floats:
        return np.asarray(mdf.get_master(group), dtype=np.float64)

    def load(group: int, index: int) -> tuple[Floats, NDArray[Any]]:
        samples, invalid = mdf.get(group=group, index=index, samples_only=True, ignore_invalidation_bits=True)
        name = mdf.groups[group].channels[index].name
        is_text = samples.dtype.kind == "S"  # as a value table gives
        values = np.char.decode(samples, errors="replace") if is_text else np.asarray(samples, dtype=np.float64)
        if len(values) != (count := mdf.groups[group].channel_group.cycles_nr):
            raise ValueError(f"{name} has {len(values)} of its {count} samples")
        master = mdf.masters_db.get(group)
        if master is None or getattr(mdf.groups[group].channels[master], "sync_type", OVER_TIME) != OVER_TIME:
            raise InputError(f"{path}: {name}: is not sampled over time; export it with time as its master channel")
        time_s = times_s(group)
        if not (ordered := time_s[1:] >= time_s[:-1]).all():
            raise InputError(f"{path}: {name}: time runs backwards after {time_s[ordered.argmin()]:g} s")
        return time_s, values if invalid is None else np.where(np.asarray(invalid), "" if is_text else np.nan, values)

    with library_errors(path, "an MDF file"), path.open("rb") as file, _opened(asammdf, file) as mdf:
        mdf.configure(read_fragment_size=FRAGMENT_BYTES)
        check_values(path, max(group.channel_group.cycles_nr for group in mdf.groups))
        stored = [
            StoredSignal(channel.name, mdf.get_channel_unit(group=number, index=index), partial(load, number, index))
            for number, group in enumerate(mdf.groups)
            for index, channel in enumerate(group.channels)
            if index != mdf.masters_db.get(number)
        ]
        return part_from_signals(path, stored, reading.mappings)


def _opened(asammdf: Any, file: IO[bytes]) -> Any:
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
        mdf.save(path, overwrite=True)
