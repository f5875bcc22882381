"""The pulse wave that the heartbeats make."""

from collections.abc import Mapping

import numpy as np

from ...pipeline.signals import BODY_HZ, Floats, kernel
from ...scenarios.world.heart import PulseConstants
from ..grid import GRID_HZ
from ..noise import drift, low_pass, upsample
from .heart import Heartbeats
from .state import BodyState

# The table that holds the shape of one pulse: its rate, and its reach around the peak.
_SHAPE_HZ = 512
_SHAPE_FROM_S = -0.75
_SHAPE_TO_S = 1.5


def pulse_wave(state: BodyState, beats: Heartbeats, constants: PulseConstants, at_wrist: bool) -> Floats:
    """The PPG at 64 Hz: a pulse that peaks at each beat, on a baseline that breathes and wanders."""
    wander = drift(state.streams.stream("ppg baseline"), state.size, constants.baseline_wander_s * GRID_HZ)
    wander = low_pass(wander, constants.baseline_smoothing_s * GRID_HZ)
    baseline = constants.baseline_by_breath * beats.breath + constants.baseline_wander * wander
    shape = _pulse_shape(state.traits, constants, at_wrist)
    return _add_pulses(upsample(baseline, BODY_HZ // GRID_HZ), beats.times_s, beats.heights, shape)


def _pulse_shape(traits: Mapping[str, float], constants: PulseConstants, at_wrist: bool) -> Floats:
    """A steep upstroke, a systolic and a diastolic wave, and the run-off. It peaks at time 0, with height 1."""
    rise_s = traits["pulse_rise_s"]
    fall_s = traits["pulse_fall_s"]
    reflection = traits["pulse_reflection"]
    if at_wrist:
        rise_s += constants.wrist_rise_s
        fall_s += constants.wrist_fall_s
        reflection += constants.wrist_reflection
    # Pulses narrow as the heart speeds up, but less than the interval does.
    scale = np.sqrt(constants.shape_rate_bpm / traits["heart_rate_bpm"])
    rise_s *= scale
    fall_s *= scale

    def height_at(time_s: Floats) -> Floats:
        climb = np.clip(time_s / rise_s + 1, 0, 1)
        upstroke = climb**2 * (3 - 2 * climb)
        after_s = np.maximum(time_s, 0)
        systolic = _bell(after_s, fall_s)
        diastolic = _bell(time_s - constants.reflection_s * scale, constants.reflection_width_s * scale)
        rounding = constants.run_off_rounding
        fade_at_table_end = np.clip(2 * (_SHAPE_TO_S - time_s), 0, 1)
        run_off = np.exp(rounding - np.hypot(after_s / constants.run_off_s, rounding)) * fade_at_table_end
        height: Floats = upstroke * (
            (1 - constants.run_off) * systolic + constants.run_off * run_off + reflection * diastolic
        )
        if at_wrist:
            height -= constants.wrist_dip * _bell(time_s + rise_s, constants.wrist_dip_width * rise_s)
        return height

    time_s = np.arange(_SHAPE_FROM_S, _SHAPE_TO_S, 1 / _SHAPE_HZ)
    shape = height_at(time_s + time_s[np.argmax(height_at(time_s))])
    return shape / float(shape.max())


def _bell(time_s: Floats, sd_s: float) -> Floats:
    return np.exp(-0.5 * (time_s / sd_s) ** 2)


@kernel
def _add_pulses(wave: Floats, beats_s: Floats, heights: Floats, shape: Floats) -> Floats:
    """In place: add the shape at each beat, times that beat's height."""
    stride = _SHAPE_HZ // BODY_HZ
    for index in range(len(beats_s)):
        start = (beats_s[index] + _SHAPE_FROM_S) * BODY_HZ
        n = max(int(np.ceil(start)), 0)
        place = (n - start) * stride
        k = int(place)
        fraction = place - k
        while k + 1 < len(shape) and n < len(wave):
            wave[n] += heights[index] * (shape[k] + fraction * (shape[k + 1] - shape[k]))
            n += 1
            k += stride
    return wave
