"""Results for people and programs to read."""

from pathlib import Path

from ..outputs import claim, write_texts
from ..scoring.results import Results


def claim_reports(folder: Path) -> None:
    claim(folder / "results.json")


def write_reports(results: Results, folder: Path, driven: object = ()) -> None:
    write_texts({folder / "results.json": results.model_dump_json(indent=1) + "\n"})
