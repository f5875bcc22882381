"""A plain recording: a CSV file with `time_s`, any of the channels, and perhaps `kss`."""

from pathlib import Path

import numpy as np

from ...pipeline import CHANNELS, Signal
from ...scenarios import MAX_DURATION_S, InputError
from ...scenarios.tables import read_table
from ...synth import Drive
from .resampling import resample, usual_step_s

_HEADINGS = {heading: name for name, channel in CHANNELS.items() for heading in (name, channel.column)}


def read_plain(path: Path) -> Drive:
    table = read_table(path, ["time_s"], [*_HEADINGS, "kss"])
    present = [heading for heading in table.columns if heading in _HEADINGS]
    columns = {_HEADINGS[heading]: table.columns[heading] for heading in present}
    if len(columns) < len(present):
        raise InputError(f"{path}: two of {', '.join(present)} are the same channel; keep one")
    if not columns:
        found = ", ".join(table.passed_over) or "none"
        raise InputError(f"{path}: has no channel; allowed: {', '.join(_HEADINGS)}; its other columns: {found}")
    time_s = table.times_s()
    if len(time_s) < 2 or time_s[-1] - time_s[0] < 0.5:
        raise InputError(f"{path}: holds less than a second of samples")
    start_s = time_s[0]
    duration_s = time_s[-1] - start_s + usual_step_s(time_s)
    if duration_s > MAX_DURATION_S + 1:
        raise InputError(f"{path}: time_s spans {duration_s / 3600:.4g} h; allowed: up to 48 hours, given in seconds")
    signals = {
        name: resample(time_s - start_s, values, CHANNELS[name].rate_hz, duration_s) for name, values in columns.items()
    }
    kss, reports = None, np.empty((0, 2))
    if "kss" in table.columns and len((ratings := table.ratings())[0]):
        reports = np.column_stack([ratings[0] - start_s, ratings[1]])
        kss = Signal(np.interp(np.arange(int(min(each.duration_s for each in signals.values()))), *reports.T), 1)
    notices = (f"passed over the columns {', '.join(table.passed_over)}",) if table.passed_over else ()
    return Drive(path.stem, signals, kss, reports, notices=notices)
