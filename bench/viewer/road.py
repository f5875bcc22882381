"""The road from above with the vehicle on it, and a map of the road around."""

from collections.abc import Iterator

import numpy as np
import pygame

from ...pipeline.signals import Flags, Floats
from .canvas import AMBER, BLUE, DIM, INK, PANEL, PINK, Canvas
from .course import Course

PIXELS_PER_M = 17
OVERSAMPLING = 3  # the road is drawn this much larger and then shrunk, or its lines would bend in steps
DASH_EVERY_M, DASH_M = 12, 4
MAP_REACH_M, MAP_PIXELS = 1000, 84
_VIEW_LEFT_M = 3.0  # the middle of the picture, from the centre of the usual lane
_GRASS, _TARMAC, _ONCOMING = "#1f3026", "#3a3f47", "#2c3036"


def draw_road(canvas: Canvas, box: pygame.Rect, course: Course, time_s: float, departing: bool) -> None:
    route = course.route
    surface = pygame.Surface((OVERSAMPLING * box.width, OVERSAMPLING * box.height), depth=32)
    surface.fill(_GRASS)
    here_m, across_m = course.when(route.distance_m, time_s), course.when(route.across_m, time_s)
    _draw_lanes(surface, course, here_m)
    _draw_vehicle(surface, route.vehicle_size_m, across_m, PINK if departing else BLUE)
    canvas.surface.blit(pygame.transform.smoothscale(surface, box.size), box)
    if course.is_known:
        corner = pygame.Rect(box.right - 8 - MAP_PIXELS, box.top + 8, MAP_PIXELS, MAP_PIXELS)
        _draw_map(canvas, corner, course, here_m)
        return
    for row, text in enumerate(["not known:", "road", "place in lane" if np.isnan(across_m) else ""]):
        canvas.text(text, AMBER, topleft=(box.left + 10, box.top + 10 + 18 * row))


def _pixels(surface: pygame.Surface, points_m: Floats) -> list[list[float]]:
    """From metres ahead and to the left of the usual lane's centre."""
    origin = np.multiply(surface.get_size(), (0.5, 0.66))
    return list((origin - (points_m[:, ::-1] - (_VIEW_LEFT_M, 0)) * PIXELS_PER_M * OVERSAMPLING).tolist())


def _draw_lanes(surface: pygame.Surface, course: Course, here_m: float) -> None:
    along_m = here_m + np.arange(-20, 32, 0.25)
    centre, left = course.centre_line(along_m, here_m)
    width_m, lanes = course.where(course.route.lane_width_m, along_m), course.where(course.route.lanes, along_m).round()

    def line(number: Floats | int) -> Floats:
        """Lines count from 0, the right edge of the usual lane."""
        return centre + left * ((number - 0.5) * width_m)[:, None]

    if course.is_known:  # beside a single lane runs that of the oncoming traffic
        pygame.draw.polygon(surface, _ONCOMING, _pixels(surface, np.vstack([line(0), line(2)[::-1]])))
    pygame.draw.polygon(surface, _TARMAC, _pixels(surface, np.vstack([line(0), line(lanes)[::-1]])))
    for edge in (line(0), line(lanes)):
        pygame.draw.lines(surface, INK, False, _pixels(surface, edge), 2 * OVERSAMPLING)
    painted = along_m % DASH_EVERY_M < DASH_M
    for number in range(1, int(lanes.max())):
        for dash in _runs(painted & (number < lanes)):
            pygame.draw.lines(surface, INK, False, _pixels(surface, line(number)[dash]), 2 * OVERSAMPLING)
    for dash in _runs(painted):
        pygame.draw.circle(surface, DIM, _pixels(surface, (line(0) - left)[dash])[0], 3 * OVERSAMPLING)


def _runs(flags: Flags) -> Iterator[slice]:
    """Each run of two or more true flags."""
    for first, last in np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2):
        if last - first > 1:
            yield slice(first, last)


def _draw_vehicle(surface: pygame.Surface, size_m: tuple[float, float], across_m: float, colour: str) -> None:
    length_m, width_m = size_m
    corners = np.array([[1, 1], [1, -1], [-1, -1], [-1, 1]]) / 2
    place = np.array([0, np.nan_to_num(across_m)])
    outline = OVERSAMPLING if np.isnan(across_m) else 0  # without an outline it is filled
    pygame.draw.polygon(surface, colour, _pixels(surface, corners * size_m + place), outline)
    windscreen = corners * (0.8, width_m - 0.3) + (length_m / 2 - 1.3, 0)
    pygame.draw.polygon(surface, PANEL, _pixels(surface, windscreen + place))


def _draw_map(canvas: Canvas, box: pygame.Rect, course: Course, here_m: float) -> None:
    """The road behind and ahead, as far as the drive goes. Ahead is up."""
    along_m = here_m + np.linspace(-MAP_REACH_M, MAP_REACH_M, 801)
    points = box.center - course.centre_line(along_m, here_m)[0][:, ::-1] / MAP_REACH_M * (box.width / 2 - 3)
    canvas.panel(box.union(box.move(0, 18)))
    for part in _runs((along_m >= course.route.distance_m[0]) & (along_m <= course.route.distance_m[-1])):
        pygame.draw.aalines(canvas.surface, INK, False, points[part].tolist())
    pygame.draw.circle(canvas.surface, BLUE, box.center, 3)
    canvas.text(f"km {here_m / 1000:.1f}", midtop=box.midbottom)
