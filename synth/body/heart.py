"""Heartbeats from an integral pulse frequency model, and the pulse wave that they make."""

from collections.abc import Mapping

import numpy as np

from ...pipeline.signals import BODY_HZ, Floats, kernel
from ..events import during
from ..noise import GRID_HZ, drift, lag, ring, stretch
from .state import BodyState

MAYER_HZ, MAYER_WIDTH_HZ = 0.095, 0.05
WANDER_S = 25
VAGAL_NOISE = 0.5  # beat-to-beat noise, against sinus arrhythmia
BREATH_SD = 0.38  # of lung volume, for usual breaths
HEIGHT_BY_BREATH, HEIGHT_BY_FILLING, HEIGHT_NOISE = -0.05, 0.4, 0.05
BASELINE_BY_BREATH, BASELINE_WANDER = -0.04, 0.15
REFLECTION_S, REFLECTION_WIDTH_S, RUN_OFF, RUN_OFF_S = 0.26, 0.075, 0.4, 0.42
# At the wrist the pulse rises more slowly, to a broader top, from a sharper trough.
WRIST_RISE_S, WRIST_SYSTOLE_S, WRIST_REFLECTION, WRIST_DIP = 0.04, 0.145, 0.15, 0.25
ECTOPIC_SHARE, ECTOPIC_EARLY, ECTOPIC_HEIGHT = 0.06, 0.35, 0.6
_SHAPE_HZ, _SHAPE_FROM_S, _SHAPE_TO_S = 512, -0.75, 1.5


def beat(state: BodyState, lungs: Floats) -> tuple[Floats, Floats]:
    """The time and height of every pulse."""
    traits, streams = state.traits, state.streams
    breath = _breath(lungs)
    vagal = np.tanh(breath / 2.5) * 2.5 + VAGAL_NOISE * drift(streams.stream("vagal noise"), state.size, 0.5 * GRID_HZ)
    mayer = ring(streams.stream("mayer").standard_normal(state.size), MAYER_HZ / GRID_HZ, MAYER_WIDTH_HZ / GRID_HZ)
    wander = drift(streams.stream("heart wander"), state.size, WANDER_S * GRID_HZ)
    sway = sum(
        traits[name] * state.factor(name) * source
        for name, source in (("sinus_arrhythmia", vagal), ("mayer_wave", mayer), ("heart_wander", wander))
    )
    rate_bpm = np.clip(traits["heart_rate_bpm"] * state.factor("heart_rate") * (1 + sway), 30, 190)
    beats_s = beat_times(rate_bpm, streams.share("first beat"))

    ticks = np.minimum((beats_s * GRID_HZ).astype(np.int64), state.size - 1)
    filling = np.diff(beats_s, prepend=beats_s[:1] - 60 / rate_bpm[0]) * traits["heart_rate_bpm"] / 60 - 1
    noise = HEIGHT_NOISE * streams.stream("pulse heights").standard_normal(len(beats_s))
    heights = state.factor("pulse_height")[ticks] * np.exp(
        HEIGHT_BY_BREATH * breath[ticks] + HEIGHT_BY_FILLING * (filling - lag(filling, 20.0)) + noise
    )
    # A premature beat comes early and weak. The next keeps its time, so a long pause follows.
    chance = ECTOPIC_SHARE * during(state.events, "ectopic-beats", state.size)[ticks]
    drawn = streams.stream("ectopic").random(len(beats_s)) < chance
    early = np.flatnonzero(drawn[1:] & ~drawn[:-1]) + 1
    beats_s[early] -= ECTOPIC_EARLY * (beats_s[early] - beats_s[early - 1])
    heights[early] *= ECTOPIC_HEIGHT
    return beats_s, heights


def beat_times(rate_bpm: Floats, phase: float = 1.0) -> Floats:
    """A beat each time that the integral of the rate, given on the slow grid, gains one."""
    count = np.concatenate([[0.0], np.cumsum(rate_bpm) / (60 * GRID_HZ)])
    return np.asarray(np.interp(np.arange(phase, count[-1]), count, np.arange(len(count)) / GRID_HZ))


def pulse_wave(state: BodyState, beats_s: Floats, heights: Floats, lungs: Floats, wrist: bool) -> Floats:
    """The PPG at 64 Hz: a pulse that peaks at each beat, on a baseline that breathes and wanders."""
    wander = lag(drift(state.streams.stream("ppg baseline"), state.size, 8.0 * GRID_HZ), 1.0 * GRID_HZ)
    baseline = BASELINE_BY_BREATH * _breath(lungs) + BASELINE_WANDER * wander
    shape = _shape(state.traits, wrist)
    return _add_pulses(stretch(baseline, BODY_HZ // GRID_HZ), beats_s, heights, shape)


def _breath(lungs: Floats) -> Floats:
    slow = np.ascontiguousarray(lungs[:: BODY_HZ // GRID_HZ])
    return (slow - lag(slow, 10.0 * GRID_HZ, 0.4)) / BREATH_SD


def _shape(traits: Mapping[str, float], wrist: bool) -> Floats:
    """A steep upstroke, a systolic and a diastolic wave, and the run-off. It peaks at time 0, with height 1."""

    scale = np.sqrt(72 / traits["heart_rate_bpm"])  # pulses narrow as the heart speeds up, but less than the interval
    rise_s = (traits["pulse_rise_s"] + wrist * WRIST_RISE_S) * scale
    systole_s = (traits["pulse_fall_s"] + wrist * WRIST_SYSTOLE_S) * scale
    reflection = traits["pulse_reflection"] + wrist * WRIST_REFLECTION

    def at(time_s: Floats) -> Floats:
        climb = np.clip(time_s / rise_s + 1, 0, 1)
        upstroke = climb**2 * (3 - 2 * climb)
        after_s = np.maximum(time_s, 0)
        systolic = np.exp(-0.5 * (after_s / systole_s) ** 2)
        diastolic = np.exp(-0.5 * ((time_s - REFLECTION_S * scale) / (REFLECTION_WIDTH_S * scale)) ** 2)
        run_off = np.exp(0.2 - np.hypot(after_s / RUN_OFF_S, 0.2)) * np.clip(2 * (_SHAPE_TO_S - time_s), 0, 1)
        wave: Floats = upstroke * ((1 - RUN_OFF) * systolic + RUN_OFF * run_off + reflection * diastolic)
        dip: Floats = wrist * WRIST_DIP * np.exp(-0.5 * ((time_s + rise_s) / (0.3 * rise_s)) ** 2)
        return wave - dip

    time_s = np.arange(_SHAPE_FROM_S, _SHAPE_TO_S, 1 / _SHAPE_HZ)
    shape = at(time_s + time_s[np.argmax(at(time_s))])
    return shape / float(shape.max())


@kernel
def _add_pulses(wave: Floats, beats_s: Floats, heights: Floats, shape: Floats) -> Floats:
    stride = _SHAPE_HZ // BODY_HZ
    for index in range(len(beats_s)):
        start = (beats_s[index] + _SHAPE_FROM_S) * BODY_HZ
        n = max(int(np.ceil(start)), 0)
        place = (n - start) * stride
        k, part = int(place), place - int(place)
        while k + 1 < len(shape) and n < len(wave):
            wave[n] += heights[index] * (shape[k] + part * (shape[k + 1] - shape[k]))
            n, k = n + 1, k + stride
    return wave
