"""Heartbeats from an integral pulse frequency model."""

from typing import NamedTuple

import numpy as np

from ...pipeline.signals import Floats
from ...scenarios.world.heart import HeartConstants
from ..events import event_level
from ..grid import GRID_HZ
from ..noise import drift, low_pass, resonate, smooth_drift
from .state import BodyState


class Heartbeats(NamedTuple):
    times_s: Floats
    heights: Floats  # of the pulse that each beat makes
    rates_bpm: Floats  # the heart rate around each beat, without its quick sway
    breath: Floats  # the breathing that they follow, on the slow grid: lung volume less its mean, in SDs


def beat(state: BodyState, volume: Floats, constants: HeartConstants) -> Heartbeats:
    """`volume` is that of the lungs, on the slow grid."""
    breath = (volume - low_pass(volume, constants.breath_mean_s * GRID_HZ, constants.breath_mean)) / constants.breath_sd
    rate_bpm = _heart_rate_bpm(state, breath, constants)
    times_s = beat_times(rate_bpm, state.streams.uniform("first beat"))

    ticks = np.minimum((times_s * GRID_HZ).astype(np.int64), state.size - 1)
    pauses_s = np.diff(times_s, prepend=times_s[:1] - 60 / rate_bpm[0])
    filling = pauses_s * state.traits["heart_rate_bpm"] / 60 - 1
    vasomotion = smooth_drift(state.streams.stream("vasomotion"), state.size, constants.vasomotion_s * GRID_HZ)
    heights = state.factor("pulse_height")[ticks] * np.exp(
        state.traits["vasomotion"] * vasomotion[ticks]
        + constants.height_by_breath * breath[ticks]
        + constants.height_by_filling * (filling - low_pass(filling, constants.filling_beats))
        + constants.height_noise * state.streams.stream("pulse heights").standard_normal(len(times_s))
    )
    # A premature beat comes early and weak. The next keeps its time, so a long pause follows.
    chance = constants.ectopic_share * event_level(state.events, "ectopic-beats", state.size)[ticks]
    drawn = state.streams.stream("ectopic").random(len(times_s)) < chance
    early = np.flatnonzero(drawn[1:] & ~drawn[:-1]) + 1
    times_s[early] -= constants.ectopic_early * (times_s[early] - times_s[early - 1])
    heights[early] *= constants.ectopic_height
    rates_bpm = low_pass(rate_bpm, constants.recent_rate_s * GRID_HZ, rate_bpm[0])[ticks]
    return Heartbeats(times_s=times_s, heights=heights, rates_bpm=rates_bpm, breath=breath)


def beat_times(rate_bpm: Floats, phase: float = 1.0) -> Floats:
    """The times at which the integral of the rate, given on the slow grid, reaches `phase` and then each one more."""
    count = np.concatenate([[0.0], np.cumsum(rate_bpm) / (60 * GRID_HZ)])
    return np.asarray(np.interp(np.arange(phase, count[-1]), count, np.arange(len(count)) / GRID_HZ))


def _heart_rate_bpm(state: BodyState, breath: Floats, constants: HeartConstants) -> Floats:
    """At each tick: the mean rate, swayed by breathing, by the Mayer wave and by slow wander."""
    streams, saturation = state.streams, constants.breath_saturation
    vagal_noise = drift(streams.stream("vagal noise"), state.size, constants.vagal_noise_s * GRID_HZ)
    white = streams.stream("mayer").standard_normal(state.size)
    rhythms = {
        "sinus_arrhythmia": np.tanh(breath / saturation) * saturation + constants.vagal_noise * vagal_noise,
        "mayer_wave": resonate(white, constants.mayer_hz / GRID_HZ, constants.mayer_width_hz / GRID_HZ),
        "heart_wander": drift(streams.stream("heart wander"), state.size, constants.wander_s * GRID_HZ),
    }
    sway = sum(state.traits[name] * state.factor(name) * rhythm for name, rhythm in rhythms.items())
    rate_bpm = state.traits["heart_rate_bpm"] * state.factor("heart_rate") * (1 + sway)
    return np.asarray(np.clip(rate_bpm, *constants.rate_range_bpm))
