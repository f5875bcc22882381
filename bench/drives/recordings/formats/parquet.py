"""Parquet, read as any table is, and written."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from .....pipeline.signals import Floats
from .....scenarios import InputError
from .....scenarios.tables.sheets import Sheet, check_size, check_values
from ....outputs import MADE_BY
from ..columns import choose_columns
from ..reading import Reading
from ..units import quantities
from .part import Part, import_library, library_errors
from .table import part_from_sheet


def read_parquet(path: Path, reading: Reading) -> Part:
    import pandas as pd

    parquet = import_library("pyarrow.parquet")
    with library_errors(path, "a Parquet file"), path.open("rb") as content:
        schema = parquet.read_schema(content)
        texts = [each.name for each in schema if str(each.type).endswith("string")]
        file = parquet.ParquetFile(content, read_dictionary=texts)  # so that a text that repeats is unpacked once
        fields, ranges = list(schema), _ranges(schema)
        headings = [each.name for each in fields] + list(ranges)
        units = [_unit_of(each) for each in fields] + [""] * len(ranges)
        clocks = [at for at, each in enumerate(fields) if str(each.type).startswith(("time", "duration"))]
        if len(clocks) == 1 and not choose_columns(path, headings, units, reading.mappings, ["time"]):
            headings[clocks[0]] = "time"  # as an index without a name is
        chosen = choose_columns(path, headings, units, reading.mappings, quantities())
        _check_limits(path, file.metadata)
        columns: dict[int, Any] = dict(enumerate(ranges.values(), len(fields)))
        for at, field in enumerate(fields):
            try:
                columns[at] = _cells(path, file, field)
            except Exception:
                if any(choice.index == at for choice in chosen.values()):
                    raise
                columns[at] = np.full(file.metadata.num_rows, np.nan)
        frame = pd.DataFrame(columns, copy=False)
    frame.index += 1
    sheet = Sheet(path=path, headings=headings, units=units, frame=frame, separator=",", decimal_commas=False)
    return part_from_sheet(sheet, reading)


def _ranges(schema: Any) -> dict[str, range]:
    """By name, each index of evenly spaced whole numbers. pandas stores only its ends."""
    indexes = (schema.pandas_metadata or {}).get("index_columns", [])
    named = [each for each in indexes if isinstance(each, dict) and each["name"]]
    return {str(each["name"]): range(each["start"], each["stop"], each["step"]) for each in named}


def _unit_of(field: Any) -> str:
    if str(field.type).startswith("duration"):
        return "s"
    return str((field.metadata or {}).get(b"unit", b"").decode(errors="replace"))


def _check_limits(path: Path, metadata: Any) -> None:
    groups = [metadata.row_group(number) for number in range(metadata.num_row_groups)]
    check_values(path, metadata.num_rows * metadata.num_columns)
    check_size(path, sum(group.total_byte_size for group in groups))


def _cells(path: Path, file: Any, field: Any) -> Any:
    """A column as a table has it: numbers, dates with times, or text."""
    if field.type.num_fields or "binary" in str(field.type):
        raise InputError(f"{path}: {field.name}: holds {field.type}; allowed: one number, time or word in each row")
    cells = file.read([field.name], use_threads=False).column(0).to_pandas()
    if cells.dtype == "category":
        check_size(path, len(cells) * max((len(str(each)) for each in cells.cat.categories), default=0))
        return cells.astype(object)
    if cells.dtype.kind == "m":
        return cells.dt.total_seconds()
    if str(field.type).startswith(("bool", "decimal")):
        return cells.astype(np.float64)
    return cells if cells.dtype.kind in "fiuM" else cells.astype("string")


def write_parquet(path: Path, columns: Mapping[str, Floats]) -> None:
    table = import_library("pyarrow").table(dict(columns), metadata={"made_by": MADE_BY})
    with path.open("wb") as file:
        import_library("pyarrow.parquet").write_table(table, file)
