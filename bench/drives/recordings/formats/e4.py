"""The files of the Empatica E4 wristband. Each has its start, its rate, and then a sample on each line."""

import re
import zipfile
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from .....pipeline.signals import Floats
from .....scenarios import InputError
from .....scenarios.tables.sheets import check_size, read_sheet
from .....scenarios.tables.times import is_clock, read_clock
from ..flaws import about_channel
from ..reading import Reading
from .part import Part, StoredSignal, library_errors, part_from_signals, with_times

_UNITS = {"BVP": "", "EDA": "uS"}
_BVP_HZ = 64
_CUT_SHORT_S = 30
_SIGNAL_IN_NAME = r"(?i)(?<![a-z])(BVP|EDA)(?![a-z])|(?-i:BVP|EDA)"
_FIRST_LINE = rb'(\xef\xbb\xbf)?"?(%b)"?[\s,;]*[\r\n]'
_START = _FIRST_LINE % rb"\d{10}([.,]\d+)?|1[.,]\d+[eE]\+09|\d{4}-\d\d-\d\d[ T][\d:.]+(Z|[-+][\d:]+)?"
_EDITED_START = _FIRST_LINE % rb"0([.,]0+)?|\d+[-./]\d+[-./]\d+ [\d:.]+( [AP]M)?"  # by an anonymiser or a spreadsheet
_RATE = rb'(?:\s*"?(1|4|32|64)([.,]0+)?"?[ \t,;]*[\r\n]|\s*([14]|3[.,]2|6[.,]4)[.,0]*[eE]\+0[01]\s)'


class _E4Signal(NamedTuple):
    start_s: float
    rate_hz: float
    values: Floats


def e4_files(path: Path) -> list[Path]:
    """The files of the one session in a folder, or the file itself if it is an E4's, whatever its name."""
    if not path.is_dir():
        return [path] if _starts_as_e4(path) else []
    sessions = _sessions(each.name for each in path.iterdir() if each.is_file())
    names = sessions.get(".csv") or (next(iter(sessions.values())) if len(sessions) == 1 else [])
    files = [path / name for name in names]
    return files if any(map(_starts_as_e4, files)) else []


def _sessions(names: Iterable[str]) -> dict[str, list[str]]:
    """The names of files of BVP and EDA, by what else they say: P01_BVP.csv goes with P01_EDA.csv."""
    sessions: dict[str, list[str]] = {}
    for name in sorted(names):
        path = PurePosixPath(name)
        if path.suffix.lower() == ".csv" and _signal_in(path.name) and not path.name.startswith("."):
            sessions.setdefault(str(path.with_name(re.sub(_SIGNAL_IN_NAME, "", path.name))).lower(), []).append(name)
    return sessions


def _signal_in(name: str) -> str | None:
    named = {match[0].upper() for match in re.finditer(_SIGNAL_IN_NAME, name)}
    return named.pop() if len(named) == 1 else None


def _starts_as_e4(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(200)
    if _signal_in(path.name) and re.match(_EDITED_START + _RATE, head):
        return True
    return re.match(_START if path.stem.upper() in _UNITS else _START + _RATE, head) is not None


def read_e4(path: Path, reading: Reading) -> Part:
    """A file is read only if its channel is, so that a flaw in one need not refuse the other."""
    read = cache(partial(_read_file, encoding=reading.encoding))

    def load(file: Path) -> tuple[Floats, Floats]:
        return with_times(read(file).values, read(file).rate_hz, read(file).start_s)

    # Only the name tells EDA from temperature, which has the same rate.
    files = {
        _signal_in(file.name) or ("BVP" if read(file).rate_hz == _BVP_HZ else file.stem): file
        for file in e4_files(path)
    }
    stored = [StoredSignal(label, _UNITS.get(label, ""), partial(load, file)) for label, file in files.items()]
    part = part_from_signals(path, stored, reading.mappings)
    for channel, trace in part.traces.items():
        end_s, last_s = trace.time_s[-1] + part.zero_s - part.start_s, part.last_s - part.start_s
        if last_s - end_s > _CUT_SHORT_S:
            with about_channel(channel):
                raise InputError(f"{files[trace.label]}: cut short: it ends at {end_s:.0f} s of {last_s:.0f} s")
    return replace(part, from_known_device=True)


def _read_file(file: Path, encoding: str) -> _E4Signal:
    """An empty line is a lost sample, unless every other is empty."""
    sheet = read_sheet(file, lambda _: False, "a start, a rate and samples", encoding, numbered=True)
    (column,) = sheet.columns([0])
    start, rest = replace(column, cells=column.cells.iloc[:1]), replace(column, cells=column.cells.iloc[1:])
    values = rest.numbers()
    if len(values) < 2 or not values[0] > 0:
        raise InputError(f"{file}: cut short; an E4 file has its start, its rate and then the samples")
    lines = rest.cells.index.to_numpy()
    rows = np.arange(len(lines)) if np.diff(lines).min() > 1 else lines - lines[0]
    spaced = np.full(rows[-1] + 1, np.nan)
    spaced[rows] = values
    start_s = read_clock(start).time_s[0] if is_clock(start) else start.numbers()[0]
    return _E4Signal(float(start_s), float(values[0]), spaced[1:])


def is_zipped_e4(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return bool(_sessions(archive.namelist()))
    except (OSError, zipfile.BadZipFile):
        return False


def read_zipped_e4(path: Path, reading: Reading) -> Part:
    """A session as E4 connect hands it out. Only the files that are needed are unpacked."""
    with TemporaryDirectory() as folder:
        _unpack(path, Path(folder))
        if not e4_files(Path(folder)):
            raise InputError(f"{path}: its files do not start as those of an Empatica E4; unpack it, and name them")
        try:
            return replace(read_e4(Path(folder), reading), path=path)
        except InputError as error:
            error.args = (str(error).replace(folder, str(path)),)
            raise


def _unpack(path: Path, folder: Path) -> None:
    with library_errors(path, "a zip file"), zipfile.ZipFile(path) as archive:
        found = _sessions(archive.namelist())
        as_exported = [names for key, names in found.items() if PurePosixPath(key).name == ".csv"]
        sessions = as_exported or list(found.values())
        if len(sessions) != 1:
            raise InputError(
                f"{path}: is a zip file with {len(sessions) or 'no'} Empatica E4 sessions; allowed: one, or a "
                "workbook that is named .xlsx. Unpack it, and name its files"
            )
        members = [archive.getinfo(name) for name in dict.fromkeys(sessions[0])]
        check_size(path, sum(member.file_size for member in members))  # zipfile unpacks no more than is stated
        for member in members:
            if member.flag_bits & 1:
                raise InputError(f"{path}: has a password; unpack it, and name the folder")
            member.filename = PurePosixPath(member.filename).name
            archive.extract(member, folder)
