"""PhysioNet's WFDB records: a header, and the signal files that it names."""

from functools import partial
from pathlib import Path

from .....scenarios import InputError
from .....scenarios.tables.sheets import check_size, check_values
from ..reading import Reading
from .part import Part, StoredSignal, import_library, library_errors, part_from_signals, with_times


def wfdb_files(header: Path) -> list[Path]:
    """The header, and the signal files that it names."""
    wfdb = import_library("wfdb")
    with library_errors(header, "a WFDB header"):
        record = wfdb.rdheader(str(header.absolute().with_suffix("")))
        if hasattr(record, "seg_name"):
            raise InputError(f"{header}: is a record in several segments; name the header of one")
        check_values(header, (record.sig_len or 0) * sum(record.samps_per_frame))
        files = [header.with_name(name) for name in dict.fromkeys(record.file_name)]
    for file in files:
        if not file.is_file():
            raise InputError(f"{header}: its signal file {file.name} is missing")
        check_size(file, file.stat().st_size)
    return [header, *files]


def read_wfdb(path: Path, reading: Reading) -> Part:
    wfdb_files(path)
    with library_errors(path, "a WFDB record"):
        record = import_library("wfdb").rdrecord(str(path.absolute().with_suffix("")), smooth_frames=False)
    signals = zip(record.sig_name, record.units, record.e_p_signal, record.samps_per_frame, strict=True)
    stored = [
        StoredSignal(name or "", unit, partial(with_times, values, record.fs * each))
        for name, unit, values, each in signals
    ]
    return part_from_signals(path, stored, reading.mappings)
