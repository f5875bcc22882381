"""The frames in a BLF, ASC, candump or MDF file."""

import gzip
import io
import re
import struct
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Literal, cast

import numpy as np

from ......hil.canbus.dbc_message import needing_the_extra
from ......scenarios import InputError
from ......scenarios.tables.cells import UNIX_TIMES_S
from ......scenarios.tables.sheets import check_size
from ..mdf import mdf_start, opened_mdf
from ..part import library_errors, start_of
from .gathering import CanLog, Gatherer, check_frames
from .lines import LogLines

if TYPE_CHECKING:
    import can

_HEAD_BYTES, _MDF_CHUNK = 8192, 200_000
_ASC = re.compile(r"^ *base +(hex|dec)\b|^ *\d+\.\d+ +\d+ +\w+ +[RT]x +d ", re.MULTILINE)
_CANDUMP = re.compile(r"^ *\(\d+\.\d+\)\s+\S+\s+[0-9A-Fa-f]+#|\w +[0-9A-F]{3,8} +\[\d+\]  [0-9A-F]{2}\b", re.MULTILINE)
_DATA_FRAME = "CAN_DataFrame"


def log_kind(path: Path) -> Literal["BLF", "ASC", "candump"] | None:
    """By its content, as a table may have the suffix .asc or .log too."""
    with suppress(OSError, EOFError, zlib.error), _opened(path) as file:
        head = file.read(_HEAD_BYTES)
        if head.startswith(b"LOGG") and b"\0" in head[:8]:
            return "BLF"
        text = head.replace(b"\0", b"").decode("ascii", errors="ignore").replace("\r", "\n").replace("\t", " ")
        return "ASC" if _ASC.search(text) else "candump" if _CANDUMP.search(text) else None
    return None


def has_bus_frames(path: Path) -> bool:
    """Whether it is an MDF file with bus logging."""
    with suppress(OSError, InputError), path.open("rb") as file:
        if file.read(8) in (b"MDF     ", b"UnFinMF "):
            with opened_mdf(path) as mdf:
                return bool(_frame_groups(mdf))
    return False


def read_frames(path: Path, encoding: str) -> CanLog:
    status = path.stat()
    return _read(path, encoding, (path.absolute(), status.st_mtime_ns, status.st_size))


@lru_cache(maxsize=1)  # a run asks for each drive several times
def _read(path: Path, encoding: str, version: object) -> CanLog:
    gatherer, kind = Gatherer(path), log_kind(path)
    if kind is None and path.suffix.lower() == ".blf":
        raise InputError(f"{path}: does not begin as a BLF file does")
    if kind is None:
        with opened_mdf(path) as mdf:
            _gather_mdf(gatherer, mdf)
            return gatherer.log(mdf_start(mdf))
    with needing_the_extra():
        import can
    with library_errors(path, f"a {kind} log"), _opened(path) as file:
        if kind == "BLF":
            _check_containers(gatherer, file)
            blf = can.BLFReader(file)
            zero_s, blf.start_timestamp = blf.start_timestamp, 0.0
            with suppress(struct.error):  # the file ends within a container's header
                _gather(gatherer, blf, first_bus=1)
            # The header has no time zone, and Vector's tools write local time.
            return gatherer.log(start_of(datetime.fromtimestamp(zero_s, UTC).replace(tzinfo=None) if zero_s else None))
        lines = LogLines(path, io.TextIOWrapper(file, encoding, errors="replace"))
        with lines.naming_the_line(gatherer.notices):
            if kind == "ASC":
                _gather(gatherer, can.ASCReader(lines.of_asc()), first_bus=1)
            else:
                _gather(gatherer, can.CanutilsLogReader(lines.of_candump()), first_bus=0)
    if UNIX_TIMES_S[0] < gatherer.first_s < UNIX_TIMES_S[1]:
        return gatherer.log(start_of(datetime.fromtimestamp(zero_s := int(gatherer.first_s), UTC)), less_s=zero_s)
    return gatherer.log(start_of(_asc_date(lines.date_line)))


def _opened(path: Path) -> BinaryIO:
    return cast("BinaryIO", gzip.open(path)) if path.suffix.lower() == ".gz" else path.open("rb")


def _gather(gatherer: Gatherer, messages: Iterable["can.Message"], first_bus: int) -> None:
    """python-can counts buses from 0, and Vector's tools from 1."""
    for each in messages:
        if each.is_error_frame:
            gatherer.error_frames += 1
        elif not each.is_remote_frame:
            bus = str(each.channel + first_bus if isinstance(each.channel, int) else each.channel)
            identifier = each.arbitration_id, each.is_extended_id
            gatherer.add(each.timestamp, bus, identifier, each.data, each.is_fd, each.bitrate_switch)


