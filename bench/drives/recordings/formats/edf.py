"""EDF+, read and written. It has no NaN, so an annotation such as "lost eda" marks each gap."""

from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from .....pipeline.signals import CHANNELS, FIXED_GROUPS, Channel, Floats
from .....scenarios import InputError
from .....synth import Drive
from ....outputs import MADE_BY
from ....scoring.spans import spans_of
from ..reading import Reading
from .part import Part, StoredSignal, import_library, library_errors, part_from_signals, with_times

_KSS_STEPS = 4096  # to a level: halves are exact, so that each second rounds to the level that it had
_SHARE_STEPS = 32768  # a power of two, so that 0, a half and 1 are exact
_NO_DATE_YEAR = 1985
_LABEL_CHARS, _UNIT_CHARS = 16, 8
_SAMPLE_RANGE = (-32768, 32767)


def read_edf(path: Path, reading: Reading) -> Part:
    edfio = import_library("edfio")

    def load(signal: Any) -> tuple[Floats, Floats]:
        time_s, values = with_times(np.array(signal.data), signal.sampling_frequency)
        for start_s, lasts_s, text in notes:
            if text == f"lost {signal.label}" and lasts_s:
                rate_hz = signal.sampling_frequency
                values[round(start_s * rate_hz) : round((start_s + lasts_s) * rate_hz)] = np.nan
        return time_s, values

    with library_errors(path, "an EDF file"):
        edf = edfio.read_edf(path, header_encoding="latin-1")
        if not edf.is_continuous:
            raise InputError(f"{path}: is EDF+D, with pauses between its records; export it as continuous EDF+C")
        notes = edf.annotations
        stored = [StoredSignal(each.label, each.physical_dimension, partial(load, each)) for each in edf.signals]
        try:
            start = datetime.combine(edf.startdate, edf.starttime, UTC)
        except edfio.AnonymizedDateError:
            return part_from_signals(path, stored, reading.mappings)
        if start.year == _NO_DATE_YEAR:
            return part_from_signals(path, stored, reading.mappings)
        return part_from_signals(path, stored, reading.mappings, "local", start.timestamp())


def write_edf(drive: Drive, path: Path) -> None:
    """Whole seconds, at 16 bits over each channel's own range. States of whole numbers are exact."""
    edfio = import_library("edfio")
    end_s = int(drive.duration_s)
    signals: list[Any] = []
    after_kss: list[Any] = []
    notes: list[tuple[float, float | None, str]] = [
        (each.start_s, each.end_s - each.start_s, each.kind) for each in drive.truth.events
    ]
    for name, signal in drive.signals.items():
        values = signal.values[: round(end_s * signal.rate_hz)]
        notes += _gap_notes(name, values, signal.rate_hz)
        (signals if CHANNELS[name].group in FIXED_GROUPS else after_kss).append(_edf_signal(CHANNELS[name], values))
    if drive.kss:
        kss = np.floor(drive.kss.values[:end_s] * _KSS_STEPS + 1e-6) / _KSS_STEPS
        notes += _gap_notes("kss", kss, 1)
        steps = (-4 * _KSS_STEPS, 4 * _KSS_STEPS)
        signals.append(edfio.EdfSignal(_filled(kss), 1, label="kss", physical_range=(1, 9), digital_range=steps))
    notes += [(at_s, None, f"reported KSS {level:g}") for at_s, level in drive.reports.tolist()]
    notes += [(round(at_s, 6), None, "beat") for at_s in drive.truth.beats_s.tolist()]
    notes += [(round(at_s, 6), None, "breath") for at_s in drive.truth.breaths_s.tolist()]
    annotations = [edfio.EdfAnnotation(*note) for note in notes]
    recording = edfio.Recording(equipment_code=MADE_BY.replace(" ", "_"))
    edfio.Edf(signals + after_kss, recording=recording, data_record_duration=1, annotations=annotations).write(path)


def _edf_signal(channel: Channel, values: Floats) -> Any:
    """The channel as edfio writes it, or an error if EDF cannot hold it."""
    refusal = f"--format edf cannot hold {channel.name}; csv and mdf can. EDF allows"
    if len(channel.name) > _LABEL_CHARS or len(channel.unit) > _UNIT_CHARS or not channel.unit.isascii():
        raise InputError(f"{refusal} {_LABEL_CHARS} ASCII characters for a name, and {_UNIT_CHARS} for a unit")
    values = _filled(values)
    ranges = {}
    if channel.is_share:
        ranges = {"physical_range": (0, 1), "digital_range": (-_SHARE_STEPS // 2, _SHARE_STEPS // 2)}
    elif channel.is_state:
        if (values != np.clip(values.round(), *_SAMPLE_RANGE)).any():
            raise InputError(f"{refusal} whole numbers of 16 bits for a state")
        ranges = {"physical_range": _SAMPLE_RANGE, "digital_range": _SAMPLE_RANGE}
    return import_library("edfio").EdfSignal(
        values, channel.rate_hz, label=channel.name, physical_dimension=channel.unit, **ranges
    )


def _gap_notes(label: str, values: Floats, rate_hz: float) -> list[tuple[float, float, str]]:
    """The start, length and text of an annotation for each run of NaN."""
    gaps_s = spans_of(np.isnan(values)) / rate_hz
    return [(start_s, end_s - start_s, f"lost {label}") for start_s, end_s in gaps_s.tolist()]


def _filled(values: Floats) -> Floats:
    lost = np.isnan(values)
    return np.where(lost, 0 if lost.all() else np.nanmin(values), values)
