"""EDF and BDF, plain or plus, are read, and EDF+ is written.

They have no NaN, so an annotation such as "lost eda" marks each gap.
"""

import re
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from .....pipeline.signals import CHANNELS, FIXED_GROUPS, Channel, Floats
from .....scenarios import InputError
from .....scenarios.tables.sheets import check_values
from .....synth import Drive
from ....scoring.spans import spans_of
from ..reading import Reading
from .edf_header import ANNOTATIONS, EQUIPMENT, header_start, mend_header, patient_code
from .part import Part, StoredSignal, import_library, library_errors, part_from_signals, start_of

_KSS_STEPS = 4096  # to a level: halves are exact, so that each second rounds to the level that it had
_SHARE_STEPS = 32768  # a power of two, so that 0, a half and 1 are exact
_ONSET = re.compile(rb"([-+]\d+[.,]?\d*)\x14")  # with which each record's annotations begin
_LOST = re.compile(rb"\+([\d.]+)\x15([\d.]+)\x14lost ([^\x14]+)")  # the start, length and signal of a gap
_ROUNDED_ONSET_S = 0.002
_LABEL_CHARS, _UNIT_CHARS = 16, 8
_SAMPLE_RANGE = (-32768, 32767)


def read_edf(path: Path, reading: Reading) -> Part:
    edfio = import_library("edfio")

    @cache
    def times_s(per_record: int) -> Floats:
        time_s: Floats = np.arange(per_record * edf.num_data_records, dtype=np.float64)
        time_s /= per_record / edf.data_record_duration
        return time_s + np.repeat(pauses_s, per_record) if pauses_s.any() else time_s

    def load(signal: Any) -> tuple[Floats, Floats]:
        if not _is_calibrated(signal):
            raise InputError(f"{path}: {signal.label}: its header gives no physical and digital range; export it again")
        time_s, values = times_s(signal.samples_per_data_record), signal.data
        values.setflags(write=True)  # edfio works them out anew at each call
        for start_s, lasts_s, label in lost:
            if label.decode("latin-1") == signal.label:
                ends_s = float(start_s) - first_s + np.array([0, float(lasts_s)]) - 0.5 / signal.sampling_frequency
                values[slice(*np.searchsorted(time_s, ends_s))] = np.nan
        return time_s, values

    content = bytearray(path.read_bytes())
    is_bdf = content.startswith(b"\xff")
    with library_errors(path, "a BDF file" if is_bdf else "an EDF file"):
        check_values(path, len(content) // 3 if is_bdf else 0)  # edfio unpacks all of a BDF file at once
        stated = mend_header(content)
        edf = (edfio.read_bdf if is_bdf else edfio.read_edf)(content, header_encoding="latin-1")
        if edf.num_data_records < (stated or 1):
            raise ValueError(f"it holds {edf.num_data_records} of its {stated or 'uncounted'} records")
        notes = [_record_bytes(each, 3 if is_bdf else 2) for each in edf.signals if each.label == ANNOTATIONS]
        first_s, pauses_s = _record_times(edf, notes[0] if notes else [])
        lost = [note for records in notes for record in records if b"lost" in record for note in _LOST.findall(record)]
        stored = [
            StoredSignal(each.label, each.physical_dimension, partial(load, each))
            for each in edf.signals
            if each.label != ANNOTATIONS
        ]
        clock, zero_s, _ = start_of(header_start(edf, content))
        part = part_from_signals(path, stored, reading.mappings, clock, 0.0 if clock == "elapsed" else zero_s + first_s)
    if stated != edf.num_data_records:
        notice = f"its header does not count its {edf.num_data_records} records, so it may end early"
        part = replace(part, notices=(*part.notices, notice))
    return replace(part, person=patient_code(edf))


def _is_calibrated(signal: Any) -> bool:
    """Without its ranges, edfio would give a signal's counts as if they were in its unit."""
    try:
        return bool(signal.physical_min != signal.physical_max and signal.digital_min != signal.digital_max)
    except ValueError:
        return False


def _record_bytes(signal: Any, sample_bytes: int) -> list[bytes]:
    """What a signal of annotations holds in each record."""
    as_bytes = signal.digital.astype("<i4").view(np.uint8).reshape(-1, 4)[:, :sample_bytes]
    return [row.tobytes() for row in as_bytes.reshape(-1, signal.samples_per_data_record * sample_bytes)]


def _record_times(edf: Any, records: list[bytes]) -> tuple[float, Floats]:
    """How long after the header's time the first record starts, and for each record, all the pauses before it."""
    onsets = [_ONSET.match(record) for record in records] or [None]
    onsets_s = np.array([float(each[1].replace(b",", b".")) if each else np.nan for each in onsets])
    pauses_s = (onsets_s - onsets_s[0] - edf.data_record_duration * np.arange(len(onsets_s))).round(6)
    if not (np.isfinite(pauses_s).all() and (np.diff(pauses_s) > -_ROUNDED_ONSET_S).all()):
        if edf.reserved[3:5] == "+D":
            raise ValueError("it has pauses, and does not say in order when each record starts")
        pauses_s = np.zeros(1)
    return float(np.nan_to_num(onsets_s[0])), np.maximum.accumulate(pauses_s)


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
    if drive.truth.closures_s is not None:
        notes += [(at_s, until_s - at_s, "closure") for at_s, until_s in drive.truth.closures_s.tolist()]
    annotations = [edfio.EdfAnnotation(*note) for note in notes]
    recording = edfio.Recording(equipment_code=EQUIPMENT)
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
