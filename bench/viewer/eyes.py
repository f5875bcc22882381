"""The eyelid's trace, over the true closures and the states that the detector names."""

import numpy as np
import pygame

from ...pipeline.signals import LEAST_EYE_QUALITY, Floats
from ..scoring.spans import spans_of
from .canvas import AMBER, FAINT, GREEN, Canvas
from .showing import Showing

EYELID_LIMITS = (0.0, 1.3)
CLOSURE = "#2f93a3"
NAMED = "#f2854b"
_NAMED_HEIGHT = 3  # for each depth of a state


def draw_eyelid(
    canvas: Canvas, plot: pygame.Rect, showing: Showing, recent: Floats, span_s: tuple[float, float]
) -> None:
    """`recent` are the samples of that span of the drive. The scale is fixed, so that open eyes never look shut."""
    from_s, to_s = span_s

    def shade(start_s: float, end_s: float, colour: str, top: float, height: float) -> None:
        if end_s > from_s and start_s < to_s:
            left, right = np.interp((start_s, end_s), span_s, (plot.left, plot.right))
            pygame.draw.rect(canvas.surface, colour, (left, top, max(right - left, 1), height))

    is_lost = np.zeros(len(recent), dtype=np.bool_)
    if quality := showing.drive.signals.get("eye_quality"):
        places = np.linspace(from_s, to_s, len(recent), endpoint=False) * quality.rate_hz
        is_lost = (places >= 0) & (
            quality.values.take(places.round().astype(np.int64), mode="clip") < LEAST_EYE_QUALITY
        )
    for start_s, end_s in (from_s + spans_of(is_lost) * (to_s - from_s) / len(recent)).tolist():
        shade(start_s, end_s, FAINT, plot.top, plot.height)
    for start_s, end_s in showing.closures_s.tolist():
        shade(start_s, end_s, CLOSURE, plot.top, plot.height)
    for start_s, end_s, depth in showing.namings.tolist():
        shade(start_s, end_s, NAMED, plot.top - 6, _NAMED_HEIGHT * depth + 2)
    shown = recent.clip(*EYELID_LIMITS)
    canvas.curve(plot, np.where(is_lost, np.nan, shown), GREEN, EYELID_LIMITS)
    canvas.curve(plot, np.where(is_lost, shown, np.nan), AMBER, EYELID_LIMITS)
