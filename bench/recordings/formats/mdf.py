"""ASAM MDF 4, read and written."""

import gc
import sys
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np

from ....pipeline.signals import BODY, VEHICLE, Floats
from ....scenarios import InputError
from ....scenarios.tables.sheets import check_values
from ....synth import Drive
from ...outputs import MADE_BY
from ..reading import Reading
from ..units import SYMBOLS
from .part import Offered, Part, foreign, gather, library


def read_mdf(path: Path, reading: Reading) -> Part:
    asammdf = library("asammdf")

    def load(group: int, index: int) -> tuple[Floats, Floats]:
        signal = mdf.get(group=group, index=index, ignore_invalidation_bits=True)
        values = np.array(signal.samples, dtype=np.float64)
        if len(values) != (count := mdf.groups[group].channel_group.cycles_nr):
            raise ValueError(f"{signal.name} has {len(values)} of its {count} samples")
        if signal.invalidation_bits is not None:
            values[np.asarray(signal.invalidation_bits)] = np.nan
        if not (ordered := signal.timestamps[1:] >= signal.timestamps[:-1]).all():
            raise InputError(
                f"{path}: {signal.name}: time runs backwards after {signal.timestamps[ordered.argmin()]:g} s"
            )
        return np.asarray(signal.timestamps, dtype=np.float64), values

    with foreign(path, "an MDF file"), path.open("rb") as file, _opened(asammdf, file) as mdf:
        check_values(path, max(group.channel_group.cycles_nr for group in mdf.groups))
        offered = [
            Offered(channel.name, mdf.get_channel_unit(group=number, index=index), partial(load, number, index))
            for number, group in enumerate(mdf.groups)
            for index, channel in enumerate(group.channels)
            if index != mdf.masters_db.get(number)
        ]
        return gather(path, offered, reading.mappings)


def _opened(asammdf: Any, file: IO[bytes]) -> Any:
    """What asammdf leaves of a file that it cannot open prints a traceback when collected, so that is done here."""
    try:
        return asammdf.MDF(file)
    except Exception as error:
        cause = str(error)
        hook, sys.unraisablehook = sys.unraisablehook, lambda _: None
    gc.collect()
    sys.unraisablehook = hook
    raise ValueError(cause)


def write_mdf(drive: Drive, path: Path) -> None:
    """A channel group for each rate and each kind of truth. Samples keep every digit."""
    asammdf = library("asammdf")
    with asammdf.MDF(version="4.10") as mdf:

        def add(group: str, time_s: Floats, **columns: object) -> None:
            if len(time_s) and columns:
                signals = [
                    asammdf.Signal(values, time_s, name=name, unit=SYMBOLS.get(name, ""), encoding="utf-8")
                    for name, values in columns.items()
                ]
                mdf.append(signals, acq_name=group, comment=MADE_BY, common_timebase=True)

        for group, names in (("body", BODY), ("vehicle", VEHICLE)):
            if signals := {name: drive.signals[name] for name in names if name in drive.signals}:
                add(group, next(iter(signals.values())).time_s, **{name: each.values for name, each in signals.items()})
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
        mdf.save(path, overwrite=True)
