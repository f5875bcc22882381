"""XDF, in which Lab Streaming Layer's recorder keeps several streams on one clock."""

import gzip
import io
import logging
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .....pipeline.signals import Floats
from .....scenarios import InputError
from .....scenarios.tables.sheets import MAX_FILE_BYTES, check_size
from ..columns import ColumnOption, is_known
from ..reading import Reading
from ..resampling import UNEVEN_S, UNEVEN_STEPS
from .part import Part, Start, StoredSignal, import_library, library_errors, part_from_signals, start_of

JITTER_S = 5  # stamps that are late for under half of this were delayed on their way; after a gap they stay late
_ANY_CHANNEL = r"(?i)(ch(an(nel)?)?|signal|values?|data|raw|samples?|sensor|a)?[\W\d_]*"  # labels that say nothing
_NUMBER = r"[-+]?\d+(?:\.\d*)?"
_RATING = rf"(?i)\s*(?:reported\s+)?kss(?:[\s_]?(?:rating|score|response))?[\s_:=/,-]*({_NUMBER})\s*"


def read_xdf(path: Path, reading: Reading) -> Part:
    with library_errors(path, "an XDF file"):
        streams, header = _load(_whole_content(path))
        streams = [each for each in streams if len(each["time_stamps"])]
        stored = [signal for stream in streams for signal in _stored_signals(path, stream, reading.mappings)]
        if not any(is_known(each.label, ()) and "kss" in each.label.lower() for each in stored):
            stored += _ratings_in_markers(streams)
        part = part_from_signals(path, stored, reading.mappings)
        if part.clock == "elapsed":
            clock, zero_s, utc_offset_s = _start(header, streams, part)
            part = replace(part, clock=clock, zero_s=zero_s, utc_offset_s=utc_offset_s, counts_from_boot=True)
    if not all("footer" in each for each in streams):
        return replace(part, notices=(*part.notices, "its recorder did not close it, so it may end early"))
    return part


def _whole_content(path: Path) -> bytes:
    """The file, unpacked. Its chunks must end where it does, as pyxdf makes up the rest of a sample that is cut."""
    with gzip.open(path) if path.suffix.lower() == ".xdfz" else path.open("rb") as file:
        content = bytes(file.read(MAX_FILE_BYTES + 1))
    check_size(path, len(content))
    at = len(b"XDF:")
    while at < len(content) and (width := content[at]) in (1, 4, 8):
        at += 1 + width + int.from_bytes(content[at + 1 : at + 1 + width], "little")
    if at > len(content) or content[at:].strip(b"\0"):
        raise ValueError("a chunk is incomplete")
    return content[:at]


def _load(content: bytes) -> tuple[list[Any], Any]:
    """The streams, moved by their clock offsets, and the header. pyxdf only logs the damage that it skips."""
    errors = []

    def collect(record: logging.LogRecord) -> bool:
        if record.levelno >= logging.ERROR and "footer" not in record.getMessage():
            errors.append(record.getMessage())
        return False

    logger = logging.getLogger("pyxdf.pyxdf")
    logger.addFilter(collect)
    try:  # Its own dejittering would spread the samples over any gap of under 500.
        streams, header = import_library("pyxdf").load_xdf(io.BytesIO(content), dejitter_timestamps=False)
    finally:
        logger.removeFilter(collect)
    if errors:
        raise ValueError(errors[0].partition(", scanning")[0])
    return streams, header


def _start(header: Any, streams: Sequence[Any], part: Part) -> Start:
    """Stamps count from when a computer was switched on. The header dates the first of them, to the second.

    A stream that shares no time with those in use has a clock of its own, and no say.
    """
    stamps_s = [each["time_stamps"] for each in streams if _rate_hz(each)]
    firsts_s = [float(each[0]) for each in stamps_s if each[0] <= part.last_s and each[-1] >= part.start_s]
    with suppress(ValueError):
        start = start_of(datetime.fromisoformat(_text(header, "info", "datetime")))
        return start._replace(zero_s=start.zero_s - min(firsts_s, default=part.start_s))
    return Start()


