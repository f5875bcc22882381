"""The index of a study: whose each recording is, and whether it was driven on the road."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from ....scenarios import InputError
from ....scenarios.tables import plain
from ....scenarios.tables.cells import Column
from ....scenarios.tables.sheets import read_sheet
from .sources import Listing, Recording

INDEX_FILE = "index.csv"  # one that lies beside the recordings need not be named
_HEADINGS = {
    **dict.fromkeys(("record", "recording", "file"), "record"),
    **dict.fromkeys(("person", "participant", "subject"), "person"),
    "set": "set",
    "setting": "setting",
}
_HEAD_CHARS = 10_000
_SETTINGS = ("road", "simulator")
_WANTS = "a header row with record and person"


def with_listings(recordings: Sequence[Recording], named_index: Path | None) -> list[Recording]:
    """The recordings, each with its row of the named index, or else of the one beside it. An index is no recording."""
    index_in, read = cache(_index_in), cache(_read_index)
    listed = []
    for recording in recordings:
        index = named_index or index_in(recording.path.parent)
        if index is None:
            listed.append(recording)
        elif index.resolve() != recording.path.resolve():
            listed.append(_with_listing(recording, index, read(index), is_named=named_index is not None))
    return listed


def _index_in(folder: Path) -> Path | None:
    """The folder's index.csv, unless that is some other table."""
    path = folder / INDEX_FILE
    if not path.is_file():
        return None
    with path.open(encoding="utf-8", errors="replace") as file:
        words = re.findall(r"[a-z]+", file.read(_HEAD_CHARS).lower())
    return path if {"record", "person"} <= {_HEADINGS.get(word) for word in words} else None


def _with_listing(recording: Recording, index: Path, rows: dict[str, Listing], is_named: bool) -> Recording:
    for name in _names_of(recording):
        if listing := rows.get(_key(name)):
            return replace(recording, listing=listing)
    if is_named:
        raise InputError(f"{index}: has no record {recording.name!r}")
    return replace(recording, notices=(*recording.notices, f"the {INDEX_FILE} beside it does not list it"))


def _names_of(recording: Recording) -> Iterator[str]:
    """What an index may call the recording, from the most to the least telling."""
    path = recording.path.absolute()
    for name in ("+".join(each.name for each in (path, *recording.others)), path.name, recording.stem):
        yield f"{path.parent.name}/{name}"
        yield name
    yield recording.name


def _key(record: str) -> str:
    return record.replace("\\", "/").removeprefix("./").rstrip("/").casefold()


def _read_index(path: Path) -> dict[str, Listing]:
    """The rows, by the key of their record."""
    columns = _columns(path)
    cells = {name: column.cells.fillna("").str.strip() for name, column in columns.items()}
    for name in ("record", "person"):
        columns[name].require(cells[name] != "", f"a {name} in every row")
    if "setting" in cells:
        columns["setting"].require(cells["setting"].str.lower().isin(_SETTINGS), " or ".join(_SETTINGS))
    rows: dict[str, Listing] = {}
    for line, record in cells["record"].items():
        row = {name: each[line] for name, each in cells.items()}
        listing = Listing(row["person"], data_set=row.get("set", ""), on_road=row.get("setting", "").lower() == "road")
        if rows.setdefault(_key(record), listing) != listing:
            raise InputError(f"{path}: line {line}: lists {record!r} again, and differently")
    return rows


def _columns(path: Path) -> dict[str, Column]:
    sheet = read_sheet(path, lambda heading: plain(heading) in _HEADINGS, _WANTS, text=True)
    headings = [plain(each) for each in sheet.headings]
    places: dict[str, int] = {}
    for spelling, name in _HEADINGS.items():
        if spelling in headings:
            places.setdefault(name, headings.index(spelling))
    if not {"record", "person"} <= places.keys():
        raise InputError(f"{path}: needs {_WANTS}; its columns: {', '.join(sheet.headings)[:200]}")
    return dict(zip(places, sheet.columns([*places.values()]), strict=True))
