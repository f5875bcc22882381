"""The road from above with the vehicle on it, the whole circuit, and the wheel."""

import numpy as np
import pygame

from ...pipeline.signals import VEHICLE_HZ, Floats
from ...scenarios import DEFAULT_WORLD
from .canvas import AMBER, BLUE, DIM, FAINT, INK, PANEL, Canvas
from .course import Course

PIXELS_PER_M = 17
OVERSAMPLING = 3  # the road is drawn this much larger and then shrunk, or its lines would bend in steps
DASH_EVERY_M, DASH_M = 12, 4
WHEEL_GAIN = 5  # at speed a wheel turns by a degree or two, which would not show
_GRASS, _TARMAC = "#1f3026", "#3a3f47"


def draw_road(canvas: Canvas, box: pygame.Rect, course: Course, time_s: float) -> None:
    now = min(int(time_s * VEHICLE_HZ), len(course.distance_m) - 1)
    here_m, across_m = float(course.distance_m[now]), float(course.across_m[now])
    lanes = course.track.lanes if course.track else 1
    along_m = here_m + np.arange(-16, 28, 0.25)
    centre, left = course.centre_line(along_m, here_m)

    def pixels(points_m: Floats) -> list[list[float]]:
        return list((OVERSAMPLING * ((box.width / 2, 0.66 * box.height) - points_m[:, ::-1] * PIXELS_PER_M)).tolist())

    surface = pygame.Surface((OVERSAMPLING * box.width, OVERSAMPLING * box.height), depth=32)
    surface.fill(_GRASS)
    lines = [centre + left * DEFAULT_WORLD.road.lane_width_m * (line - lanes / 2) for line in range(lanes + 1)]
    pygame.draw.polygon(surface, _TARMAC, pixels(np.vstack([lines[0], lines[-1][::-1]])))
    for edge in (lines[0], lines[-1]):
        pygame.draw.lines(surface, INK, False, pixels(edge), 2 * OVERSAMPLING)
    painted = along_m % DASH_EVERY_M < DASH_M
    for first, last in np.flatnonzero(np.diff(painted, prepend=False, append=False)).reshape(-1, 2):
        for line in lines[1:-1] if last - first > 1 else []:
            pygame.draw.lines(surface, INK, False, pixels(line[first:last]), 2 * OVERSAMPLING)
        for post in (lines[0] - left, lines[-1] + left) if first else ():
            pygame.draw.circle(surface, DIM, pixels(post[[first]])[0], 3 * OVERSAMPLING)

    size_m = np.array((12, 2.55) if course.track and course.track.vehicle == DEFAULT_WORLD.road.bus else (4.5, 1.8))
    corners = np.array([[1, 1], [1, -1], [-1, -1], [-1, 1]]) * size_m / 2
    place = np.array([0, np.nan_to_num(across_m)])
    outline = OVERSAMPLING if np.isnan(across_m) else 0  # without an outline it is filled
    pygame.draw.polygon(surface, BLUE, pixels(corners + place), outline)
    windscreen = corners / size_m * (0.8, size_m[1] - 0.3) + (size_m[0] / 2 - 1.3, 0)
    pygame.draw.polygon(surface, PANEL, pixels(windscreen + place))
    canvas.surface.blit(pygame.transform.smoothscale(surface, box.size), box)
    if course.track:
        _draw_lap(canvas, pygame.Rect(box.left + 12, box.top + 12, 72, 72), course, here_m / course.track.length_m)
    unknown = []
    if course.track is None:
        unknown.append("road")
    if np.isnan(across_m):
        unknown.append("place in lane")
    for row, text in enumerate(["not known:", *unknown] if unknown else []):
        canvas.text(text, AMBER, topleft=(box.left + 10, box.top + 10 + 18 * row))


def _draw_lap(canvas: Canvas, box: pygame.Rect, course: Course, laps: float) -> None:
    assert course.track
    points = course.centre_line(np.linspace(0, course.track.length_m, 600, endpoint=False), 0)[0][:, ::-1]
    points = box.center - (points - points.mean(axis=0)) / np.ptp(points, axis=0).max() * box.width
    canvas.panel(box.inflate(16, 16))
    pygame.draw.aalines(canvas.surface, DIM, True, points.tolist())
    pygame.draw.circle(canvas.surface, BLUE, points[int(laps % 1 * len(points))].tolist(), 4)


def draw_wheel(canvas: Canvas, box: pygame.Rect, angle_deg: float) -> None:
    canvas.panel(box)
    hub = pygame.Vector2(box.centerx, box.centery - 8)
    radius = box.height / 2 - 22
    lost = np.isnan(angle_deg)
    colour = FAINT if lost else INK
    turned_deg = 0 if lost else float(np.clip(WHEEL_GAIN * angle_deg, -170, 170))
    pygame.draw.circle(canvas.surface, colour, hub, radius, 6)
    pygame.draw.circle(canvas.surface, colour, hub, 10)
    up = pygame.Vector2(0, 3 - radius).rotate(-turned_deg)
    for spoke_deg in (90, 180, 270):
        pygame.draw.line(canvas.surface, colour, hub, hub + up.rotate(spoke_deg), 6)
    pygame.draw.circle(canvas.surface, FAINT if lost else AMBER, hub + up, 6)
    label = "no steering" if lost else f"{angle_deg:+.1f}°, drawn x{WHEEL_GAIN}"
    canvas.text(label, midbottom=(box.centerx, box.bottom - 6))
