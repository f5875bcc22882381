"""The pulse wave that the heartbeats make."""

from collections.abc import Mapping

import numpy as np

from ...pipeline.signals import BODY_HZ, Floats, kernel
from ...scenarios.world.heart import PulseConstants
from ..grid import GRID_HZ
from ..noise import drift, low_pass, upsample
from ..random_streams import RandomStreams
from .heart import Heartbeats
from .state import BodyState

# The table that holds the shape of one pulse: its rate, and its reach around the peak.
_SHAPE_HZ = 512
_SHAPE_FROM_S = -0.75
_SHAPE_TO_S = 1.5


def pulse_wave(
    state: BodyState, beats: Heartbeats, constants: PulseConstants, person: RandomStreams, at_wrist: bool
) -> Floats:
    """The PPG at 64 Hz: a pulse that peaks at each beat, on a baseline that breathes and wanders.

    Each pulse is a blend of the driver's two shapes, with the weakest and with the strongest diastolic wave.
    """
    streams, count = state.streams, len(beats.times_s)
    wander = drift(streams.stream("ppg baseline"), state.size, constants.baseline_wander_s * GRID_HZ)
    wander = low_pass(wander, constants.baseline_smoothing_s * GRID_HZ)
    baseline = constants.baseline_by_breath * beats.breath + constants.baseline_wander * wander
    baseline *= person.stream("ppg baseline").lognormal(0, constants.baseline_sigma)

    weakest, strongest = (
        _pulse_shape(state.traits, 1 + sign * constants.reflection_swing, constants, at_wrist) for sign in (-1, 1)
    )
    tone = drift(streams.stream("vascular tone"), count, constants.shape_beats)
    blends = (1 + np.tanh(tone)) / 2
    # Pulses narrow as the heart speeds up, but less than the interval does.
    widths = np.sqrt(constants.shape_rate_bpm / beats.rates_bpm)
    widths *= np.exp(constants.width_sigma * drift(streams.stream("pulse widths"), count, constants.shape_beats))
    wave = upsample(baseline, BODY_HZ // GRID_HZ)
    return _add_pulses(wave, beats.times_s, beats.heights, widths, blends, weakest, strongest)


def _pulse_shape(traits: Mapping[str, float], reflecting: float, constants: PulseConstants, at_wrist: bool) -> Floats:
    """A steep upstroke, a systolic and a diastolic wave, and the run-off. It peaks at time 0, with height 1.

    `reflecting` scales the driver's diastolic wave.
    """
    rise_s = traits["pulse_rise_s"]
    fall_s = traits["pulse_fall_s"]
    reflection = min(traits["pulse_reflection"] * reflecting, constants.largest_reflection)
    if at_wrist:
        rise_s += constants.wrist_rise_s
        fall_s += constants.wrist_fall_s
        reflection *= constants.wrist_reflection
    run_off_share = traits["pulse_run_off"] * (1 - reflection)  # a marked wave comes with a deep notch

    def height_at(time_s: Floats) -> Floats:
        climb = np.clip(time_s / rise_s + 1, 0, 1)
        upstroke = climb**2 * (3 - 2 * climb)
        after_s = np.maximum(time_s, 0)
        systolic = _bell(after_s, fall_s)
        diastolic = _bell(time_s - traits["pulse_reflection_s"], constants.reflection_width_s)
        rounding = constants.run_off_rounding
        fade_at_table_end = np.clip(2 * (_SHAPE_TO_S - time_s), 0, 1)
        run_off = np.exp(rounding - np.hypot(after_s / constants.run_off_s, rounding)) * fade_at_table_end
        height: Floats = upstroke * ((1 - run_off_share) * systolic + run_off_share * run_off + reflection * diastolic)
        if at_wrist:
            height -= constants.wrist_dip * _bell(time_s + rise_s, constants.wrist_dip_width * rise_s)
        return height

    time_s = np.arange(_SHAPE_FROM_S, _SHAPE_TO_S, 1 / _SHAPE_HZ)
    shape = height_at(time_s + time_s[np.argmax(height_at(time_s))])
    return shape / float(shape.max())


def _bell(time_s: Floats, sd_s: float) -> Floats:
    return np.exp(-0.5 * (time_s / sd_s) ** 2)


@kernel
def _add_pulses(
    wave: Floats, beats_s: Floats, heights: Floats, widths: Floats, blends: Floats, first: Floats, second: Floats
) -> Floats:
    """In place: at each beat, add its blend of two shapes, stretched about the peak to its height and width."""
    for index in range(len(beats_s)):
        start = (beats_s[index] + _SHAPE_FROM_S * widths[index]) * BODY_HZ
        stride = _SHAPE_HZ / BODY_HZ / widths[index]
        n = max(int(np.ceil(start)), 0)
        place = (n - start) * stride
        while place + 1 < len(first) and n < len(wave):
            k = int(place)
            of_first = first[k] + (place - k) * (first[k + 1] - first[k])
            of_second = second[k] + (place - k) * (second[k + 1] - second[k])
            wave[n] += heights[index] * (of_first + blends[index] * (of_second - of_first))
            n += 1
            place += stride
    return wave
