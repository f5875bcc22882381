"""The population of drivers. Each default is what is drawn for a driver unless a scenario says otherwise."""

from typing import Annotated, Any

from pydantic import Field

from .files import Section
from .quantities import Value, Within


def _trait(standing: str, meaning: str, **draw: list[float]) -> Any:
    return Field(draw or None, description=meaning, json_schema_extra={"standing": standing}, validate_default=True)


Change = Annotated[Value, Within(-0.9, 3)]
Factor = Annotated[Value, Within(0.5, 2)]
Share = Annotated[Value, Within(0, 1)]
Sway = Annotated[Value, Within(0, 0.15)]


class Driver(Section):
    """The traits of a scenario's drivers.

    Levels are those of the alert driver. A change is the share by which a level moves from KSS 3 to 8.5.
    """

    effect: Annotated[Value, Within(0, 3)] = Field(
        1.0, description="Scales every sign of sleepiness; 0: none shows", json_schema_extra={"standing": "assumed"}
    )
    body_signs: Annotated[Value, Within(0, 3)] | None = _trait(
        "assumed", "Scales the bodily signs alone: 0.1 for one driver in ten, 1 for the others"
    )

    heart_rate_bpm: Annotated[Value, Within(40, 140)] = _trait("measured", "Heart rate", normal=[72, 9])
    sinus_arrhythmia: Sway = _trait("measured", "Relative SD of heart rate from breathing", lognormal=[0.042, 0.36])
    mayer_wave: Sway = _trait("measured", "The same, from the 0.1 Hz rhythm", lognormal=[0.038, 0.38])
    heart_wander: Sway = _trait("measured", "The same, from slower wander", lognormal=[0.034, 0.3])
    pulse_height: Annotated[Value, Within(0.01, 1000)] = _trait("assumed", "Gain of the PPG", lognormal=[1, 0.4])
    pulse_rise_s: Annotated[Value, Within(0.08, 0.34)] = _trait(
        "measured", "From the foot of a pulse to its peak", normal=[0.17, 0.033]
    )
    pulse_fall_s: Annotated[Value, Within(0.04, 0.25)] = _trait(
        "measured", "SD in time of the systolic wave's fall", lognormal=[0.085, 0.28]
    )
    pulse_reflection: Annotated[Value, Within(0, 0.8)] = _trait(
        "assumed", "Height of the diastolic wave, against the systolic", lognormal=[0.25, 0.6]
    )
    pulse_reflection_s: Annotated[Value, Within(0.15, 0.4)] = _trait(
        "measured", "From the peak of a pulse to that wave", normal=[0.28, 0.035]
    )
    pulse_run_off: Share = _trait("measured", "The share of a pulse that runs off slowly", uniform=[0.15, 0.6])
    vasomotion: Annotated[Value, Within(0, 0.6)] = _trait(
        "measured", "Relative SD with which pulse height waxes and wanes", lognormal=[0.2, 0.5]
    )
    breath_rate_per_min: Annotated[Value, Within(6, 30)] = _trait("measured", "Breath rate", normal=[14.8, 2.7])
    breath_variation: Annotated[Value, Within(0, 0.6)] = _trait(
        "measured", "Relative SD of the length of a breath", lognormal=[0.19, 0.38]
    )
    eda_level_us: Annotated[Value, Within(0.05, 30)] = _trait(
        "measured", "Tonic skin conductance at the fingers", lognormal=[6.5, 0.55]
    )
    responses_per_min: Annotated[Value, Within(0, 20)] = _trait(
        "measured", "Skin conductance responses", lognormal=[3.5, 0.7]
    )
    response_size: Annotated[Value, Within(0, 0.5)] = _trait(
        "assumed", "Median response, against the tonic level", lognormal=[0.02, 0.7]
    )
    response_decay_s: Annotated[Value, Within(1.5, 10)] = _trait(
        "published", "Slow time constant of a response", uniform=[2, 4]
    )
    restlessness: Annotated[Value, Within(0, 10)] = _trait(
        "measured", "Scales how often the sensors are jolted", lognormal=[1, 0.6]
    )

    heart_rate_change: Change = _trait("assumed", "Of heart rate", normal=[-0.015, 0.07])
    sinus_arrhythmia_change: Change = _trait("assumed", "Of sinus arrhythmia", normal=[0.12, 0.22])
    mayer_wave_change: Change = _trait("assumed", "Of the 0.1 Hz rhythm", normal=[0.2, 0.28])
    heart_wander_change: Change = _trait("assumed", "Of the wander of heart rate", normal=[0.25, 0.25])
    pulse_height_change: Change = _trait("assumed", "Of pulse height", normal=[0.1, 0.2])
    breath_rate_change: Change = _trait("assumed", "Of breath rate", normal=[-0.1, 0.08])
    breath_depth_change: Change = _trait("assumed", "Of breath depth", normal=[0.08, 0.15])
    breath_variation_change: Change = _trait("assumed", "Of breath variation", normal=[0.4, 0.4])
    eda_level_change: Change = _trait("assumed", "Of tonic skin conductance", normal=[-0.15, 0.2])
    responses_change: Change = _trait("assumed", "Of the rate of responses", normal=[-0.35, 0.3])

    attention: Factor = _trait("assumed", "Scales how soon an error is corrected", lognormal=[1, 0.25])
    unsteadiness: Factor = _trait(
        "assumed", "Scales the disturbance that the driver works against", lognormal=[1, 0.35]
    )
    creep: Annotated[Value, Within(0, 3)] = _trait(
        "measured", "Scales how the wheel creeps between corrections", lognormal=[1, 0.5]
    )
    steering_ratio: Factor = _trait("assumed", "Scales the steering ratio of the driver's vehicle", lognormal=[1, 0.22])
    lane_wander_m: Annotated[Value, Within(0, 0.4)] = _trait("assumed", "SD of the aim point", lognormal=[0.17, 0.35])
    lane_bias_m: Annotated[Value, Within(-0.4, 0.4)] = _trait("assumed", "Usual place in the lane", normal=[0, 0.1])
    pace: Share = _trait("assumed", "Usual speed, from 9% under the limit (0) to 9% over it (1)", uniform=[0, 1])
    signalling: Share = _trait("assumed", "Of lane changes and turns that are indicated", uniform=[0.6, 1])
    steering_signs: Annotated[Value, Within(0, 2)] = _trait(
        "assumed", "Scales the signs in steering alone", normal=[1, 0.3]
    )
    wander_share: Share = _trait(
        "assumed", "How far sleepiness shows as wander (1) or as late corrections (0)", uniform=[0.2, 0.8]
    )

    eye_opening: Annotated[Value, Within(0.6, 1.4)] = _trait(
        "assumed", "What `eyelid` reads for open eyes", lognormal=[1, 0.08]
    )
    blinks_per_min: Annotated[Value, Within(0, 60)] = _trait("measured", "Blink rate", lognormal=[14, 0.45])
    blink_s: Annotated[Value, Within(0.08, 0.35)] = _trait(
        "measured", "How long a blink is over half shut", lognormal=[0.175, 0.2]
    )
    long_blinks: Annotated[Value, Within(0, 10)] = _trait(
        "assumed", "Scales how often long blinks come by chance; 0: never", lognormal=[1, 0.6]
    )
    glances_per_min: Annotated[Value, Within(0, 20)] = _trait(
        "assumed", "Glances down by chance, as at the speedometer", lognormal=[0.7, 0.6]
    )
    squints_per_h: Annotated[Value, Within(0, 60)] = _trait("assumed", "Squints by chance", lognormal=[1.5, 0.7])
    glasses: Share | None = _trait(
        "assumed", "1 for the drivers who wear glasses, about one in three; 0 for the others"
    )
    eye_signs: Annotated[Value, Within(0, 3)] = _trait(
        "assumed", "Scales the signs in blinks and droop alone", normal=[1, 0.45]
    )
    blink_rate_change: Change = _trait("measured", "Of blink rate", normal=[0, 0.25])
    blink_length_change: Change = _trait("measured", "Of the length of blinks", normal=[0.36, 0.32])
    eye_opening_change: Change = _trait("assumed", "Of the opening between blinks", normal=[-0.05, 0.06])

    report_bias: Annotated[Value, Within(-3, 3)] = _trait("assumed", "Added to self-reported KSS", normal=[0, 0.5])


# Those that show in the camera's channels alone.
EYE_TRAITS = frozenset(
    {"eye_opening", "blinks_per_min", "blink_s", "long_blinks", "glances_per_min", "squints_per_h", "glasses"}
    | {"eye_signs", "blink_rate_change", "blink_length_change", "eye_opening_change"}
)
