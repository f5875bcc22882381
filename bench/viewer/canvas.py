"""Colours, text and curves, which every panel draws with."""

from itertools import pairwise

import numpy as np
import pygame

from ...pipeline.signals import Floats
from ..reports.formatting import printable

BACKGROUND = "#14171c"
PANEL = "#1e232b"
FAINT = "#39414d"
DIM = "#98a2b0"
INK = "#eef1f5"
GREEN = "#5fc48a"
AMBER = "#f0b64a"
RED = "#e5484d"
BLUE = "#62b0f5"
VIOLET = "#c79bf2"
PINK = "#ff8fc7"


class Canvas:
    def __init__(self, surface: pygame.Surface) -> None:
        self.surface = surface
        self._fonts = {size: pygame.font.Font(None, size) for size in (20, 26, 40)}

    def text(self, text: str, colour: str = DIM, size: int = 20, **place: tuple[float, float]) -> pygame.Rect:
        """Draw text, and return its rectangle. `place` is an attribute of that, such as `topleft`."""
        image = self._fonts[size].render(printable(text).replace("\n", " "), True, colour)
        return self.surface.blit(image, image.get_rect(**place))

    def panel(self, box: pygame.Rect, colour: str = PANEL) -> None:
        pygame.draw.rect(self.surface, colour, box, border_radius=4)

    def curve(self, box: pygame.Rect, values: Floats, colour: str, limits: tuple[float, float] | None = None) -> None:
        """Draw values across the box, with a break at each gap. Unless `limits` are given, they fill its height."""
        known = np.isfinite(values)
        if not known.any():
            return
        low, high = limits or (values[known].min(), values[known].max())
        heights = (values - low) / (high - low) if high > low else np.full(len(values), 0.5)
        points = np.column_stack([np.linspace(box.left, box.right, len(values)), box.bottom - heights * box.height])
        for first, last in pairwise(np.flatnonzero(np.diff(known, prepend=False, append=False))):
            if known[first] and last - first > 1:
                pygame.draw.aalines(self.surface, colour, False, points[first:last].tolist())
