"""The files of wearables: Empatica E4 and OpenSignals."""

import json
import re
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from .....pipeline.signals import Floats
from .....scenarios import InputError
from .....scenarios.tables.sheets import read_sheet
from ..reading import Reading
from .part import Part, StoredSignal, library_errors, part_from_signals, with_times

E4_FILES = {"bvp.csv": ("BVP", ""), "eda.csv": ("EDA", "uS")}
# The microsiemens of a full-scale count, by PLUX's transfer functions: the supply voltage over the sensor's gain.
PLUX_EDA_US = {"biosignalsplux": 3 / 0.12, "channeller": 3 / 0.12, "bitalino_rev": 3.3 / 0.132}


def e4_files(path: Path) -> list[Path]:
    """The E4 files in a folder, or the file itself if it is one. An E4 file starts with its Unix time."""
    files = [each for each in (sorted(path.iterdir()) if path.is_dir() else [path]) if each.name.lower() in E4_FILES]
    return files if any(re.match(rb"(\xef\xbb\xbf)?\d{10}\b", _first_bytes(each)) for each in files) else []


def read_e4(path: Path, reading: Reading) -> Part:
    columns = {}
    for file in e4_files(path):
        sheet = read_sheet(file, lambda _: False, "a start, a rate and samples", reading.encoding, numbered=True)
        (column,) = sheet.columns([0])
        rows = column.cells.index.to_numpy() - column.cells.index[0]
        columns[file] = np.full(rows[-1] + 1, np.nan)
        columns[file][rows] = column.numbers()
        if len(rows) < 3 or not columns[file][1] > 0:
            raise InputError(f"{file}: cut short; an E4 file has its start, its rate and then the samples")
    zero_s = min(values[0] for values in columns.values())
    ends_s = {file: values[0] - zero_s + (len(values) - 2) / values[1] for file, values in columns.items()}
    if max(ends_s.values()) - min(ends_s.values()) > 30:
        short = min(ends_s, key=ends_s.__getitem__)
        raise InputError(f"{short}: cut short: it ends at {ends_s[short]:.0f} s of {max(ends_s.values()):.0f} s")
    stored = [
        StoredSignal(*E4_FILES[file.name.lower()], partial(with_times, values[2:], values[1], values[0] - zero_s))
        for file, values in columns.items()
    ]
    return part_from_signals(path, stored, reading.mappings, "utc", float(zero_s))


def is_opensignals(path: Path) -> bool:
    return b"# OpenSignals" in _first_bytes(path)


def read_opensignals(path: Path, reading: Reading) -> Part:
    """Its second line describes each device in JSON. The sensors are the last of a device's columns."""
    sheet = read_sheet(path, lambda _: False, "samples below its header", reading.encoding, numbered=True)

    def load(index: int, factor: float, rate_hz: float) -> tuple[Floats, Floats]:
        return with_times(sheet.columns([index])[0].numbers() * factor, rate_hz)

    stored = []
    last = 0
    with library_errors(path, "an OpenSignals text file"), path.open(encoding=reading.encoding) as file:
        file.readline()
        for device in json.loads(file.readline().lstrip("# ")).values():
            last += len(device["column"])
            for back in range(-len(device["sensor"]), 0):
                sensor = re.sub("BIT(REV)?$", "", device["sensor"][back])
                unit, factor = _plux_unit(device, device["resolution"][back]) if sensor == "EDA" else ("", 1.0)
                stored.append(StoredSignal(sensor, unit, partial(load, last + back, factor, device["sampling rate"])))
        return part_from_signals(path, stored, reading.mappings)


def _plux_unit(device: dict[str, Any], bits: int) -> tuple[str, float]:
    """The unit of a device's EDA, and the factor that brings its values to it."""
    if device.get("convertedValues"):
        return "uS", 1.0
    return ("uS", PLUX_EDA_US[device["device"]] / 2**bits) if device["device"] in PLUX_EDA_US else ("counts", 1.0)


def _first_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(20)
