"""The wheel, and the lamps that show the vehicle's states."""

from collections.abc import Mapping

import numpy as np
import pygame

from ...pipeline.signals import LEAST_EYE_QUALITY
from .canvas import AMBER, DIM, FAINT, GREEN, INK, PINK, Canvas

LAMP_CHANNELS = ("indicator", "assist", "lane_quality", "eye_quality")  # they get no trace


def draw_lamps(canvas: Canvas, box: pygame.Rect, now: Mapping[str, float], departing: bool) -> None:
    """Up from the bottom left of the box. `now` has the value of each channel that the drive has."""
    lamps = []
    if np.isnan(now.get("lane_offset", 0)):
        lamps.append(("lane lost", AMBER))
    elif not np.isnan(quality := now.get("lane_quality", np.nan)):
        lamps.append((f"lane quality {quality:.0%}", DIM))
    if not np.isnan(quality := now.get("eye_quality", np.nan)):
        lamps.append(("face lost", AMBER) if quality < LEAST_EYE_QUALITY else (f"eye quality {quality:.0%}", DIM))
    lamps += [(f"{name.replace('_', ' ')} lost", AMBER) for name in LAMP_CHANNELS if np.isnan(now.get(name, 0))]
    if now.get("assist", 0) > 0:
        lamps.append(("lane centring", GREEN))
    if abs(side := now.get("indicator", 0)) > 0:
        lamps.append(("< indicator" if side > 0 else "indicator >", GREEN))
    if departing:
        lamps.append(("lane departure", PINK))
    for row, (text, colour) in enumerate(lamps):
        lamp = pygame.Rect(box.left + 8, box.bottom - 30 - 26 * row, 128, 22)
        canvas.panel(lamp)
        canvas.text(text, colour, center=lamp.center)


def draw_wheel(canvas: Canvas, box: pygame.Rect, angle_deg: float, gain: int) -> None:
    canvas.panel(box)
    hub = pygame.Vector2(box.centerx, box.centery - 8)
    radius = box.height / 2 - 22
    lost = np.isnan(angle_deg)
    colour = FAINT if lost else INK
    turned_deg = 0 if lost else float(np.clip(gain * angle_deg, -170, 170) if gain > 1 else angle_deg)
    pygame.draw.circle(canvas.surface, colour, hub, radius, 6)
    pygame.draw.circle(canvas.surface, colour, hub, 10)
    up = pygame.Vector2(0, 3 - radius).rotate(-turned_deg)
    for spoke_deg in (90, 180, 270):
        pygame.draw.line(canvas.surface, colour, hub, hub + up.rotate(spoke_deg), 6)
    pygame.draw.circle(canvas.surface, FAINT if lost else AMBER, hub + up, 6)
    label = "no steering" if lost else f"{angle_deg:+.1f}°" + (f", drawn x{gain}" if gain > 1 else "")
    canvas.text(label, midbottom=(box.centerx, box.bottom - 6))
