"""Colours, text and curves, which every panel draws with."""

from itertools import pairwise

import numpy as np
import pygame

from ...pipeline.signals import Floats
from ..reports.formatting import printable

BACK, PANEL, FAINT, DIM, INK = "#14171c", "#1e232b", "#39414d", "#98a2b0", "#eef1f5"
GREEN, AMBER, RED, BLUE, VIOLET = "#5fc48a", "#f0b64a", "#e5484d", "#62b0f5", "#c79bf2"


class Canvas:
    def __init__(self, surface: pygame.Surface) -> None:
        self.surface = surface
        self._fonts = {size: pygame.font.Font(None, size) for size in (20, 26, 40)}

    def text(self, text: str, colour: str = DIM, size: int = 20, **place: tuple[float, float]) -> pygame.Rect:
        """`place` is an attribute of a rectangle, such as `topleft`."""
        image = self._fonts[size].render(printable(text).replace("\n", " "), True, colour)
        return self.surface.blit(image, image.get_rect(**place))

    def panel(self, box: pygame.Rect, colour: str = PANEL) -> None:
        pygame.draw.rect(self.surface, colour, box, border_radius=4)

    def curve(self, box: pygame.Rect, values: Floats, colour: str, limits: tuple[float, float] | None = None) -> None:
        """Across the box, with a break at each gap. Unless `limits` are given, it fills the height."""
        known = np.isfinite(values)
        if not known.any():
            return
        low, high = limits or (values[known].min(), values[known].max())
        heights = (values - low) / (high - low) if high > low else np.full(len(values), 0.5)
        points = np.column_stack([np.linspace(box.left, box.right, len(values)), box.bottom - heights * box.height])
        for first, last in pairwise(np.flatnonzero(np.diff(known, prepend=False, append=False))):
            if known[first] and last - first > 1:
                pygame.draw.aalines(self.surface, colour, False, points[first:last].tolist())
