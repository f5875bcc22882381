"""The parts of every HTML page: one file each, which opens offline."""

from .charts import Axis, Chart, GuideLine, Point, Series
from .glossary import TERMS
from .parts import DriveList, Folded, Page, PageLinks, PagePart, PageSection, Paragraph, Picture, Reason, ShellCommand
from .rendering import render
from .timelines import DriveTimeline

__all__ = [
    "TERMS",
    "Axis",
    "Chart",
    "DriveList",
    "DriveTimeline",
    "Folded",
    "GuideLine",
    "Page",
    "PageLinks",
    "PagePart",
    "PageSection",
    "Paragraph",
    "Picture",
    "Point",
    "Reason",
    "Series",
    "ShellCommand",
    "render",
]
