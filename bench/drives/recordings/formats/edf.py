"""EDF+, read and written. It has no NaN, so an annotation such as "lost eda" marks each gap."""

from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from .....pipeline.signals import Floats
from .....scenarios import InputError
from .....synth import Drive
from ....outputs import MADE_BY
from ....scoring.spans import spans_of
from ..reading import Reading
from ..units import SYMBOLS
from .part import Offered, Part, evenly, foreign, gather, library

_KSS_STEPS = 4096  # to a level: halves are exact, so that each second rounds to the level that it had
_NO_DATE_YEAR = 1985


def read_edf(path: Path, reading: Reading) -> Part:
    edfio = library("edfio")

    def load(signal: Any) -> tuple[Floats, Floats]:
        time_s, values = evenly(np.array(signal.data), signal.sampling_frequency)
        for start_s, lasts_s, text in notes:
            if text == f"lost {signal.label}" and lasts_s:
                values[slice(*(round(at_s * signal.sampling_frequency) for at_s in (start_s, start_s + lasts_s)))] = (
                    np.nan
                )
        return time_s, values

    with foreign(path, "an EDF file"):
        edf = edfio.read_edf(path, header_encoding="latin-1")
        if not edf.is_continuous:
            raise InputError(f"{path}: is EDF+D, with pauses between its records; export it as continuous EDF+C")
        notes = edf.annotations
        offered = [Offered(each.label, each.physical_dimension, partial(load, each)) for each in edf.signals]
        try:
            start = datetime.combine(edf.startdate, edf.starttime, UTC)
        except edfio.AnonymizedDateError:
            return gather(path, offered, reading.mappings)
        if start.year == _NO_DATE_YEAR:
            return gather(path, offered, reading.mappings)
        return gather(path, offered, reading.mappings, "local", start.timestamp())


def write_edf(drive: Drive, path: Path) -> None:
    """Whole seconds, at 16 bits over each channel's own range."""
    edfio = library("edfio")
    end_s, signals = int(drive.duration_s), []
    notes = [(each.start_s, each.end_s - each.start_s, each.kind) for each in drive.truth.events]
    for name, signal in drive.signals.items():
        values = signal.values[: round(end_s * signal.rate_hz)]
        lost = np.isnan(values)
        notes += [(start, end - start, f"lost {name}") for start, end in (spans_of(lost) / signal.rate_hz).tolist()]
        filled = np.where(lost, 0 if lost.all() else np.nanmin(values), values)
        signals.append(edfio.EdfSignal(filled, signal.rate_hz, label=name, physical_dimension=SYMBOLS[name]))
    if drive.kss:
        kss = np.floor(drive.kss.values[:end_s] * _KSS_STEPS + 1e-6) / _KSS_STEPS
        notes += [(start, end - start, "lost kss") for start, end in spans_of(np.isnan(kss)).tolist()]
        kss = np.nan_to_num(kss, nan=1)
        steps = (-4 * _KSS_STEPS, 4 * _KSS_STEPS)
        signals.append(edfio.EdfSignal(kss, 1, label="kss", physical_range=(1, 9), digital_range=steps))
    moments = [(at_s, f"reported KSS {level:g}") for at_s, level in drive.reports.tolist()]
    moments += [(round(at_s, 6), "beat") for at_s in drive.truth.beats_s.tolist()]
    moments += [(round(at_s, 6), "breath") for at_s in drive.truth.breaths_s.tolist()]
    annotations = [edfio.EdfAnnotation(*note) for note in [*notes, *((at_s, None, text) for at_s, text in moments)]]
    recording = edfio.Recording(equipment_code=MADE_BY.replace(" ", "_"))
    edfio.Edf(signals, recording=recording, data_record_duration=1, annotations=annotations).write(path)
