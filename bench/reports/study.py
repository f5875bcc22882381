"""A study's folder: its tables as Markdown, and its pictures."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..outputs import MADE_BY, claim, staged, write_texts
from . import markdown
from .formatting import ReportTable

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def claim_study(out: Path, name: str, pictures: Iterable[str]) -> None:
    for file in (f"{name}.md", *pictures):
        claim(out / file)


def write_study(out: Path, name: str, tables: Sequence[ReportTable], pictures: Mapping[str, "Figure"]) -> Path:
    claim_study(out, name, pictures)
    for file, figure in pictures.items():
        with staged(out / file) as draft:
            figure.savefig(draft, dpi=100, metadata={"Software": f"made by {MADE_BY}"})
    blocks = [f"<!-- made by {MADE_BY} -->", *map(markdown.table, tables), *(f"![{file}]({file})" for file in pictures)]
    write_texts({out / f"{name}.md": "\n\n".join(blocks) + "\n"})
    return out / f"{name}.md"
