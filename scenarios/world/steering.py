"""The constants of the driver's control of the vehicle, and of what sleepiness and events do to it."""

from typing import Annotated

from pydantic import Field

from .constants import (
    LOW_THEN_HIGH,
    Constants,
    KssCurve,
    Positive,
    Seconds,
    Share,
    Signed,
    Size,
    Spread,
    assumed,
    between,
    measured,
    published,
)

_TWO_POINTS = "Salvucci and Gray; Markkula et al."
_SPREAD = "Set to reach the published spread of lane position"
_SPELLS = "Set so that steering changes as that of real people does at night"
_Lag = Annotated[float, between(0.02, 10)]
_Steps = Annotated[int, Field(ge=0, le=600, strict=True)]
_MoveFactor = Annotated[float, between(0.2, 5)]


class ControlConstants(Constants):
    """The closed loop, which steps at 60 Hz. An error builds up, and at 1 sets off a correction."""

    near_s: Seconds = published(0.25, "s", "How far ahead the near point is", source=_TWO_POINTS)
    far_s: Seconds = published(2, "s", "How far ahead the far point is", source=_TWO_POINTS)
    perception_steps: _Steps = assumed(3, "steps", "Delay in seeing an error")
    motor_steps: _Steps = assumed(6, "steps", "Delay in starting a correction")
    pause_steps: _Steps = assumed(12, "steps", "The least pause between corrections")
    prediction_hold_s: Size = measured(0.1, "s", "How long after a correction the driver still expects all its effect")
    prediction_fade_s: Annotated[float, between(0.01, 100)] = measured(0.8, "s", "How long that takes to fade")
    motor_noise: Spread = measured(0.4, "", "Relative SD of a correction's size")
    motor_noise_reach: Size = assumed(2, "", "That noise is cut at this many SDs")
    move_factor_range: Annotated[tuple[_MoveFactor, _MoveFactor], LOW_THEN_HIGH] = assumed(
        (0.6, 1.4), "", "A correction's length, against the style's `move_s`"
    )
    largest_move_rad: Positive = assumed(1, "rad", "Limit of a correction")
    near_line: Share = assumed(0.5, "", "Beyond this share of the room in the lane, the driver takes more `care`")
    hold_foresight_s: Size = assumed(1.5, "s", "A hold ends when the vehicle will be too far off this much later")
    wake_beyond_m: Spread = assumed(0.05, "m", "A lapse ends when a tyre is about to be this far over the line")
    wake_mps2: Positive = assumed(0.5, "m/s²", "Or when the held wheel misses a bend by this much")
    scripted_wake_m: Positive = assumed(3, "m", "How far from the lane's centre a scripted microsleep ends")
    lapse_creep: Spread = assumed(0.2, "", "Scales the creep of the wheel during a lapse")
    catch_up_s: _Lag = assumed(0.25, "s", "Time constant with which the wheel then catches up with the bend")
    centring_lag_s: _Lag = assumed(0.15, "s", "Time constant of the motor that lane centring steers with")


class ImpairmentConstants(Constants):
    """Sleepiness comes in spells of late corrections and a wider aim, as the driver's `wander_share` divides it."""

    strength: Spread = assumed(1, "", "Scales every sign of sleepiness in the driving")
    by_kss: KssCurve = assumed(
        ((1, -0.05), (3, 0), (5.5, 0.22), (7, 0.42), (8, 0.62), (9, 1)),
        "",
        "The pressure to sleep: 0 when alert and 1 at KSS 9",
        source="Convex, as the published spread of lane position is",
    )
    largest: Size = assumed(1.6, "", "Limit of that pressure and of the impairment")
    spell_s: Seconds = assumed(100, "s", "Time constant of the mood, with SD 1, that brings spells on")
    spell_threshold: Signed = assumed(1.4, "", "A spell lasts while the mood is above this")
    spell_gain: Size = assumed(1.75, "", "Full pressure adds this much to the mood")
    spell_softness: Positive = assumed(0.25, "", "How far around the threshold a spell is partial")
    onset_s: Seconds = assumed(3, "s", "Time constant with which a spell sets in and lifts")
    lead_in: Size = assumed(1.5, "", "Added to the mood before a microsleep")
    lead_in_s: Seconds = assumed(20, "s", "For this long")
    alert_depth: Share = assumed(0.35, "", "The impairment in a spell without any pressure; it is 1 at full pressure")
    between_spells: Share = assumed(0.05, "", "The impairment between spells, at full pressure")
    lateness_reach: Size = assumed(1.3, "", "Impairment beyond this makes corrections no later")
    slowing: Spread = assumed(0.3, "", "At full impairment, urgency falls by e to this power", source=_SPELLS)
    calming: Spread = assumed(0.6, "", "The same, for `build_up_noise`: fewer small corrections", source=_SPELLS)
    stilling: Spread = assumed(0.9, "", "The same, for the small unmeant movements of the hands", source=_SPELLS)
    holding: Size = assumed(2, "", "At full impairment, `hold_threshold` is this much lower", source=_SPELLS)
    tolerated_m: Spread = assumed(0.5, "m", "At full impairment, a hold tolerates this much more", source=_SPELLS)
    wander_m: Spread = assumed(0.36, "m", "At full impairment, SD of the aim point's straying", source=_SPREAD)
    wander_s: Seconds = assumed(20, "s", "Its time constant")
    largest_aim_m: Size = assumed(1, "m", "Limit of a straying aim point, from the lane's centre")


