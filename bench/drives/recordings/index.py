"""The index of a study: whose each recording is, and whether it was driven on the road."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from ....scenarios import InputError
from ....scenarios.tables import plain
from ....scenarios.tables.cells import Column
from ....scenarios.tables.sheets import read_sheet
from .sources import Listing, Recording

INDEX_FILE = "index.csv"  # one that lies beside the recordings need not be named,
_FOLDERS_UP = 2  # nor one so far above them that gives their paths, as in p01/night/drive.csv
_HEADINGS = {
    **dict.fromkeys(("record", "recording", "file", "filename", "file_name", "path"), "record"),
    **{f"{who}{tail}": "person" for who in ("person", "participant", "subject", "driver") for tail in ("", "_id")},
    "set": "set",
    "setting": "setting",
}
_HEAD_CHARS = 10_000
_SETTINGS = ("road", "simulator")
_WANTS = "a header row with record and person"


def with_listings(recordings: Sequence[Recording], named_index: Path | None) -> list[Recording]:
    """The recordings, each with its row of the named index, or else of the nearest. An index is no recording."""
    index_in, read = cache(_index_in), cache(_read_index)
    listed = []
    for recording in recordings:
        folder = recording.path.absolute().parent
        if index := named_index or index_in(folder):
            if index.resolve() != recording.path.resolve():
                listed.append(_with_listing(recording, index, read(index), is_named=named_index is not None))
        elif above := next(filter(None, map(index_in, folder.parents[:_FOLDERS_UP])), None):
            # That may be another study's, so a bare name in it says nothing.
            listing = _listing(read(above), _paths_of(recording, above))
            listed.append(replace(recording, listing=listing or recording.listing))
        else:
            listed.append(recording)
    return listed


def _index_in(folder: Path) -> Path | None:
    """The folder's index.csv, unless that is some other table."""
    path = folder / INDEX_FILE
    if not path.is_file():
        return None
    with path.open(encoding="utf-8", errors="replace") as file:
        words = re.findall(r"[a-z]+", file.read(_HEAD_CHARS).lower())
    return path if {"record", "person"} <= {_HEADINGS.get(_bare(word)) for word in words} else None


def _with_listing(recording: Recording, index: Path, rows: dict[str, Listing], is_named: bool) -> Recording:
    if listing := _listing(rows, [*_paths_of(recording, index), *_names_of(recording)]):
        return replace(recording, listing=listing)
    if is_named:
        raise InputError(f"{index}: has no record {recording.name!r}")
    return replace(recording, notices=(*recording.notices, f"the {INDEX_FILE} beside it does not list it"))


def _listing(rows: dict[str, Listing], names: Iterable[str]) -> Listing | None:
    return next((rows[key] for key in map(_key, names) if key in rows), None)


def _paths_of(recording: Recording, index: Path) -> Iterator[str]:
    """The ways to the recording: from the root, and from the folder of the index."""
    folder, start = (each.absolute().parent.resolve() for each in (recording.path, index))
    for way in (folder, *([folder.relative_to(start)] if folder.is_relative_to(start) else [])):
        yield from (str(way / name) for name in _file_names(recording))


def _names_of(recording: Recording) -> Iterator[str]:
    """What else an index may call the recording, from the most to the least telling."""
    for name in _file_names(recording):
        yield f"{recording.path.absolute().parent.name}/{name}"
        yield name
    yield recording.name


def _file_names(recording: Recording) -> tuple[str, ...]:
    path = recording.path.absolute()
    return "+".join(each.name for each in (path, *recording.others)), path.name, recording.stem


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


def _bare(heading: str) -> str:
    """`Participant ID` is `participant`, and `filename` is `file`."""
    return re.sub("_?(id|no|nr|number|code|name)$", "", plain(heading))


def _columns(path: Path) -> dict[str, Column]:
    sheet = read_sheet(path, lambda heading: _bare(heading) in _HEADINGS, _WANTS, text=True)
    headings = [_bare(each) for each in sheet.headings]
    places: dict[str, int] = {}
    for spelling, name in _HEADINGS.items():
        if spelling in headings:
            exact = [at for at, heading in enumerate(sheet.headings) if plain(heading) == spelling]
            places.setdefault(name, exact[0] if exact else headings.index(spelling))
    if not {"record", "person"} <= places.keys():
        raise InputError(f"{path}: needs {_WANTS}; its columns: {', '.join(sheet.headings)[:200]}")
    return dict(zip(places, sheet.columns([*places.values()]), strict=True))
