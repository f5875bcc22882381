"""The files of Biopac's AcqKnowledge."""

import logging
import math
import re
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from .....pipeline.signals import Floats
from .....scenarios.tables.sheets import check_values
from ..reading import Reading
from .part import Part, StoredSignal, import_library, library_errors, part_from_signals, start_of, with_times


def read_biopac(path: Path, reading: Reading) -> Part:
    bioread = import_library("bioread")

    def load(index: int) -> tuple[Floats, Floats]:
        channel = bioread.read(str(path), channel_indexes=[index]).channels[index]
        if len(channel.data) != channel.point_count:
            raise ValueError(f"{channel.name} has {len(channel.data)} of its {channel.point_count} samples")
        time_s, values = with_times(channel.data, channel.samples_per_second)
        for at_s, pause_s in pauses:
            time_s[math.ceil(at_s * channel.samples_per_second - 1e-6) :] += pause_s
        return time_s, values

    logging.getLogger("bioread").disabled = True  # it logs a traceback for what is then raised here
    with library_errors(path, "an AcqKnowledge file"):
        headers = bioread.read_headers(str(path))
        if headers is None:
            raise ValueError("its header cannot be read")
        channels = headers.channels
        segments = _segments(headers)
        pauses = _pauses(segments)
        check_values(path, sum(each.point_count for each in channels))
        # AcqKnowledge follows a name with its amplifier or its band: "EDA - GSR100C", "EDA (0 - 35 Hz)".
        names = [re.sub(r"\s*(\(.*Hz\)| - \w+\d\w*)$", "", each.name) for each in channels]
        mapped = {index for each in reading.mappings for index in each.indexes_in([each.name for each in channels])}
        stored = [
            StoredSignal(each.name if index in mapped else names[index], each.units, partial(load, index))
            for index, each in enumerate(channels)
        ]
        part = part_from_signals(path, stored, reading.mappings, *start_of(segments.get(0.0)))
    if len(segments) > 1 and not all(segments.values()):
        notice = f"its {len(segments)} segments have no dates, so any pause between them is left out"
        part = replace(part, notices=(*part.notices, notice))
    return replace(part, from_known_device=True)


def _segments(headers: Any) -> dict[float, datetime | None]:
    """When each stretch of recording began, by its place in the file's seconds. Older versions keep no dates."""
    return {
        marker.sample_index / headers.samples_per_second: marker.date_created_utc
        for marker in sorted(headers.event_markers or (), key=lambda each: each.sample_index)
        if marker.type_code == "apnd" or (marker.type_code is None and re.fullmatch(r"Segment \d+", marker.text))
    }


def _pauses(segments: dict[float, datetime | None]) -> list[tuple[float, float]]:
    """Where in the file's seconds the recording was stopped, and for how long."""
    pauses = [
        (next_s, (resumed - began).total_seconds() - (next_s - at_s))
        for (at_s, began), (next_s, resumed) in pairwise(segments.items())
        if began and resumed
    ]
    return [(at_s, pause_s) for at_s, pause_s in pauses if pause_s > 0]
