"""A table of features on disk, written a drive at a time: CSV, or Parquet if its name says so."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ...pipeline.features import FEATURE_SETS
from ..outputs import claim, staged
from .recordings.formats.part import import_library

_MARK = {b"holds": b"drowsebench features"}


def is_parquet(path: Path) -> bool:
    return path.suffix.lower() in (".parquet", ".pq")


def claim_feature_file(path: Path) -> None:
    """Refuse a path that holds anything but features that the bench wrote."""
    headers = "|".join(re.escape(",".join(kind().names)) for kind in FEATURE_SETS.values())
    mark = rf"\Atime_s,({headers})(,kss)?(,scenario,driver)?\n"
    if is_parquet(path):
        parquet = import_library("pyarrow.parquet")
        with suppress(OSError, ValueError):
            if path.is_file() and parquet.read_schema(path.absolute()).metadata == _MARK:
                mark = r"\APAR1"
    claim(path, mark=mark)


def csv_rows(frame: Any) -> str:
    """A drive's lines. A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    if "scenario" in frame and len(frame) and re.match(r"\s*[=+@-]", name := frame["scenario"].iloc[0]):
        frame = frame.assign(scenario=f"'{name}")
    return str(frame.to_csv(header=False, index=False, lineterminator="\n"))


@contextmanager
def feature_writer(path: Path, header: list[str]) -> Iterator[Callable[[Any], object]]:
    """Gives what takes each drive's rows: a DataFrame for Parquet, and otherwise its `csv_rows`."""
    with staged(path) as draft:
        if is_parquet(path):
            arrow = import_library("pyarrow")
            kinds = {"scenario": arrow.string(), "driver": arrow.int64()}
            schema = arrow.schema([(name, kinds.get(name, arrow.float64())) for name in header], metadata=_MARK)
            with draft.open("wb") as file, import_library("pyarrow.parquet").ParquetWriter(file, schema) as writer:
                yield lambda frame: writer.write_table(arrow.Table.from_pandas(frame, schema, preserve_index=False))
        else:
            with draft.open("w", encoding="utf-8", newline="") as text:
                text.write(",".join(header) + "\n")
                yield text.write
