"""PhysioNet's WFDB records: a header, and the signal files that it names."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from .....pipeline.signals import Floats
from .....scenarios import InputError
from .....scenarios.tables.sheets import check_size, check_values
from ..reading import Reading
from .part import Part, StoredSignal, import_library, library_errors, part_from_signals, start_of, with_times

_FIELDS_BEFORE_START = 4  # of the first line: the name, the signals, the rate and the length


def wfdb_files(header: Path) -> list[Path]:
    """The header, and those of its signal files that are there."""
    with _opened(header) as (record, _):
        files = [header.with_name(name) for name in dict.fromkeys(record.file_name or ())]
    files = [file for file in files if file.is_file()]
    for file in files:
        check_size(file, file.stat().st_size)
    return [header, *files]


def read_wfdb(path: Path, reading: Reading) -> Part:
    def load(index: int) -> tuple[Floats, Floats]:
        file = path.with_name(record.file_name[index])
        if not file.is_file():
            raise InputError(f"{path}: its signal file {file.name} is missing")
        if not name.with_name(file.name).exists():
            shutil.copyfile(file, name.with_name(file.name))
        (values,) = import_library("wfdb").rdrecord(str(name), channels=[index], smooth_frames=False).e_p_signal
        return with_times(values, record.fs * record.samps_per_frame[index])

    with _opened(path) as (record, name):
        check_values(path, (record.sig_len or 0) * sum(record.samps_per_frame or ()))
        signals = enumerate(zip(record.sig_name or (), record.units or (), strict=True))
        stored = [StoredSignal(label or "", unit, partial(load, index)) for index, (label, unit) in signals]
        return part_from_signals(path, stored, reading.mappings, *start_of(record.base_datetime or record.base_time))


@contextmanager
def _opened(header: Path) -> Iterator[tuple[Any, Path]]:
    """The parsed header, and the name by which wfdb reads the record: that of a copy, if the header needs mending."""
    wfdb = import_library("wfdb")
    with library_errors(header, "a WFDB record"), tempfile.TemporaryDirectory() as scratch:
        name = header.absolute().with_suffix("")
        text = header.read_text(encoding="utf-8", errors="replace")
        if (mended := _mended(text)) != text or header.suffix != ".hea":
            name = Path(scratch, name.name)
            Path(f"{name}.hea").write_text(mended, encoding="utf-8")
        record = wfdb.rdheader(str(name))
        if hasattr(record, "seg_name"):
            raise InputError(f"{header}: is a record in several segments; name the header of one")
        yield record, name


def _mended(text: str) -> str:
    """The header without a time or date that is none, and with u for micro, which wfdb would drop from a unit."""
    text = re.sub("[\N{MICRO SIGN}\N{GREEK SMALL LETTER MU}]|\N{REPLACEMENT CHARACTER}(?=S)", "u", text)
    line = next(iter(re.findall(r"(?m)^ *[^#\s].*", text.lstrip("\N{BYTE ORDER MARK}"))), "")
    fields = line.split()
    kept = fields[:_FIELDS_BEFORE_START]
    with suppress(ValueError, IndexError):
        time_of_day = fields[_FIELDS_BEFORE_START]
        datetime.strptime(time_of_day.partition(".")[0], ":".join(["%H", "%M", "%S"][-1 - time_of_day.count(":") :]))
        kept.append(time_of_day)
        datetime.strptime(fields[_FIELDS_BEFORE_START + 1], "%d/%m/%Y")
        kept = fields
    return text if kept == fields else text.replace(line, " ".join(kept), 1)