def _asc_date(line: str) -> datetime | None:
    """A date that python-can cannot read, such as one in French, leaves the log without a clock."""
    import can

    header = can.ASCReader(io.StringIO(line), relative_timestamp=False)
    with suppress(ValueError, OverflowError, OSError):
        list(header)
    return datetime.fromtimestamp(header.start_time) if header.start_time else None


def _check_containers(gatherer: Gatherer, file: BinaryIO) -> None:
    """Refuse a BLF file that unpacks past the limit. python-can has none, and passes over what it cannot unpack."""
    from can.io import blf

    unpacked, header = 0, blf.FILE_HEADER_STRUCT.unpack(file.read(blf.FILE_HEADER_STRUCT.size))
    check_size(gatherer.path, header[11])
    file.seek(header[1])
    while len(base := file.read(blf.OBJ_HEADER_BASE_STRUCT.size)) == blf.OBJ_HEADER_BASE_STRUCT.size:
        signature, _, _, size, kind = blf.OBJ_HEADER_BASE_STRUCT.unpack(base)
        if signature != b"LOBJ" or size < len(base):
            raise ValueError(f"no object begins at byte {file.tell() - len(base)}")
        check_size(gatherer.path, size)
        if len(content := file.read(size - len(base))) < size - len(base):
            gatherer.notices.append("it is cut short, so it may end early")
        elif kind == blf.LOG_CONTAINER and blf.LOG_CONTAINER_STRUCT.unpack_from(content)[0] != blf.NO_COMPRESSION:
            for part_size in _unpacked_sizes(content[blf.LOG_CONTAINER_STRUCT.size :]):
                check_size(gatherer.path, unpacked := unpacked + part_size)
        file.read(size % 4)
    file.seek(0)


def _unpacked_sizes(packed: bytes) -> Iterator[int]:
    unpacker = zlib.decompressobj()
    while packed and not unpacker.eof:
        yield len(unpacker.decompress(packed, 1 << 24))
        packed = unpacker.unconsumed_tail


def _frame_groups(mdf: Any) -> dict[int, dict[str, int]]:
    """For each group of data frames, the index of each of their members, such as "ID"."""
    prefix = f"{_DATA_FRAME}."
    groups = {
        number: {
            each.name.rpartition(prefix)[2]: index for index, each in enumerate(group.channels) if prefix in each.name
        }
        for number, group in enumerate(mdf.groups)
    }
    return {number: members for number, members in groups.items() if {"ID", "DataBytes"} <= set(members)}


def _gather_mdf(gatherer: Gatherer, mdf: Any) -> None:
    """python-can's reader takes every frame for an extended one where the logger has no member IDE."""
    groups = _frame_groups(mdf)
    check_frames(gatherer.path, sum(mdf.groups[group].channel_group.cycles_nr for group in groups))
    for group in mdf.groups:
        if any(each.name == "CAN_ErrorFrame" for each in group.channels):
            gatherer.error_frames += group.channel_group.cycles_nr
    for group, members in groups.items():
        gatherer.begin_stretch()
        for first in range(0, mdf.groups[group].channel_group.cycles_nr, _MDF_CHUNK):
            span = {"record_offset": first, "record_count": _MDF_CHUNK}
            columns = {
                name: mdf.get(group=group, index=members[name], raw=True, samples_only=True, **span)[0]
                for name in members.keys() & {"BusChannel", "ID", "IDE", "DataLength", "DataBytes", "EDL", "BRS"}
            }
            numbers = columns["ID"].astype(np.int64)
            columns = {"BusChannel": 1, "IDE": numbers > 0x7FF, "DataLength": 64, "EDL": 0, "BRS": 0} | columns
            names = ("BusChannel", "IDE", "DataLength", "EDL", "BRS")
            others = (np.broadcast_to(columns[name], len(numbers)).tolist() for name in names)
            rows = zip(
                mdf.get_master(group, **span).tolist(), numbers.tolist(), columns["DataBytes"], *others, strict=True
            )
            for time_s, number, data, bus, extended, length, fd, switch in rows:
                identifier = number & 0x1FFFFFFF, bool(extended or number >> 31)
                gatherer.add(time_s, str(bus), identifier, bytes(data[:length]), bool(fd), bool(switch))
