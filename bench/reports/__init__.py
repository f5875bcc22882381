"""Results for people and programs to read."""

from collections.abc import Sequence
from pathlib import Path

from ..outputs import claim, write_texts
from ..scoring.assessment import Driven
from ..scoring.results import Results
from .junit import junit
from .markdown import summary
from .page import page
from .scores import SCORES_FILE, write_scores

FILES = ("results.json", "junit.xml", "summary.md", "report.html")


def claim_reports(folder: Path) -> None:
    for name in (*FILES, SCORES_FILE):
        claim(folder / name)


def write_reports(results: Results, folder: Path, drives: Sequence[Driven]) -> None:
    _write_texts(results, folder, drives)
    write_scores(folder / "results.json", drives)


def _write_texts(results: Results, folder: Path, drives: Sequence[Driven]) -> None:
    texts = results.model_dump_json(indent=1) + "\n", junit(results), summary(results), page(results, drives, folder)
    write_texts({folder / name: text for name, text in zip(FILES, texts, strict=True)})
