"""The sheets of a workbook as text, so that all tables are read in one way."""

import csv
import io
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import IO, Any

from ..files import InputError


def worksheets(path: Path) -> dict[str, IO[str]]:
    """By their names, with tabs between the cells."""
    from python_calamine import CalamineError, CalamineWorkbook

    texts: dict[str, IO[str]] = {}
    try:
        with CalamineWorkbook.from_path(path) as book:
            for name in book.sheet_names:
                texts[name] = io.StringIO()
                rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
                csv.writer(texts[name], delimiter="\t", lineterminator="\n").writerows(map(_shown, row) for row in rows)
    except CalamineError as error:
        raise InputError(f"{path}: damaged, cut short or not a workbook: {error}") from None
    return texts


def _shown(cell: Any) -> Any:
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() else cell  # 12.0 would suggest that a text cell's 1.200 has decimals
    if isinstance(cell, str):
        return " ".join(cell.splitlines())
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(cell.total_seconds(), 3), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    if isinstance(cell, date) and not isinstance(cell, datetime):
        return f"{cell} 00:00:00"
    return cell
