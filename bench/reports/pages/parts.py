"""What a page is made of. All text in these values is plain: it is escaped when the page is written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from ..formatting import ReportTable
from .charts import Chart
from .timelines import DriveTimeline


@dataclass(frozen=True)
class Paragraph:
    words: str
    tone: Literal["plain", "note", "warning"] = "plain"


@dataclass(frozen=True)
class Reason:
    """A finding in a sentence, under the page's title or in a section."""

    words: str
    drives: Sequence[int] = ()  # the rows of the `DriveList` that it leads to, in this order


@dataclass(frozen=True)
class ShellCommand:
    title: str
    text: str


@dataclass(frozen=True)
class Picture:
    png: bytes
    description: str


@dataclass(frozen=True)
class PageLinks:
    title: str
    paths: Mapping[str, str]  # by each link's text: a file's path from the page's folder, with forward slashes


@dataclass(frozen=True)
class Folded:
    """Parts that show when their title is clicked, and in print."""

    title: str
    parts: Sequence["PagePart"]


@dataclass(frozen=True)
class DriveList:
    """A table of drives, in which each row opens its timeline. A page has one at most, and links name its rows."""

    table: ReportTable
    timelines: Sequence[DriveTimeline]  # one for each row
    order: Sequence[int] = ()  # of all the rows at first, if not the table's own
    signals_for: Sequence[int] = ()  # the rows that keep their signals while there is room; all unless given


PagePart = ReportTable | Chart | Paragraph | Reason | ShellCommand | Picture | PageLinks | Folded | DriveList


@dataclass(frozen=True)
class PageSection:
    title: str
    parts: Sequence[PagePart]  # a section without any is left out


@dataclass(frozen=True, kw_only=True)
class Page:
    title: str
    headline: str = ""
    standing: Literal["pass", "fail", "error", "scored"] = "scored"
    reasons: Sequence[Reason] = ()
    remarks: Sequence[str] = ()  # what a reader must know to take the figures rightly
    sections: Sequence[PageSection]
    terms: Sequence[str] | Mapping[str, str] = ()  # to explain: names in `TERMS`, or terms with their meanings
    footer: str = ""
