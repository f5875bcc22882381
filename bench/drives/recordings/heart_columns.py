"""Which of a file's columns, if any, gives the heartbeats: one lead of an ECG, or a list of intervals."""

import re
from collections.abc import Collection, Mapping, Sequence

from ....pipeline.beats import BEATS
from ....scenarios.tables.cells import plain, unit_in

BEAT_SOURCES = ("ecg", "rr")  # as --column calls them; either becomes the channel since_beat
INTERVAL_UNITS = ("ms", "msec", "s", "sec", "seconds")
VOLTS = ("mv", "uv", "v", "au", "raw", "adc", "millivolts", "microvolts", "volts")

_ECG = r"e[ck]g|electrocardiogram"
_LEAD = r"(?:ml_?)?i{1,3}|av[rlf]|v[1-6]?|mcl1"
# The best for R peaks first. Shimmer names a lead by its electrodes, and Zephyr calls it a waveform.
_ECG_HEADINGS = (
    rf"{_ECG}",
    rf"(?:(?:{_ECG})_?)?(?:lead_?|ml_?)?ii|(?:\w+_)?ecg_ll_ra(?:_\d+bit)?(?:_cal)?",
    rf"(?:{_ECG})_?(?:(?:lead_?)?(?:{_LEAD}|[a-d]|\d\d?)|waveform|signal|data|clean|filtered|chest|ch(?:annel)?_?\d)",
    rf"(?:raw|chest|filtered)_?(?:{_ECG})|(?:\w+_)?ecg_(?:la_ra|ll_la|vx_rl)(?:_\d+bit)?(?:_cal)?",
    rf"lead_?(?:{_LEAD})|ml_?iii|mcl1",
)
ECG_PATTERN = "|".join(_ECG_HEADINGS)
# Movesense writes rrData, and Zephyr RtoR.
RR_PATTERN = r"(?:r_?r|r_?to_?r|pp|nn|beat|inter_?beat)_?intervals?|r_?r|rri|r_?to_?r|rr_?data|ibi|ppi|nni"


def beat_columns(source: str, labels: Mapping[int, str], units: Sequence[str], taken: Collection[str]) -> list[int]:
    """The index of the column to take by its name, if there is one. None is if the heart is among what is `taken`."""
    if {"ppg", BEATS, *BEAT_SOURCES} & set(taken):
        return []
    if source == "rr":
        found = [index for index, label in labels.items() if unit_in(label, RR_PATTERN, INTERVAL_UNITS) is not None]
        return sorted(found, key=lambda index: plain(labels[index]) == "rr")[:1]  # a bare RR may be breathing
    for pattern in _ECG_HEADINGS:
        if found := [index for index, label in labels.items() if unit_in(label, pattern, VOLTS) is not None]:
            return found[:1]
    # By itself, I or V1 may be an index or a speed.
    stated = {index: plain(f"{label} {units[index]}") for index, label in labels.items()}
    return [index for index, text in stated.items() if re.fullmatch(rf"(?:{_LEAD})_[mu]v", text)][:1]