class SteeringEventConstants(Constants):
    """What events do to the driving."""

    glance_s: Seconds = assumed(1.5, "s", "A glance away, during a `distraction`")
    glance_back_s: Seconds = assumed(1.25, "s", "The look at the road between two glances")
    yawn_lapse_s: Annotated[tuple[Size, Size], LOW_THEN_HIGH] = assumed(
        (1, 2), "s", "The part of a yawn without steering"
    )
    talking_slowing: Spread = assumed(0.25, "", "When talking, urgency falls by e to this power")
    startle_rad: Spread = assumed(0.06, "rad", "The jerk of the wheel in a `startle`")
    crosswind: Size = assumed(1.5, "", "SD of the gusts, against the style's disturbance")
    steady_wind: Signed = assumed(0.6, "", "The steady part of the wind, against the gusts")
    wind_rise_s: Seconds = assumed(5, "s", "Time constant with which the wind rises and falls")
    gust_s: Seconds = assumed(3, "s", "Time constant of the gusts")


class SteeringConstants(Constants):
    """What varies in the driving of an alert driver."""

    drift_sd: Spread = assumed(0.2, "", "Slow changes of attention and effort that are not sleepiness, in logarithms")
    drift_s: Seconds = assumed(900, "s", "Their time constant")
    spell_sd: Spread = assumed(0.4, "", "Calm and busy spells, in logarithms")
    spell_s: Seconds = assumed(35, "s", "Their time constant")
    aim_s: Seconds = assumed(10, "s", "Time constant of the aim point")
    largest_aim_m: Positive = assumed(0.45, "m", "Soft limit of the aim point, from the lane's centre")
    cutting_s2: Share = assumed(0.08, "m per m/s²", "How far the driver cuts a bend")
    usual_room_m: Positive = assumed(0.85, "m", "Between a tyre and the line. The aim scales with the room over this")
    roominess_range: Annotated[tuple[Spread, Spread], LOW_THEN_HIGH] = assumed((0.25, 1.1), "", "Limits of that scale")
    care: Annotated[float, between(1, 10)] = assumed(2, "", "Scales an attentive driver's urgency near a line")
    hold_s: Seconds = assumed(4, "s", "Time constant of a noise, with SD 1, that makes the driver hold the wheel")
    hold_threshold: Signed = assumed(
        1.4, "", "The wheel is held while that noise is above this; less often in bends and narrow lanes"
    )
    tolerated_m: Spread = assumed(0.35, "m", "Or until the vehicle is about to be this far from its aim")
    demanding_mps2: Positive = assumed(1.2, "m/s²", "A bend of this much raises effort and urgency by √2")
    misjudging_s: Seconds = assumed(4, "s", "Time constant of the error in judging a bend")
    centring_disturbance: Spread = assumed(0.5, "", "The share of the disturbance that is left under lane centring")
    clear_of_line_m: Spread = assumed(0.1, "m", "A lane departure is over when the tyre is this far inside again")
    slowest_mps: Annotated[float, between(5, 20)] = assumed(8, "m/s", "Below this speed, corrections slow with it")
    disturbance_s: Seconds = assumed(1, "s", "Time constant of the disturbance of the heading")
    build_up_noise: Size = assumed(0.65, "per √s", "Noise in the build-up to a correction")
    creep_rad_s: Share = measured(0.011, "rad/s", "How fast the wheel creeps between corrections")
    creep_s: Seconds = measured(0.25, "s", "Its time constant")
    creep_return_s: Seconds = measured(0.6, "s", "Time constant with which the wheel creeps back")
    control: ControlConstants = ControlConstants()
    impairment: ImpairmentConstants = ImpairmentConstants()
    events: SteeringEventConstants = SteeringEventConstants()
