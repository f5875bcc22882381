"""How sleepiness, events and plain drift move the levels of the body.

The drivers' changes with sleepiness were set within these, of real people (mean and SD over people):

- Heart rate: +4 ± 14% (Monash, 9 people), +6 ± 10% (DROZY, 9), -0.4 ± 6.6% into stage 1 sleep (DREAMT, 58), and
  -9 ± 7% (a pilot study, 6).
- SDNN: +10% (Monash) and +13% (DROZY), both with noisy beats. RMSSD: +4%, and LF/HF: a median of +41% (Monash).
- Epochs with a skin response fell from 9.1% to 5.4%, but in only 28 of 58 people (DREAMT).
- The literature has breathing slower and tonic EDA weakly down. We have no data on either.
"""

from typing import Annotated

from .constants import (
    ByEventKind,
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
)


class LevelDrift(Row):
    sd: Spread = column("", "SD of the level's own drift, in logarithms")
    by_arousal: Signed = column("", "What one SD of arousal adds to its logarithm", 0.0)


class LevelDrifts(Constants):
    """The drift of each level that has nothing to do with sleepiness."""

    heart_rate: LevelDrift = assumed(LevelDrift(sd=0.018, by_arousal=0.018))
    sinus_arrhythmia: LevelDrift = assumed(LevelDrift(sd=0.12, by_arousal=-0.08))
    mayer_wave: LevelDrift = assumed(LevelDrift(sd=0.15))
    heart_wander: LevelDrift = assumed(LevelDrift(sd=0.1))
    pulse_height: LevelDrift = assumed(LevelDrift(sd=0.14, by_arousal=-0.07))
    breath_rate: LevelDrift = assumed(LevelDrift(sd=0.04, by_arousal=0.03))
    breath_depth: LevelDrift = assumed(LevelDrift(sd=0.12))
    breath_variation: LevelDrift = assumed(LevelDrift(sd=0.2))
    eda_level: LevelDrift = assumed(LevelDrift(sd=0.13, by_arousal=0.05))
    responses: LevelDrift = assumed(LevelDrift(sd=0.25, by_arousal=0.25))


class LevelChanges(Row):
    heart_rate: Signed = column("", "Added to the logarithm of heart rate", 0.0)
    sinus_arrhythmia: Signed = column("", "The same, of sinus arrhythmia", 0.0)
    mayer_wave: Signed = column("", "Of the 0.1 Hz rhythm", 0.0)
    heart_wander: Signed = column("", "Of the wander of heart rate", 0.0)
    pulse_height: Signed = column("", "Of pulse height", 0.0)
    breath_rate: Signed = column("", "Of breath rate", 0.0)
    breath_depth: Signed = column("", "Of breath depth", 0.0)
    breath_variation: Signed = column("", "Of breath variation", 0.0)
    eda_level: Signed = column("", "Of tonic skin conductance", 0.0)
    responses: Signed = column("", "Of the rate of responses", 0.0)


class Influence(LevelChanges):
    lag_s: Seconds = column("s", "Time constant with which the event sets in and fades")


