"""The constants of the sensors on the body, and of the movement that disturbs them."""

from typing import Annotated

from pydantic import Field

from .constants import (
    LOW_THEN_HIGH,
    ByEventKind,
    Constants,
    Positive,
    Row,
    Seconds,
    Share,
    SignedRange,
    Size,
    Spread,
    assumed,
    between,
    column,
    measured,
)

_E4 = "An Empatica E4"
_JoltHz = Annotated[float, between(0.01, 7.9)]
_BandHz = Annotated[float, between(0.01, 31)]
_FilterOrder = Annotated[int, Field(ge=1, le=8, strict=True)]


class Site(Row):
    fidgets_per_min: Size = column("a minute", "For a driver of usual `restlessness`")
    ppg_by_movement: Size = column("", "Jolts in the PPG by one unit of movement, against a pulse")
    ppg_tremor: Size = column("", "Jolts in the PPG without any movement, against a pulse")
    eda_level: Size = column("", "Skin conductance, against the driver's `eda_level_us`")
    eda_by_movement: Size = column("", "Jolts in the EDA by one unit of movement, against its level")


class EventMovements(ByEventKind):
    """How hard the hands move during an event, in units of movement."""

    movement: Size = assumed(2)
    rest_break: Size = assumed(0.8)
    startle: Size = assumed(1)
    yawn: Size = assumed(0.4)
    distraction: Size = assumed(0.3)


class MovementConstants(Constants):
    """How hard the hands move. A usual fidget is one unit of movement."""

    scale: Annotated[float, between(0, 10)] = assumed(1, "", "Multiplies every scenario's `sensors.movement`")
    steering_deg_s: Positive = assumed(40, "°/s", "Turning the wheel this fast is one unit")
    most_by_steering: Positive = assumed(1.5, "", "Turning it faster levels off at this many units")
    grip_sd: Spread = assumed(0.5, "", "The grip changes: SD of the logarithm of how much steering moves the sensors")
    grip_s: Seconds = assumed(180, "s", "Its time constant")
    fidget_s: Seconds = measured(3, "s", "Median length of a fidget")
    fidget_sigma: Spread = measured(0.85, "", "Spread of its length and size, in logarithms")
    smoothing_s: Seconds = assumed(0.375, "s", "Time constant with which movement sets in and fades")
    events: EventMovements = EventMovements()


class PpgSensorConstants(Constants):
    """What the photodiode adds to the pulse."""

    jolt_hz: _JoltHz = measured(0.95, "Hz", "Centre of the spectrum of movement")
    jolt_width_hz: _JoltHz = measured(2.5, "Hz", "Its width")
    unevenness: Spread = measured(0.4, "", "SD of the logarithm of the jolts' strength")
    unevenness_s: Seconds = assumed(0.7, "s", "Its time constant")
    sway: Size = measured(0.35, "", "Slow sway of the baseline, against the jolts")
    sway_s: Seconds = assumed(1.5, "s", "Its time constant")
    sway_smoothing_s: Seconds = assumed(0.25, "s", "Time constant of its smoothing")
    wrist_band_hz: Annotated[tuple[_BandHz, _BandHz], LOW_THEN_HIGH] = measured(
        (0.16, 7.5), "Hz", "What a wristband's filter passes", source=_E4
    )
    wrist_high_pass_order: _FilterOrder = assumed(1, "", "Of that filter's lower edge")
    wrist_low_pass_order: _FilterOrder = assumed(4, "", "Of its upper edge")


class BeltConstants(Constants):
    """What the belt adds to breathing. Sizes are against a usual breath."""

    drift: Size = assumed(0.3, "", "SD of the baseline's drift")
    drift_s: Seconds = assumed(90, "s", "Its time constant")
    tremor: Size = assumed(0.045, "", "Jolts without any movement")
    by_movement: Size = assumed(0.3, "", "Jolts by one unit of movement")
    by_speech: Size = assumed(0.05, "", "Jolts when talking")
    jolt_s: Seconds = assumed(1, "s", "Time constant of the jolts")
    slip_s: Seconds = assumed(0.5, "s", "Time constant of a `belt-slip`")
    largest_slip: Spread = assumed(1.2, "", "Limit of that event's size")
    slip_loss: Share = assumed(0.8, "", "The share of the signal that a usual slip takes")
    slip_drop: Size = assumed(1.5, "", "How far it lowers the baseline")


class ElectrodeConstants(Constants):
    """Movement presses and lifts the electrodes. Part of a jolt passes at once, and part leaves them seated anew."""

    jolt_degrees_of_freedom: Annotated[float, between(1, 1000)] = assumed(3, "", "Of the jolts' t distribution")
    passing: Size = assumed(1.5, "", "Gain of the part that passes")
    passing_s: Seconds = assumed(0.375, "s", "Its time constant")
    seating: Size = assumed(0.25, "", "The share of a jolt that stays")
    seating_s: Seconds = assumed(40, "s", "Its time constant")
    log_contact_range: SignedRange = assumed((-2, 1), "", "Limits of the logarithm of the contact")
    loose_loss: Share = assumed(0.8, "", "The share of the signal that a `loose-electrode` takes")
    loose_flicker: Spread = assumed(0.8, "", "SD of that share")
    loose_flicker_s: Seconds = assumed(2, "s", "Its time constant")


class FitConstants(Constants):
    """How a sensor sits on a person scales its signal and artefacts by factors around 1. These are their sigmas."""

    gain: Spread = assumed(0.4, "", "Of the whole PPG, and of the whole signal of the belt")
    ppg_movement: Spread = assumed(0.6, "", "Of `ppg_by_movement`")
    ppg_tremor: Spread = assumed(0.6, "", "Of `ppg_tremor`")
    ppg_sway: Spread = assumed(0.5, "", "Of the PPG's `sway`")
    jolt_width: Spread = assumed(0.3, "", "Of `jolt_width_hz`")
    belt_tremor: Spread = assumed(0.7, "", "Of the belt's `tremor`")
    belt_drift: Spread = assumed(0.7, "", "Of the belt's `drift`")
    eda_movement: Spread = assumed(0.8, "", "Of `eda_by_movement`")
    wrist_level: Spread = assumed(0.9, "", "Of the wrist's `eda_level`")
    reach: Annotated[float, between(0, 5)] = assumed(2.5, "", "Each factor is cut at this many sigmas")


class SensorConstants(Constants):
    """The sensors on the body. PPG and EDA are worn at one of two sites."""

    finger: Site = assumed(
        Site(
            fidgets_per_min=0.2,
            ppg_by_movement=0.3,
            ppg_tremor=0.008,
            eda_level=1,
            eda_by_movement=0.002,
        )
    )
    wrist: Site = measured(
        Site(
            fidgets_per_min=3.4,
            ppg_by_movement=1.35,
            ppg_tremor=0.12,
            eda_level=0.055,
            eda_by_movement=0.009,
        )
    )
    clipped_one_in: Annotated[float, between(3, 1000)] = assumed(
        3, "samples", "A `clipping` of the usual size cuts off one in so many"
    )
    movement: MovementConstants = MovementConstants()
    ppg: PpgSensorConstants = PpgSensorConstants()
    belt: BeltConstants = BeltConstants()
    electrodes: ElectrodeConstants = ElectrodeConstants()
    fit: FitConstants = FitConstants()
