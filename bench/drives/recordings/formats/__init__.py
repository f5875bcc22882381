"""One reader for each kind of file."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from .....pipeline import CHANNELS
from .....scenarios import InputError
from .....scenarios.tables.sheets import check_size
from ..columns import ColumnOption
from ..heart_columns import BEAT_SOURCES
from ..reading import Reading
from .biopac import read_biopac
from .can.channels import read_can
from .can.files import has_bus_frames, log_kind
from .e4 import e4_files, is_zipped_e4, read_e4, read_zipped_e4
from .edf import read_edf
from .heart import read_with_beats
from .mdf import read_mdf
from .opensignals import is_opensignals, read_opensignals
from .parquet import read_parquet
from .part import Part
from .sides import with_indicator
from .straps import read_table_or_strap
from .table import read_table_part
from .wfdb import read_wfdb, wfdb_files
from .xdf import read_xdf

_BY_SUFFIX = {
    ".edf": read_edf,
    ".bdf": read_edf,
    ".xdf": read_xdf,
    ".xdfz": read_xdf,
    ".parquet": read_parquet,
    ".mf4": read_mdf,
    ".mdf": read_mdf,
    ".blf": read_can,
    ".hea": read_wfdb,
    ".acq": read_biopac,
}
_BY_SIGNATURE = {  # which counts for more than a suffix
    rb"(0 {7}|\xffBIOSEMI)[^\n]{160}\d\d\D\d\d\D\d\d\d\d\D\d\d\D\d\d": read_edf,
    rb"(MDF     |UnFinMF )\d\.\d": read_mdf,
    rb"PAR1\x15": read_parquet,
    rb"XDF:[\x01\x04\x08]": read_xdf,
}
SUFFIXES = (".csv", ".csv.gz", ".tsv", ".tsv.gz", ".xlsx", *_BY_SUFFIX)


def read_part(path: Path, reading: Reading) -> Part:
    return with_indicator(read_with_beats(_read_by_format, path, reading))


def _read_by_format(path: Path, reading: Reading) -> Part:
    path = files_of(path)[0] if path.is_file() else path
    if e4_files(path):
        return read_e4(path, reading)
    if log_kind(path) or (reading.dbc and has_bus_frames(path)):
        return read_can(path, reading)
    if reader := _binary_reader(path):
        return reader(path, reading)
    if _is_zip(path):
        return read_zipped_e4(path, reading)
    return read_opensignals(path, reading) if is_opensignals(path) else read_table_or_strap(path, reading)


def _is_zip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"PK\x03\x04" and path.suffix.lower() != ".xlsx"


def _binary_reader(path: Path) -> Callable[[Path, Reading], Part] | None:
    with path.open("rb") as file:
        head = file.read(256)
    by_signature = (reader for signature, reader in _BY_SIGNATURE.items() if re.match(signature, head))
    return next(by_signature, _BY_SUFFIX.get(path.suffix.lower()))


def read_log(path: Path, reading: Reading) -> Part:
    """Only the ratings of a file. Columns that are given by number are the recording's."""
    named = [
        text
        for text in reading.columns
        if (mapped := ColumnOption.parse(text)).quantity not in (*CHANNELS, *BEAT_SOURCES)
        and mapped.label
        and not mapped.label.isdecimal()
    ]
    reader = _binary_reader(path) if path.is_file() else None
    part = (reader or read_table_part)(path, replace(reading, columns=(*named, *(f"{name}=" for name in CHANNELS))))
    if "kss" not in part.traces:
        raise InputError(f"{path}: --kss needs a column called kss")
    return replace(part, traces={"kss": part.traces["kss"]}, notices=())


def files_of(path: Path) -> list[Path]:
    """All that is read for this path, the leading file first. None is past the limit, and a named file is not empty."""
    header = path.with_suffix(".hea") if path.suffix == ".dat" and path.with_suffix(".hea").is_file() else path
    try:
        files = e4_files(path) if path.is_dir() else [header]
        if not files:
            raise InputError(f"{path}: is a folder, but not an Empatica E4 export; name the files in it")
        for file in files:
            check_size(file, file.stat().st_size)
            with file.open("rb") as content:
                if not content.read(1) and file == header:
                    raise InputError(f"{file}: the file is empty")
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from None
    return wfdb_files(header) if header.suffix.lower() == ".hea" else files


def is_recording(path: Path) -> bool:
    """Whether this entry of a folder is taken. Other text files may be notes, so they have to be named."""
    if path.is_dir():
        return bool(e4_files(path))
    if path.name.lower().removesuffix(".gz").endswith((".asc", ".log")):
        return log_kind(path) is not None
    if path.suffix.lower() == ".zip":
        return is_zipped_e4(path) and not path.with_suffix("").is_dir()  # which would be the same session, unpacked
    if path.suffix.lower() == ".dat" and path.is_file():
        return _binary_reader(path) is not None
    return path.name.lower().endswith(SUFFIXES) or (path.suffix.lower() == ".txt" and is_opensignals(path))
