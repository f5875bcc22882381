"""A study's page, and the same content for the terminal and as Markdown."""

from collections.abc import Sequence
from pathlib import Path

from rich.console import Console

from ..outputs import MADE_BY, claim, write_texts
from . import markdown
from .formatting import ReportTable
from .pages import Page, PagePart, Paragraph, ShellCommand, render
from .terminal import plain, print_table


def claim_study(out: Path, name: str) -> None:
    for suffix in (".html", ".md"):
        claim(out / f"{name}{suffix}")


def write_study(out: Path, name: str, page: Page) -> Path:
    """Write the page, and its tables as Markdown. Returns the page's path."""
    tables = [markdown.table(part) for part in _parts(page) if isinstance(part, ReportTable)]
    text = "\n\n".join([f"<!-- made by {MADE_BY} -->", *tables]) + "\n"
    write_texts({out / f"{name}.html": render(page), out / f"{name}.md": text})
    return out / f"{name}.html"


def print_study(page: Page, console: Console) -> None:
    """All of the page but its charts and what is folded away."""
    console.print(plain(page.headline, "bold"))
    for part in _parts(page):
        match part:
            case ReportTable():
                print_table(part, console)
            case Paragraph():
                console.print(plain(f"\n{part.words}"))
            case ShellCommand():
                console.print(plain(f"\n{part.title}: {part.text}"), soft_wrap=True)


def _parts(page: Page) -> Sequence[PagePart]:
    return [part for section in page.sections for part in section.parts]
