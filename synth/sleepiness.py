"""The true KSS, second by second, and what the driver says about it."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..pipeline.signals import Floats
from ..scenarios import Reports, Sleepiness, ThreeProcess
from ..scenarios.world.sleepiness import SleepinessConstants
from .drive import TrueEvent
from .events import event_level
from .noise import drift, low_pass
from .random_streams import RandomStreams
from .story import Story
from .three_process import after_sleep, after_waking, three_process_kss

_KNOTS_PER_SWING = 8


def scripted_kss(
    sleepiness: Sleepiness,
    story: Story,
    constants: SleepinessConstants,
    person: RandomStreams,
    streams: RandomStreams,
) -> Floats:
    """The KSS at each second as the scenario scripts it, before breaks and coffee. Until the story begins, it holds."""
    story_s = np.arange(story.drive_s) - story.shift_s
    time_s = np.maximum(story_s, 0).astype(np.float64)
    if sleepiness.three_process:
        kss = _kss_from_sleep_history(sleepiness.three_process, time_s, constants, person, streams)
    else:
        keyframes = list(enumerate(sleepiness.kss or ()))
        kss = np.interp(
            time_s,
            [streams.draw(at, f"keyframe {index} time") for index, (at, _) in keyframes],
            [streams.draw(level, f"keyframe {index} kss") for index, (_, level) in keyframes],
        )
    if waxing := streams.draw(sleepiness.waxing, "waxing"):
        swing_s = streams.draw(sleepiness.waxing_time, "waxing time")
        knot = np.abs(story_s) * _KNOTS_PER_SWING / swing_s  # swings move with the story, and run backwards before it
        swings = drift(streams.stream("waxing noise"), int(knot.max()) + 2, _KNOTS_PER_SWING)
        kss += waxing * np.interp(knot, np.arange(len(swings)), swings)
    return np.clip(kss, 1, 9)


def relieved_kss(kss: Floats, events: Sequence[TrueEvent], constants: SleepinessConstants) -> Floats:
    """The KSS at each second, less the passing relief of breaks and caffeine."""
    resting = event_level(events, "rest-break", len(kss), 1)
    rested = np.zeros(len(kss))
    edges = [0, *(np.flatnonzero(np.diff(resting)) + 1), len(kss)]
    for first, last in pairwise(edges):
        memory_s = constants.break_rise_s if resting[first] else constants.break_fade_s
        rested[first:last] = low_pass(resting[first:last], memory_s, rested[first - 1] if first else 0.0)
    cups = cups_in_blood(events, len(kss), 1, constants)
    relieved = kss - constants.break_relief_kss * rested - constants.caffeine_relief_kss * cups
    return np.maximum(relieved, np.minimum(kss, constants.relief_floor_kss))


def cups_in_blood(events: Sequence[TrueEvent], size: int, rate_hz: int, constants: SleepinessConstants) -> Floats:
    """For each of `size` samples, the caffeine that has been absorbed and is not yet gone."""
    fade_s = constants.caffeine_half_life_s / math.log(2)
    doses = np.zeros(size)
    for event in events:
        if event.kind == "caffeine":
            doses[int(event.start_s * rate_hz)] += event.size * fade_s * rate_hz
    return low_pass(low_pass(doses, constants.caffeine_rise_s * rate_hz), fade_s * rate_hz)


def self_reports(
    kss: Floats, reports: Reports, bias: float, constants: SleepinessConstants, streams: RandomStreams
) -> Floats:
    """Rows of a time and the whole KSS that the driver says then."""
    time_s = np.arange(0, len(kss) + 1, round(reports.every))
    covers_s = round(constants.report_covers_s)
    felt = np.array([kss[max(at - covers_s, 0) : max(at, 1)].mean() for at in time_s])
    noise = streams.draw(reports.noise, "report noise") * streams.stream("reports").standard_normal(len(time_s))
    return np.column_stack([time_s, np.clip(np.floor(felt + bias + noise + 0.5), 1, 9)])


def _kss_from_sleep_history(
    script: ThreeProcess, time_s: Floats, constants: SleepinessConstants, person: RandomStreams, streams: RandomStreams
) -> Floats:
    model = constants.three_process
    level = streams.draw(script.start_level, "start level")
    awake_h = 0.0
    for index, day in enumerate(script.history):
        level = after_waking(level, awake_h, model)
        level = after_sleep(level, streams.draw(day.sleep, f"sleep {index}") / 3600, model)
        awake_h = streams.draw(day.awake, f"awake {index}") / 3600
    clock_s = streams.draw(script.clock, "clock") + time_s
    on_task = person.draw(script.time_on_task, "time on task") * (1 - np.exp(-time_s / constants.time_on_task_s))
    at_rest = three_process_kss(level, awake_h + time_s / 3600, clock_s / 3600, script.mapping, model)
    kss: Floats = at_rest + on_task + person.draw(script.offset, "sleepiness offset")
    return kss
