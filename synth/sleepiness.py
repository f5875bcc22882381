"""The true KSS, second by second, and what the driver says about it."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..pipeline.signals import Floats
from ..scenarios import Reports, Sleepiness, ThreeProcess
from .drive import TrueEvent
from .events import during
from .noise import lag, swell
from .random_streams import RandomStreams

# The three-process model, in hours.
LOWEST_S, BRAKE_S, HIGHEST_S = 2.4, 12.2, 14.3
WAKE_DECAY, SLEEP_GAIN = 0.0353, 0.3813564
TASK_TIME_S = 2400.0

BREAK_RELIEF_KSS, BREAK_RISE_S, BREAK_FADE_S = 3.0, 480.0, 1500.0
CAFFEINE_RELIEF_KSS, CAFFEINE_RISE_S, CAFFEINE_FADE_S = 1.5, 900.0, 5 * 3600 / math.log(2)
REPORT_COVERS_S = 300


def trend(sleepiness: Sleepiness, duration_s: int, person: RandomStreams, streams: RandomStreams) -> Floats:
    """The KSS as scripted, before breaks and coffee."""
    time_s = np.arange(duration_s, dtype=np.float64)
    if sleepiness.three_process:
        kss = _modelled(sleepiness.three_process, time_s, person, streams)
    else:
        frames = list(enumerate(sleepiness.kss or ()))
        kss = np.interp(
            time_s,
            [streams.draw(at, f"keyframe {index} time") for index, (at, _) in frames],
            [streams.draw(level, f"keyframe {index} kss") for index, (_, level) in frames],
        )
    if waxing := streams.draw(sleepiness.waxing, "waxing"):
        kss += waxing * swell(
            streams.stream("waxing noise"), duration_s, streams.draw(sleepiness.waxing_time, "waxing time")
        )
    return np.clip(kss, 1, 9)


def relieved(kss: Floats, events: Sequence[TrueEvent]) -> Floats:
    """Less the passing relief of breaks and caffeine, which never makes a driver brighter than KSS 3."""
    resting, relief = during(events, "rest-break", len(kss), 1), np.zeros(len(kss))
    edges = [0, *(np.flatnonzero(np.diff(resting)) + 1), len(kss)]
    for first, last in pairwise(edges):
        memory_s = BREAK_RISE_S if resting[first] else BREAK_FADE_S
        relief[first:last] = lag(resting[first:last], memory_s, relief[first - 1] if first else 0.0)
    return np.maximum(
        kss - BREAK_RELIEF_KSS * relief - CAFFEINE_RELIEF_KSS * caffeine(events, len(kss), 1), np.minimum(kss, 3)
    )


def caffeine(events: Sequence[TrueEvent], size: int, rate_hz: int) -> Floats:
    """Cups in the blood: most of one within 40 minutes, half of it after five hours."""
    doses = np.zeros(size)
    for event in events:
        if event.kind == "caffeine":
            doses[int(event.start_s * rate_hz)] += event.size * CAFFEINE_FADE_S * rate_hz
    return lag(lag(doses, CAFFEINE_RISE_S * rate_hz), CAFFEINE_FADE_S * rate_hz)


def self_reports(kss: Floats, reports: Reports, bias: float, streams: RandomStreams) -> Floats:
    time_s = np.arange(0, len(kss) + 1, round(reports.every))
    felt = np.array([kss[max(at - REPORT_COVERS_S, 0) : max(at, 1)].mean() for at in time_s])
    noise = streams.draw(reports.noise, "report noise") * streams.stream("reports").standard_normal(len(time_s))
    return np.column_stack([time_s, np.clip(np.floor(felt + bias + noise + 0.5), 1, 9)])


def after_sleep(level: float, hours: float) -> float:
    """Process S recovers on a straight line up to the brake, then ever more slowly."""
    slope = SLEEP_GAIN * (HIGHEST_S - BRAKE_S)
    straight_h = min(max((BRAKE_S - level) / slope, 0), hours)
    return HIGHEST_S - (HIGHEST_S - level - slope * straight_h) * math.exp(-SLEEP_GAIN * (hours - straight_h))


def three_process_kss(level_at_waking: float, awake_h: Floats, clock_h: Floats, mapping: str) -> Floats:
    homeostatic = LOWEST_S + (level_at_waking - LOWEST_S) * np.exp(-WAKE_DECAY * awake_h)
    circadian = 2.5 * np.cos(2 * np.pi * (clock_h - 16.8) / 24)
    ultradian = -0.5 + 0.5 * np.cos(2 * np.pi * (clock_h - 19.8) / 12)
    alertness: Floats = homeostatic + circadian + ultradian
    if mapping == "fips":
        return 10.6 - 0.6 * (alertness - 5.72 * np.exp(-1.51 * awake_h))
    return 9.68 - 0.46 * alertness


def _modelled(model: ThreeProcess, time_s: Floats, person: RandomStreams, streams: RandomStreams) -> Floats:
    level, awake_h = streams.draw(model.start_level, "start level"), 0.0
    for index, day in enumerate(model.history):
        level = LOWEST_S + (level - LOWEST_S) * math.exp(-WAKE_DECAY * awake_h)
        level = after_sleep(level, streams.draw(day.sleep, f"sleep {index}") / 3600)
        awake_h = streams.draw(day.awake, f"awake {index}") / 3600
    clock_s = streams.draw(model.clock, "clock") + time_s
    on_task = person.draw(model.time_on_task, "time on task") * (1 - np.exp(-time_s / TASK_TIME_S))
    rested = three_process_kss(level, awake_h + time_s / 3600, clock_s / 3600, model.mapping)
    kss: Floats = rested + on_task + person.draw(model.offset, "sleepiness offset")
    return kss
