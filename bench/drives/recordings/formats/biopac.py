"""The files of Biopac's AcqKnowledge."""

import logging
import re
from functools import partial
from pathlib import Path

from .....pipeline.signals import Floats
from .....scenarios.tables.sheets import check_values
from ..reading import Reading
from .part import Part, StoredSignal, import_library, library_errors, part_from_signals, with_times


def read_biopac(path: Path, reading: Reading) -> Part:
    bioread = import_library("bioread")

    def load(index: int) -> tuple[Floats, Floats]:
        channel = bioread.read(str(path), channel_indexes=[index]).channels[index]
        if len(channel.data) != channel.point_count:
            raise ValueError(f"{channel.name} has {len(channel.data)} of its {channel.point_count} samples")
        return with_times(channel.data, channel.samples_per_second)

    logging.getLogger("bioread").disabled = True  # it logs a traceback for what is then raised here
    with library_errors(path, "an AcqKnowledge file"):
        channels = bioread.read_headers(str(path)).channels
        check_values(path, sum(each.point_count for each in channels))
        # AcqKnowledge follows a name with its amplifier or its band: "EDA - GSR100C", "EDA (0 - 35 Hz)".
        names = [re.sub(r"\s*(\(.*Hz\)| - \w+\d\w*)$", "", each.name) for each in channels]
        mapped = {index for each in reading.mappings for index in each.indexes_in([each.name for each in channels])}
        stored = [
            StoredSignal(each.name if index in mapped else names[index], each.units, partial(load, index))
            for index, each in enumerate(channels)
        ]
        return part_from_signals(path, stored, reading.mappings)
