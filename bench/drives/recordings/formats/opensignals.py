"""The text files of OpenSignals, the recorder of biosignalsplux and BITalino."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, time
from functools import partial
from pathlib import Path
from typing import Any

from .....pipeline.signals import Floats
from .....scenarios.tables.sheets import Sheet, read_sheet
from ..reading import Reading
from .part import Part, StoredSignal, library_errors, part_from_signals, start_of
from .table_times import sample_numbers

# The microsiemens of a full-scale count, by PLUX's transfer functions: the supply voltage over the sensor's gain.
PLUX_EDA_US = {"biosignalsplux": 3 / 0.12, "channeller": 3 / 0.12, "bitalino_rev": 3.3 / 0.132}

Device = dict[str, Any]


def is_opensignals(path: Path) -> bool:
    with path.open("rb") as file:
        return b"# OpenSignals" in file.read(20)


def read_opensignals(path: Path, reading: Reading) -> Part:
    """Its second line describes each device in JSON. The sensors are the last of a device's columns."""
    sheet = read_sheet(path, lambda _: False, "samples below its header", reading.encoding, numbered=True)
    with library_errors(path, "an OpenSignals text file"):
        with path.open(encoding=reading.encoding, errors="replace") as file:
            described = next(line for line in file if re.match(r"#\s*\{", line))
        devices = sorted(json.loads(described.lstrip("# ")).values(), key=lambda each: each.get("position", 0))
        stored, first = [], 0
        for device in devices:
            stored += _sensors(sheet, device, first)
            first += len(device["column"])
        part = part_from_signals(path, stored, reading.mappings, *start_of(_start(devices[0])))
    return replace(part, from_known_device=True)


def _sensors(sheet: Sheet, device: Device, first: int) -> list[StoredSignal]:
    """Those of a device whose columns begin at `first`. Its counter, nSeq, shows the samples that were lost."""
    own = replace(sheet, headings=[*[""] * first, *device["column"]])

    def load(back: int, factor: float) -> tuple[Floats, Floats]:
        (column,) = own.columns([len(own.headings) + back])
        values = column.numbers()
        if not device.get("convertedValues"):
            column.require(
                ~(values % 1 > 0), "whole counts with no thousands separator, as the header says it has raw ones"
            )
        return sample_numbers(own, column) / float(device["sampling rate"]), values * factor

    stored = []
    for back in range(-len(device["sensor"]), 0):
        sensor = re.sub("BIT(REV)?$", "", device["sensor"][back])
        unit, factor = _eda_unit(device, back) if sensor == "EDA" else ("", 1.0)
        stored.append(StoredSignal(sensor, unit, partial(load, back, factor)))
    return stored


def _start(device: Device) -> datetime | time | None:
    """On the computer's local clock. A date or a time that was blanked is done without."""
    with suppress(ValueError):
        stated = str(device.get("time"))
        of_day = datetime.strptime(stated, "%H:%M:%S.%f" if "." in stated else "%H:%M:%S").time()
        with suppress(ValueError):
            return datetime.combine(datetime.strptime(str(device.get("date")), "%Y-%m-%d"), of_day)
        return of_day
    return None


def _eda_unit(device: Device, back: int) -> tuple[str, float]:
    """The unit of a device's EDA, and the factor that brings its values to it."""
    if device.get("convertedValues"):
        return "uS", 1.0
    if device.get("device") not in PLUX_EDA_US:
        return "counts", 1.0
    return "uS", PLUX_EDA_US[device["device"]] / 2 ** device["resolution"][back]
