"""The constants of the heartbeat and of the pulse wave.

The pulse's shape, its waxing and waning and its baseline were set by eye from four real fingers, of which one has a
second peak. That 44% of our drivers have one is our judgement.
"""

from typing import Annotated

from .constants import LOW_THEN_HIGH, Constants, Positive, Seconds, Share, Signed, Spread, assumed, between, measured

_Bpm = Annotated[float, between(10, 300)]
_SlowHz = Annotated[float, between(0.001, 1)]
_WithinPulse = Annotated[float, between(0, 0.4)]


class HeartConstants(Constants):
    """When the heart beats, and how strongly."""

    rate_range_bpm: Annotated[tuple[_Bpm, _Bpm], LOW_THEN_HIGH] = assumed((30, 190), "a minute", "Limits of the rate")
    mayer_hz: _SlowHz = assumed(0.095, "Hz", "Centre of the slow rhythm of the heart")
    mayer_width_hz: _SlowHz = assumed(0.05, "Hz", "Its width")
    wander_s: Seconds = assumed(25, "s", "Time constant of the slower wander")
    vagal_noise: Spread = assumed(0.5, "", "Beat-to-beat noise, against sinus arrhythmia")
    vagal_noise_s: Seconds = assumed(0.5, "s", "Its time constant")
    breath_mean: Share = assumed(0.4, "", "Mean lung volume as the drive starts, in usual breaths")
    breath_mean_s: Seconds = assumed(10, "s", "Time constant of that mean. The heart follows the volume less its mean")
    breath_sd: Positive = assumed(0.38, "", "SD of lung volume, for usual breaths")
    breath_saturation: Positive = assumed(2.5, "", "Sinus arrhythmia levels off at this many of those SDs")
    height_by_breath: Signed = assumed(-0.05, "", "Added to the logarithm of pulse height by one SD of lung volume")
    height_by_filling: Signed = assumed(0.4, "", "The same, by a pause before the beat that is longer by a usual one")
    filling_beats: Positive = assumed(20, "beats", "Time constant of the mean pause that it is measured against")
    height_noise: Spread = assumed(0.05, "", "Sigma of pulse height")
    vasomotion_s: Seconds = measured(7, "s", "Time constant with which pulse height waxes and wanes")
    recent_rate_s: Seconds = assumed(10, "s", "Time constant of the mean rate that a pulse's width follows")
    ectopic_share: Share = assumed(0.06, "", "Of beats, during `ectopic-beats`")
    ectopic_early: Share = assumed(0.35, "", "How early such a beat comes, against the pause before it")
    ectopic_height: Spread = assumed(0.6, "", "Against a usual pulse")


class PulseConstants(Constants):
    """The PPG's baseline and the shape of a pulse. At the wrist it rises more slowly, to a broader top."""

    baseline_by_breath: Signed = assumed(-0.04, "", "Baseline by one SD of lung volume, against a pulse")
    baseline_wander: Spread = measured(0.07, "", "SD of the baseline's wander, against a pulse")
    baseline_wander_s: Seconds = assumed(8, "s", "Its time constant")
    baseline_smoothing_s: Seconds = assumed(1, "s", "Time constant of its smoothing")
    baseline_sigma: Spread = measured(0.8, "", "Spread of the baseline's swings between people, in logarithms")
    shape_rate_bpm: _Bpm = assumed(72, "a minute", "A pulse's times hold at this heart rate, and shrink with its root")
    width_sigma: Share = assumed(0.04, "", "SD of the drift of those times, in logarithms")
    shape_beats: Positive = assumed(200, "beats", "Time constant with which a pulse's shape drifts")
    reflection_swing: Share = assumed(0.35, "", "The diastolic wave drifts by up to this share, up and down")
    largest_reflection: Share = assumed(0.8, "", "Limit of its height, against the systolic wave")
    reflection_width_s: Seconds = measured(0.065, "s", "Its SD in time")
    run_off_s: Seconds = assumed(0.42, "s", "Its time constant")
    run_off_rounding: Spread = assumed(0.2, "", "How long its top is rounded, against that time constant")
    wrist_rise_s: _WithinPulse = measured(0.055, "s", "Added to `pulse_rise_s` at the wrist")
    wrist_fall_s: _WithinPulse = measured(0.16, "s", "Added to `pulse_fall_s`")
    wrist_reflection: Share = measured(0.9, "", "Scales `pulse_reflection`")
    wrist_dip: Share = measured(0.25, "", "Depth of the trough before a pulse at the wrist, against the pulse")
    wrist_dip_width: Positive = assumed(0.3, "", "Its SD in time, against the rise")
