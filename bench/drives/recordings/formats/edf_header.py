"""The header of an EDF or BDF file, as recorders and anonymisers really leave it."""

import re
from contextlib import suppress
from datetime import date, datetime, time
from typing import Any

from .....scenarios.tables.people import is_nobody
from ....outputs import MADE_BY

EQUIPMENT = MADE_BY.replace(" ", "_")
ANNOTATIONS = "Raw annotations"  # under this label, edfio hands them over unparsed

_BLOCK = 256  # bytes of the main header, and of each signal's
_DATE, _TIME, _HEADER_BYTES = slice(168, 176), slice(176, 184), slice(184, 192)
_RECORDS, _RECORD_S, _SIGNALS = slice(236, 244), slice(244, 252), slice(252, 256)
_RANGES_FROM, _RANGES_TO = 104, 136  # in a signal's header: its physical and digital minimum and maximum


def mend_header(content: bytearray) -> int | None:
    """Respell the header as the standard does. Returns its count of records, or None if it gives none."""
    signals = int(content[_SIGNALS].strip(b"\0"))
    size = _BLOCK * (signals + 1)
    if not _BLOCK < size <= len(content):
        raise ValueError("it ends within its header")
    content[:size] = re.sub(rb"[EB]DF Annotations", ANNOTATIONS.encode(), content[:size].replace(b"\0", b" "))
    content[_HEADER_BYTES] = b"%-8d" % size
    ranges = range(_BLOCK + _RANGES_FROM * signals, _BLOCK + _RANGES_TO * signals, 8)
    for field in (_RECORD_S, *(slice(at, at + 8) for at in ranges)):
        content[field] = re.sub(rb"(?<=\d)\.0* *$", b"", content[field].replace(b",", b".")).ljust(8)
    records = content[_RECORDS].strip()
    content[_RECORDS] = b"%-8d" % -1  # edfio then counts them
    return (int(records) or None) if records.isdigit() else None


def header_start(edf: Any, content: bytearray) -> datetime | time | None:
    """The start to the second, or what is left of it. Each date is read apart, as edfio needs both to be sound."""
    if EQUIPMENT.partition("_")[0] in edf.local_recording_identification:
        return None
    try:
        hour, minute, second = map(int, re.findall(rb"\d+", content[_TIME]))
        time_of_day = time(hour, minute, second)
    except ValueError:
        return None
    with suppress(ValueError):
        return datetime.combine(edf.recording.startdate, time_of_day)
    if not edf.local_recording_identification.startswith("Startdate X"):
        with suppress(ValueError):
            day, month, year = map(int, re.findall(rb"\d+", content[_DATE]))
            return datetime.combine(date(year + (1900 if year >= 85 else 2000), month, day), time_of_day)
    return time_of_day


def patient_code(edf: Any) -> str | None:
    """Who was recorded. Only EDF+ and BDF+ have a field for that."""
    code: str = edf.local_patient_identification.partition(" ")[0]
    return code if edf.reserved[3:4] == "+" and code not in ("X", "x", "0") and not is_nobody(code) else None
