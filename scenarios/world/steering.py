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
    wake_m: Positive = assumed(0.9, "m", "How far from the lane's centre a lapse ends")
    scripted_wake_m: Positive = assumed(3, "m", "The same, for a scripted microsleep")
    lapse_creep: Spread = assumed(0.2, "", "Scales the creep of the wheel during a lapse")


class ImpairmentConstants(Constants):
    """Sleepiness shows as late corrections and as a wider aim. The driver's `wander_share` divides it between them."""

    by_kss: KssCurve = assumed(
        ((1, -0.05), (3, 0), (5.5, 0.22), (7, 0.42), (8, 0.62), (9, 1)),
        "",
        "0 when alert and 1 at KSS 9",
        source="Convex, as the published spread of lane position is",
    )
    largest: Size = assumed(1.6, "", "Limit of the impairment, once the driver's traits have scaled it")
    slowing: Spread = assumed(1.1, "", "At full impairment, urgency falls by e to this power", source=_SPREAD)
    slowing_reach: Size = assumed(1.4, "", "Lateness beyond this slows no further")
    wander_m: Spread = assumed(0.3, "m", "At full impairment, the aim point spreads by this much more", source=_SPREAD)
    calming: Signed = assumed(0.3, "per √s", "At full impairment, `build_up_noise` is this much less")
    calming_reach: Size = assumed(1.2, "", "Lateness beyond this calms no further")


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
    spell_sd: Spread = assumed(0.35, "", "Calm and busy spells, in logarithms")
    spell_s: Seconds = assumed(35, "s", "Their time constant")
    aim_s: Seconds = assumed(10, "s", "Time constant of the aim point")
    largest_aim_m: Size = assumed(1, "m", "Limit of the aim point, from the lane's centre")
    disturbance_s: Seconds = assumed(1, "s", "Time constant of the disturbance of the heading")
    build_up_noise: Size = assumed(0.85, "per √s", "Noise in the build-up to a correction")
    creep_rad_s: Share = measured(0.021, "rad/s", "How fast the wheel creeps between corrections")
    creep_s: Seconds = measured(0.25, "s", "Its time constant")
    creep_return_s: Seconds = measured(0.6, "s", "Time constant with which the wheel creeps back")
    control: ControlConstants = ControlConstants()
    impairment: ImpairmentConstants = ImpairmentConstants()
    events: SteeringEventConstants = SteeringEventConstants()
