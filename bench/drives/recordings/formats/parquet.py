"""Parquet, read as any table is, and written."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from .....pipeline.signals import Floats
from .....scenarios.tables.sheets import Sheet, check_size, check_values
from ....outputs import MADE_BY
from ..columns import choose_columns
from ..reading import Reading
from ..units import quantities
from .part import Part, import_library, library_errors
from .table import part_from_sheet


def read_parquet(path: Path, reading: Reading) -> Part:
    """Only the columns in use are unpacked."""
    import pandas as pd

    parquet = import_library("pyarrow.parquet")
    with library_errors(path, "a Parquet file"), path.open("rb") as content:
        file = parquet.ParquetFile(content)
        fields, ranges = list(file.schema_arrow), _ranges(file.schema_arrow)
        headings = [each.name for each in fields] + list(ranges)
        units = [_unit_of(each) for each in fields] + [""] * len(ranges)
        chosen = choose_columns(path, headings, units, reading.mappings, quantities())
        wanted = {choice.index for choice in chosen.values()}
        clocks = [at for at, each in enumerate(fields) if str(each.type).startswith(("time", "duration"))]
        if "time" not in chosen and len(clocks) == 1:  # as an index without a name is
            headings[clocks[0]] = "time"
            wanted.add(clocks[0])
        check_values(path, file.metadata.num_rows * len(wanted))
        check_size(path, _unpacked_bytes(file.metadata, {fields[at].name for at in wanted if at < len(fields)}))
        columns = {at: _cells(file, fields[at]) if at < len(fields) else ranges[headings[at]] for at in wanted}
    frame = pd.DataFrame(columns)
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


def _unpacked_bytes(metadata: Any, names: set[str]) -> int:
    groups = [metadata.row_group(number) for number in range(metadata.num_row_groups)]
    chunks = [group.column(number) for group in groups for number in range(group.num_columns)]
    return sum(each.total_uncompressed_size for each in chunks if each.path_in_schema in names)


def _cells(file: Any, field: Any) -> Any:
    """A column as a table has it: numbers, dates with times, or text."""
    cells = file.read([field.name], use_threads=False).column(0).to_pandas()
    if cells.dtype.kind == "m":
        return cells.dt.total_seconds()
    if str(field.type).startswith(("bool", "decimal")):
        return cells.astype(np.float64)
    return cells if cells.dtype.kind in "fiuM" else cells.astype("string")


def write_parquet(path: Path, columns: Mapping[str, Floats]) -> None:
    table = import_library("pyarrow").table(dict(columns), metadata={"made_by": MADE_BY})
    with path.open("wb") as file:
        import_library("pyarrow.parquet").write_table(table, file)