def _stored_signals(path: Path, stream: Any, mappings: Sequence[ColumnOption]) -> list[StoredSignal]:
    """A stream's channels. The only one may also go by the stream's name or type, unless its label says otherwise."""
    name, count = _text(stream, "info", "name"), len(stream["time_series"][0])
    described = _children(stream, "info", "desc", "channels", "channel")
    stored = []
    for index, channel in enumerate(described if len(described) == count else [None] * count):
        names = [_text(channel, "label") or _text(channel, "name") or (f"{name} {index + 1}" if count > 1 else name)]
        if count == 1:
            names += [name, _text(stream, "info", "type")]
        mapped = [each for each in names if each in {option.label for option in mappings}]
        is_nameless = names[0] == name or re.fullmatch(_ANY_CHANNEL, names[0])
        known = [each for each in names if is_known(each, ())] if is_nameless else []
        label = (mapped or known or names)[0]
        stored.append(StoredSignal(label, _text(channel, "unit"), partial(_samples, path, stream, index)))
    return stored


def _samples(path: Path, stream: Any, index: int) -> tuple[Floats, NDArray[Any]]:
    time_s, series = stream["time_stamps"], stream["time_series"]
    if not (ordered := np.diff(time_s) > -JITTER_S / 2).all():
        name = _text(stream, "info", "name")
        raise InputError(f"{path}: {name}: time runs backwards after {time_s[ordered.argmin()]:g} s")
    time_s = np.maximum.accumulate(_without_jitter(time_s, _rate_hz(stream)))
    if not isinstance(series, list):
        return time_s, series[:, index].astype(np.float64)
    texts = np.array([re.sub(f"{_RATING}$", r"\1", row[index]) for row in series])
    is_number = np.array([re.fullmatch(_NUMBER, text.strip()) is not None for text in texts])
    return (time_s[is_number], texts[is_number].astype(np.float64)) if is_number.any() else (time_s, texts)


def _without_jitter(time_s: Floats, rate_hz: float) -> Floats:
    """Smooth stamps, with their gaps. A running median of how late each sample is drops jitter and keeps steps."""
    half = round(JITTER_S * rate_hz / 2)
    if not 0 < half < len(time_s):
        return time_s
    step_s = float(np.median(time_s[half:] - time_s[:-half])) / half  # no clock quite keeps its rate
    if step_s > 1.1 / rate_hz > np.median(np.diff(time_s)):  # but this much is lost samples, unless all are so slow
        step_s = 1 / rate_hz
    due_s = np.arange(len(time_s)) * step_s
    late_s = time_s - due_s
    settled_s = _running_median(np.pad(late_s, half, mode="edge"), half)[half:-half]
    gaps = np.flatnonzero(np.diff(settled_s) > max((UNEVEN_STEPS - 1) * step_s, UNEVEN_S)) + 1
    if len(gaps) > len(time_s) / 20:  # the stream is not regular after all
        return time_s
    pieces = [_running_mean(_running_median(piece, half), half) for piece in np.split(late_s, gaps)]
    smooth: Floats = due_s + np.concatenate(pieces)
    return smooth


def _running_median(values: Floats, half: int) -> Floats:
    import pandas as pd

    return np.asarray(pd.Series(values).rolling(2 * half + 1, center=True, min_periods=1).median())


def _running_mean(values: Floats, half: int) -> Floats:
    """Over a window that narrows towards the ends, so that a straight line stays as it is."""
    at = np.arange(len(values))
    reach = np.minimum(half, np.minimum(at, at[::-1]))
    sums = np.cumsum(np.append(0, values - values[0]))
    mean: Floats = values[0] + (sums[at + reach + 1] - sums[at - reach]) / (2 * reach + 1)
    return mean


def _ratings_in_markers(streams: Sequence[Any]) -> list[StoredSignal]:
    """Markers such as `KSS 7` or `kss=7`, among any others, as one signal."""
    ratings = sorted(
        (at_s, float(match[1]))
        for stream in streams
        if isinstance(stream["time_series"], list)
        for at_s, row in zip(stream["time_stamps"], stream["time_series"], strict=True)
        if (match := re.fullmatch(_RATING, " ".join(row)[:100]))
    )
    return [StoredSignal("kss", "", lambda: (np.array(ratings)[:, 0], np.array(ratings)[:, 1]))] if ratings else []


def _rate_hz(stream: Any) -> float:
    """The nominal rate, or 0 for a stream without one."""
    return float(_text(stream, "info", "nominal_srate"))


def _children(element: Any, *tags: str) -> list[Any]:
    """What pyxdf made of the XML elements at this path, or nothing if there are none."""
    found = [element]
    for tag in tags:
        child = found[0].get(tag) if found and isinstance(found[0], dict) else None
        found = child if isinstance(child, list) else [child] if child else []
    return found


def _text(element: Any, *tags: str) -> str:
    return next((each.strip() for each in _children(element, *tags) if isinstance(each, str)), "")