class Influences(ByEventKind):
    """What each kind of event does to each level."""

    microsleep: Influence = assumed(
        Influence(lag_s=2, heart_rate=-0.06, breath_depth=-0.4, breath_rate=-0.15, responses=-2.0)
    )
    yawn: Influence = assumed(Influence(lag_s=3, heart_rate=0.1, pulse_height=-0.25))
    startle: Influence = assumed(
        Influence(lag_s=4, heart_rate=0.3, pulse_height=-0.9, breath_rate=0.5, breath_depth=0.5)
    )
    rest_break: Influence = assumed(
        Influence(lag_s=40, heart_rate=0.1, sinus_arrhythmia=-0.25, breath_variation=0.4, responses=0.4)
    )
    talking: Influence = assumed(
        Influence(lag_s=6, heart_rate=0.05, breath_rate=-0.2, breath_variation=0.7, responses=0.6)
    )
    distraction: Influence = assumed(
        Influence(lag_s=6, heart_rate=0.03, breath_rate=0.1, sinus_arrhythmia=-0.2, responses=0.5)
    )
    lane_change: Influence = assumed(Influence(lag_s=5, heart_rate=0.03, responses=0.8))
    jam: Influence = assumed(
        Influence(lag_s=60, heart_rate=0.02, breath_variation=0.15, eda_level=0.05, responses=0.25)
    )
    town: Influence = assumed(
        Influence(
            lag_s=30,
            heart_rate=0.05,
            sinus_arrhythmia=-0.15,
            pulse_height=-0.1,
            breath_rate=0.07,
            breath_variation=0.25,
            eda_level=0.12,
            responses=0.6,
        )
    )
    roadworks: Influence = assumed(
        Influence(lag_s=20, heart_rate=0.03, sinus_arrhythmia=-0.12, breath_rate=0.05, eda_level=0.06, responses=0.4)
    )
    lane_centring: Influence = assumed(
        Influence(lag_s=120, heart_rate=-0.015, sinus_arrhythmia=0.05, breath_rate=-0.03, responses=-0.15)
    )
    crosswind: Influence = assumed(Influence(lag_s=20, heart_rate=0.025, responses=0.3))
    cabin_heat: Influence = assumed(
        Influence(lag_s=240, heart_rate=0.07, sinus_arrhythmia=-0.2, eda_level=0.45, pulse_height=0.35)
    )
    relaxing: Influence = assumed(
        Influence(
            lag_s=90,
            heart_rate=-0.05,
            sinus_arrhythmia=0.25,
            pulse_height=0.15,
            breath_rate=-0.14,
            breath_depth=0.1,
            breath_variation=-0.15,
            eda_level=-0.17,
            responses=-0.6,
        )
    )


class BodyConstants(Constants):
    """The slow state of the body. Each level is the driver's own, times a factor that changes over the drive."""

    signs: KssCurve = assumed(
        ((1, -0.15), (3, 0), (5, 0.2), (6, 0.35), (7, 0.6), (8, 0.9), (9, 1.1)),
        "",
        "How much of each of the driver's changes shows: 0 at KSS 3, and 1 at 8.5",
    )
    sign_scale: Spread = assumed(1, "", "Scales every bodily sign of every driver; 0: none shows")
    heart_rate_shift: Annotated[float, between(-1, 1)] = assumed(
        0, "", "Added to every driver's `heart_rate_change`, in logarithms"
    )
    unresponsive_share: Share = assumed(0.1, "", "Of drivers, who show almost no bodily sign")
    unresponsive_signs: Spread = assumed(0.1, "", "Their `body_signs`")
    drift_s: Seconds = assumed(1200, "s", "Time constant of each level's own drift")
    arousal_s: Seconds = assumed(420, "s", "Time constant of the arousal that the levels share")
    settling_s: Seconds = assumed(8, "s", "Time constant with which a level follows sleepiness and drift, twice over")
    brief_event_sigma: Spread = assumed(0.6, "", "Spread of how strongly a yawn, startle or microsleep shows")
    log_factor_range: SignedRange = assumed((-3, 2), "", "Limits of the logarithm of a level's factor")
    waking_startle_per_s: Size = assumed(
        0.2, "a second", "Size of the startle after a microsleep, for each second slept"
    )
    largest_waking_startle: Spread = assumed(1, "", "Its greatest size")
    waking_startle_s: Seconds = assumed(2, "s", "Its length")
    caffeine: LevelChanges = assumed(
        LevelChanges(heart_rate=-0.015, pulse_height=-0.15, breath_rate=0.03, eda_level=0.15, responses=0.3),
        meaning="What a cup in the blood does",
    )
    most_cups: Size = assumed(3, "", "More cups in the blood do no more to the body")
    drifts: LevelDrifts = LevelDrifts()
    influences: Influences = Influences()
