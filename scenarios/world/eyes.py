"""The eyelids, and the camera that watches them."""

from typing import Annotated

from .constants import (
    LOW_THEN_HIGH,
    Constants,
    KssCurve,
    Row,
    Seconds,
    Share,
    Signed,
    SignedRange,
    Size,
    Spread,
    assumed,
    between,
    column,
    measured,
)

_MONASH = "Set to match 14 people in a Monash University simulator"
_AUC = "Set so that a minute tells as much as in the Monash and UTA-RLDD studies"
_ShareRange = Annotated[tuple[Share, Share], LOW_THEN_HIGH]
_Stroke = Annotated[float, between(0.05, 5)]
_Opening = Annotated[float, between(0.01, 1)]
_Floor = Annotated[float, between(0, 0.15)]


class Spells(Row):
    length_s: Seconds = column("s", "Median length")
    length_sigma: Spread = column("", "Its spread, in logarithms")
    longest_s: Seconds = column("s", "Its limit")


class EyeDrift(Row):
    sd: Spread = column("", "SD of a drift of its own, in logarithms")
    by_mood: Signed = column("", "Added to the logarithm for each SD of the mood that brings spells of poor steering")


class BlinkConstants(Constants):
    """A blink's length is the time for which the eye is over half shut."""

    interval_sigma: Annotated[float, between(0, 1.5)] = assumed(
        0.8, "", "Spread of the time between blinks, in logarithms"
    )
    talking: Signed = assumed(0.4, "", "Added to the logarithm of their rate while `talking`")
    length_sigma: Spread = assumed(0.25, "", "Spread of length from blink to blink, in logarithms")
    closing: _Stroke = assumed(0.5, "", "The time that the lid takes to fall, against the driver's `blink_s`")
    opening: _Stroke = assumed(1.3, "", "The same, to rise")
    opening_skew: Annotated[float, between(0.3, 1)] = assumed(0.7, "", "Under 1, the lid rises fast and settles slowly")
    stroke_sigma: Spread = assumed(0.2, "", "Spread of those times from blink to blink, in logarithms")
    slowing: Share = assumed(0.7, "", "They grow with the blink's length to this power. It stays down for the rest")
    floor: _Floor = assumed(0.04, "", "Median opening that is left at the bottom of a blink, and in any closure")
    floor_sigma: Spread = assumed(0.9, "", "Its spread, in logarithms: some blinks are partial")
    highest_floor: Annotated[float, between(0, 0.95)] = assumed(0.7, "", "Its limit")
    longest_shut_s: Seconds = assumed(0.45, "s", "An ordinary blink is never shut for longer")
    long_alert_per_min: Size = measured(0.03, "a minute", "Long blinks when alert", source=_MONASH)
    long_drowsy_per_min: Size = measured(0.25, "a minute", "More, at full signs", source=_MONASH)
    long: Spells = measured(
        Spells(length_s=0.55, length_sigma=0.35, longest_s=2), meaning="How long they are shut", source=_MONASH
    )
    long_slowing: _Stroke = assumed(1.6, "", "The lid takes this many times as long in a long blink or a closure")


class NarrowingConstants(Constants):
    """What lowers the lid without shutting the eye. An opening is against that just before, for an event of size 1."""

    least_opening: Annotated[float, between(0.21, 1)] = assumed(0.25, "", "Against the driver's own, whatever adds up")
    lag_s: Seconds = assumed(0.07, "s", "Time constant with which the lid follows")
    glance_opening: _Opening = assumed(0.5, "", "In a glance down")
    glance: Spells = assumed(Spells(length_s=0.5, length_sigma=0.5, longest_s=2.5), meaning="Glances by chance")
    size_sigma: Spread = assumed(0.45, "", "Spread of the size of glances, squints and yawns by chance, in logarithms")
    squint_opening: _Opening = assumed(0.6, "", "When squinting")
    squint: Spells = assumed(Spells(length_s=25, length_sigma=0.9, longest_s=300), meaning="Squints by chance")
    yawn_opening: _Opening = assumed(0.4, "", "At the height of a yawn")


class DriverCameraConstants(Constants):
    """How the driver camera errs, and rates its own view. Nothing here depends on sleepiness."""

    by_movement: Share = assumed(
        0.6, "", "Its noise, losses and glare grow by this share for each 1 that `sensors.movement.scale` is over 1"
    )
    losses_per_min: Size = assumed(0.4, "a minute", "Of the face, as the head turns or a hand hides it")
    loss: Spells = assumed(Spells(length_s=0.8, length_sigma=1, longest_s=15), meaning="Losses by chance")
    lost_reading: Share = assumed(0, "", "`eyelid` while the face is lost, which many trackers give as shut")
    foreshortening: Share = assumed(0.25, "", "In a glance down of size 1, the opening is read this share too small")
    glasses_share: Share = assumed(0.35, "", "Of drivers, who wear glasses")
    glasses_noise: Size = assumed(0.6, "", "Glasses add this share to the noise")
    glares_per_min: Size = assumed(0.7, "a minute", "Reflections in glasses")
    glare: Spells = assumed(Spells(length_s=1.5, length_sigma=0.8, longest_s=15), meaning="Reflections")
    glare_pull: Share = assumed(0.6, "", "The share of the reading that a reflection replaces with a false opening")
    seen_quality: Share = assumed(0.95, "", "`eye_quality` with a clear view")
    glasses_quality: Share = assumed(0.12, "", "Less with glasses")
    glance_quality: Share = assumed(0.2, "", "Less in a glance down of size 1")
    glare_quality: Share = assumed(0.4, "", "Less in a reflection")
    quality_gap: _ShareRange = assumed((0.25, 0.35), "", "A lost face is never above this, or a seen one below")
    quality_noise: Share = assumed(0.03, "", "SD of white noise on `eye_quality`")
    quality_resolution: Share = assumed(0.01, "", "Its step")


class EyeConstants(Constants):
    """The slow state of the eyes. Each level is the driver's own, times a factor that changes over the drive."""

    signs: KssCurve = measured(
        ((3, 0), (5, 0.05), (7, 0.2), (8, 0.7), (9, 1.3)),
        "",
        "How much of each of the driver's changes shows: 0 at KSS 3, and 1 at 8.5",
        source="Little changes up to KSS 7 in the Monash study and in Ingre 2006",
    )
    sign_power: Annotated[float, between(0.05, 3)] = assumed(
        0.2, "", "The signs are scaled by `body.sign_scale` to this power", source=_AUC
    )
    in_spells: Share = assumed(0.5, "", "The signs wax and wane by up to this share with the mood")
    drift_s: Seconds = assumed(150, "s", "Time constant of each level's own drift")
    blink_rate: EyeDrift = assumed(EyeDrift(sd=0.25, by_mood=0))
    blink_length: EyeDrift = assumed(EyeDrift(sd=0.16, by_mood=0.07), source=_AUC)
    eye_opening: EyeDrift = assumed(EyeDrift(sd=0.06, by_mood=-0.02), source=_AUC)
    log_factor_range: SignedRange = assumed((-1.5, 1), "", "The limits of each factor, in logarithms")
    blinks: BlinkConstants = BlinkConstants()
    narrowing: NarrowingConstants = NarrowingConstants()
    camera: DriverCameraConstants = DriverCameraConstants()
