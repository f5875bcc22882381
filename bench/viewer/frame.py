"""One picture of the window."""

import numpy as np
import pygame

from ...pipeline import CHANNELS, Signal
from ...pipeline.detector import STATES
from ...pipeline.signals import Floats
from ..scoring.truth import levels
from .canvas import AMBER, BACKGROUND, BLUE, DIM, FAINT, GREEN, INK, PANEL, PINK, RED, VIOLET, Canvas
from .dashboard import LAMP_CHANNELS, draw_lamps, draw_wheel
from .eyes import CLOSURE, EYELID_LIMITS, NAMED, draw_eyelid
from .player import KEYS, Player
from .road import draw_road
from .showing import Showing

SIZE = (1200, 760)
SCROLL_S = 20
DEPARTURE_SHOWN_S = 2
ROAD = pygame.Rect((12, 48), (380, 370))  # the top left corner, and the size
SIGNALS = pygame.Rect((404, 48), (784, 518))
WHEEL = pygame.Rect((12, 426), (150, 140))
STATE = pygame.Rect((170, 426), (222, 140))
TIMELINE = pygame.Rect((70, 596), (1054, 116))


def draw(canvas: Canvas, player: Player) -> None:
    showing, time_s = player.showing, player.time_s
    drive = showing.drive
    canvas.surface.fill(BACKGROUND)
    title = canvas.text(showing.title[:50], INK, 26, midleft=(12, 24))
    happening = [each.kind for each in drive.truth.events if each.start_s <= time_s < each.end_s]
    happening += [f"fault: {each.kind}" for each in drive.faults if each.covers(time_s)]
    if _within(showing.closures_s, time_s):
        happening.append("closure")
    remarks = ", ".join(filter(None, [player.remark, *dict.fromkeys(happening)]))
    canvas.text(remarks[:50], AMBER, 26, midleft=(title.right + 24, 24))
    pace = "paused" if player.paused else f"x{player.speed:g}"
    canvas.text(f"{pace}    {_clock(time_s)} / {_clock(drive.duration_s)}", INK, 26, midright=(SIZE[0] - 12, 24))
    now = {name: _value_at(signal, time_s) for name, signal in drive.signals.items()}
    departing = _within(_departures_s(showing)[:, None] + (0, DEPARTURE_SHOWN_S), time_s)
    draw_road(canvas, ROAD, showing.course, time_s, departing)
    draw_lamps(canvas, ROAD, now, departing)
    draw_wheel(canvas, WHEEL, now.get("steering", np.nan), showing.wheel_gain)
    _draw_state(canvas, showing, time_s)
    traces = {name: signal for name, signal in drive.signals.items() if name not in LAMP_CHANNELS}
    _draw_signals(canvas, showing, traces or drive.signals, time_s)
    _draw_timeline(canvas, showing, time_s)
    canvas.text(KEYS, midbottom=(SIZE[0] // 2, SIZE[1] - 6))


def _clock(time_s: float) -> str:
    return f"{int(time_s // 3600)}:{int(time_s // 60 % 60):02}:{int(time_s % 60):02}"


def _value_at(signal: Signal | None, time_s: float) -> float:
    """The sample at this time, or NaN without a signal."""
    return float(signal.values[min(int(time_s * signal.rate_hz), len(signal.values) - 1)]) if signal else np.nan


def _departures_s(showing: Showing) -> Floats:
    known_s = showing.drive.truth.departures_s
    return np.empty(0) if known_s is None else known_s


def _within(spans: Floats, time_s: float) -> bool:
    return bool(((spans[:, 0] <= time_s) & (time_s < spans[:, 1])).any())


def _draw_state(canvas: Canvas, showing: Showing, time_s: float) -> None:
    canvas.panel(STATE)
    left = STATE.left + 12
    kss = _value_at(showing.drive.kss, time_s)
    if np.isnan(kss):
        canvas.text("not scored" if showing.drive.kss else "no KSS", DIM, 40, topleft=(left, STATE.top + 12))
    else:
        level = levels(np.array([kss]))[0]
        if level >= showing.rules.drowsy_kss:
            word, colour = "drowsy", AMBER
        elif level <= showing.rules.alert_kss:
            word, colour = "alert", GREEN
        else:
            word, colour = "neutral", INK
        canvas.text(f"KSS {kss:.1f}", colour, 40, topleft=(left, STATE.top + 12))
        canvas.text(word, colour, topright=(STATE.right - 12, STATE.top + 22))
    if showing.detector is None or (showing.broke_at_s is not None and time_s >= showing.broke_at_s):
        canvas.text(showing.without_detector, topleft=(left, STATE.top + 56))
        return
    score = _value_at(Signal(showing.scores, 1), time_s)
    score_text = "no score" if np.isnan(score) else f"score {score:.3g}"
    canvas.text(f"{showing.detector[-14:]}: {score_text}", BLUE, topleft=(left, STATE.top + 56))
    lamp = pygame.Rect(left, STATE.bottom - 54, STATE.width - 24, 42)
    on = _within(showing.alarms, time_s)
    state = "quiet"
    if on:
        state = "FALSE ALARM" if _within(showing.false_alarms, time_s) else "ALARM"
    canvas.panel(lamp, RED if on else FAINT)
    named = [STATES[int(depth) - 1] for start_s, end_s, depth in showing.namings.tolist() if start_s <= time_s < end_s]
    canvas.text(state, INK if on else DIM, 26, center=(lamp.centerx, lamp.centery - 9) if named else lamp.center)
    if named:
        canvas.text(f"names {named[0]}", INK, midbottom=(lamp.centerx, lamp.bottom - 3))


def _draw_signals(canvas: Canvas, showing: Showing, signals: dict[str, Signal], time_s: float) -> None:
    height = (SIGNALS.height + 6) // len(signals)
    for row, (name, signal) in enumerate(signals.items()):
        box = pygame.Rect(SIGNALS.left, SIGNALS.top + row * height, SIGNALS.width, height - 6)
        end = min(int(time_s * signal.rate_hz) + 1, len(signal.values))
        size = round(SCROLL_S * signal.rate_hz)
        recent = signal.values[max(end - size, 0) : end]
        canvas.panel(box)
        plot = pygame.Rect(box.left + 110, box.top + 8, box.width - 190, box.height - 16)
        padded = np.append(np.full(size - len(recent), np.nan), recent)
        if name == "eyelid":
            draw_eyelid(canvas, plot, showing, padded, ((end - size) / signal.rate_hz, end / signal.rate_hz))
        else:
            canvas.curve(plot, padded, GREEN)
        canvas.text(name.replace("_", " "), INK, bottomleft=(box.left + 10, box.centery - 2))
        value = "lost" if np.isnan(recent[-1]) else f"{recent[-1]:.3g} {CHANNELS[name].unit.replace('uS', 'µS')}"
        canvas.text(value, topleft=(box.left + 10, box.centery + 2))
        if not np.isnan(recent).all():
            low, high = EYELID_LIMITS if name == "eyelid" else (np.nanmin(recent), np.nanmax(recent))
            canvas.text(f"{high:.4g}", topright=(box.right - 6, plot.top - 2))
            canvas.text(f"{low:.4g}", bottomright=(box.right - 6, plot.bottom + 2))


def _draw_closures(canvas: Canvas, showing: Showing) -> None:
    """Two rows of ticks on the timeline: the true closures, and under them the states that were named."""
    pixels_per_s = TIMELINE.width / showing.drive.duration_s
    for spans, colour, top in ((showing.closures_s, CLOSURE, 10), (showing.namings[:, :2], NAMED, 18)):
        for left, right in (TIMELINE.left + spans * pixels_per_s).tolist():
            pygame.draw.rect(canvas.surface, colour, (left, TIMELINE.top + top, max(right - left, 1), 6))


def _draw_timeline(canvas: Canvas, showing: Showing, time_s: float) -> None:
    box = TIMELINE
    surface = canvas.surface
    end_s = showing.drive.duration_s
    plot = pygame.Rect(box.left, box.top + 6, box.width, box.height - 26)
    seconds = len(showing.scores)
    picked = np.linspace(0, seconds - 1, min(seconds, box.width)).astype(np.int64)

    def x(at_s: float) -> float:
        return box.left + at_s / end_s * box.width

    canvas.panel(box, PANEL)
    for spans, colour in ((showing.alarms, RED), (showing.false_alarms, VIOLET)):
        for start_s, stop_s in spans.tolist():
            pygame.draw.rect(surface, colour, (x(start_s), box.bottom - 14, max(x(stop_s) - x(start_s), 2), 12))
    if showing.drive.kss:
        for level in (1, 5, 9):
            height = plot.bottom - (level - 1) / 8 * plot.height
            pygame.draw.line(surface, FAINT, (plot.left, height), (plot.right, height))
            canvas.text(f"KSS {level}", midright=(box.left - 8, height))
        canvas.curve(plot, showing.drive.kss.values[picked], INK, (1, 9))
    if not np.isnan(scores := showing.scores[picked]).all():  # on a scale of its own, or it would pass for a KSS
        canvas.curve(plot, scores, BLUE)
        canvas.text(f"{np.nanmax(scores):.3g}", BLUE, midleft=(box.right + 8, plot.top))
        canvas.text(f"{np.nanmin(scores):.3g}", BLUE, midleft=(box.right + 8, plot.bottom))
    for departure_s in _departures_s(showing).tolist():
        pygame.draw.line(surface, PINK, (x(departure_s), box.top), (x(departure_s), box.top + 8), 2)
    _draw_closures(canvas, showing)
    for onset_s in showing.onsets_s.tolist():
        pygame.draw.line(surface, AMBER, (x(onset_s), box.top), (x(onset_s), box.bottom), 2)
    pygame.draw.line(surface, GREEN, (x(time_s), box.top - 4), (x(time_s), box.bottom + 4), 2)
    left = box.left
    legend = {"true KSS": INK, "score": BLUE, "onset": AMBER, "alarm": RED, "false alarm": VIOLET}
    if showing.drive.truth.departures_s is not None:
        legend["lane departure"] = PINK
    if len(showing.closures_s):
        legend["closure"] = CLOSURE
    if len(showing.namings):
        legend["named state"] = NAMED
    for label, colour in legend.items():
        left = canvas.text(label, colour, bottomleft=(left, box.top - 5)).right + 20
    canvas.text(f"the last {SCROLL_S} s", topright=(SIGNALS.right, SIGNALS.bottom + 4))
    for share, side in ((0, "topleft"), (0.5, "midtop"), (1, "topright")):
        canvas.text(_clock(share * end_s), DIM, 20, **{side: (x(share * end_s), box.bottom + 5)})
