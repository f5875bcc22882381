"""A page as HTML. It holds its own style, scripts and data, and its policy lets nothing else load or run."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path

from markupsafe import Markup

from ...outputs import MADE_BY
from ..formatting import ReportTable, printable
from .charts import Chart
from .glossary import TERMS
from .packing import as_json, packed_signals, packed_timelines
from .parts import DriveList, Page, PagePart

_FOLDER = Path(__file__).parent
_STYLES = ("page.css", "drawings.css")
# They share one scope, and the last one starts the others.
_SCRIPTS = ("dom.js", "scales.js", "table.js", "axes.js", "chart.js", "lanes.js", "timeline.js", "drives.js", "page.js")
_LONGEST_FIGURE = 26  # in characters; a column with a longer cell holds prose
_LONGEST_UNBROKEN = 9


def render(page: Page) -> str:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    templates = Environment(
        loader=FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "kind": lambda part: type(part).__name__,
        "json": lambda value: as_json(value).decode(),
        "base64": lambda content: Markup(base64.b64encode(content).decode()),
        "abreast": _abreast,
        "prose_columns": _prose_columns,
        "cell_class": _cell_class,
        "packed": _packed,
    }
    style, script = _joined(_STYLES), '"use strict";\n' + _joined(_SCRIPTS)
    return templates.get_template("page.html").render(
        page=page,
        sections=[section for section in page.sections if section.parts],
        terms=page.terms if isinstance(page.terms, Mapping) else {term: TERMS[term] for term in page.terms},
        made_by=MADE_BY,
        policy=f"default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; "
        f"style-src '{_digest(style)}'; script-src '{_digest(script)}'",
        style=Markup(style),
        script=Markup(script),
    )


def _joined(names: Sequence[str]) -> str:
    return "\n".join((_FOLDER / name).read_text(encoding="utf-8") for name in names)


def _digest(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _abreast(parts: Sequence[PagePart]) -> list[tuple[bool, list[PagePart]]]:
    """The parts in runs, each with whether it is of charts that may share the page's width."""
    runs = groupby(parts, key=lambda part: isinstance(part, Chart) and not part.wide)
    return [(are_charts, list(members)) for are_charts, members in runs]


def _prose_columns(table: ReportTable) -> list[int]:
    """The places of the columns that hold words, which are set to the left. Figures are set to the right."""
    if table.values:
        return sorted({place for row in table.values for place, value in enumerate(row) if isinstance(value, str)})
    columns = enumerate(zip(*table.rows, strict=True))
    return [place for place, cells in columns if max(map(len, cells)) > _LONGEST_FIGURE or _are_words(cells)]


def _are_words(cells: Sequence[str]) -> bool:
    text = "".join(cell for cell in cells if cell != "missed")  # that stands for a latency
    return any(map(str.isalpha, text)) and not any(map(str.isdigit, text))


def _cell_class(cell: str, is_prose: bool) -> str | None:
    """On a narrow screen, a sentence needs room, an interval may wrap, and a figure must stay with its unit."""
    if is_prose:
        return "prose sentence" if len(cell) > _LONGEST_FIGURE else "prose"
    return "wraps" if len(cell) > _LONGEST_UNBROKEN else None


def _packed(drives: DriveList) -> Markup:
    """A line for each drive: its timeline and, after a space, its signals. Base64 needs no escaping."""
    signals = packed_signals(drives.timelines, drives.signals_for or drives.order or range(len(drives.timelines)))
    lines = (f"{text} {signals.get(row, '')}" for row, text in enumerate(packed_timelines(drives.timelines)))
    return Markup("\n".join(lines))
