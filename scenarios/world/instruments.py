"""The sensor that each channel passes through."""

from typing import Annotated

from ..sensors import FASTEST_HZ
from .constants import LOW_THEN_HIGH, Constants, Row, Seconds, Share, Size, Spread, assumed, between, column, measured

_RateHz = Annotated[float, between(0.1, FASTEST_HZ)]
_ShareRange = Annotated[tuple[Share, Share], LOW_THEN_HIGH]


class Instrument(Row):
    noise: Size = column("", "SD of white noise, in the channel's unit")
    resolution: Size = column("", "The step between readings, in the channel's unit; 0: none")
    rate_hz: _RateHz = column("Hz", "Readings a second. The channel holds each until the next")


class WornInstrument(Instrument):
    noise_sigma: Spread = column("", "Spread of the noise between people, in logarithms")


class VehicleInstrument(Instrument):
    bias: Size = column("", "SD of an error that changes slowly, in the channel's unit")
    bias_s: Seconds = column("s", "Its time constant")


class CameraConstants(Constants):
    """How the lane camera switches lane, loses it, and rates its own view. The figures are for a production camera."""

    hysteresis_m: Share = assumed(0.1, "m", "How far the vehicle's centre is past a line when the camera switches lane")
    losses_per_min: Size = assumed(0.3, "a minute", "Where the markings are clear. A phone has 1 to 4")
    worn_losses_per_min: Size = assumed(30, "a minute", "More, by the square of the share of the markings that is gone")
    least_markings: Share = assumed(0.2, "", "With less of the markings than this, the lane is lost throughout")
    lost_at_switch: Share = assumed(0.3, "", "The share of switches of lane after which it is lost")
    loss_s: Seconds = assumed(0.4, "s", "Median length of a loss", source="A phone's, in UAH-DriveSet")
    loss_sigma: Spread = assumed(1.4, "", "Its spread, in logarithms", source="A phone's, in UAH-DriveSet")
    longest_loss_s: Seconds = assumed(7, "s", "Its limit")
    seen_quality: _ShareRange = assumed((0.4, 1), "", "`lane_quality` while the lane is seen: no markings to clear")
    lost_quality: Share = assumed(0.1, "", "`lane_quality` while it is lost")
    quality_gap: _ShareRange = assumed(
        (0.25, 0.35), "", "Noise never takes a lost lane above this, or a seen one below"
    )
    quality_noise: Share = assumed(0.04, "", "SD of white noise on `lane_quality`")
    quality_resolution: Share = assumed(0.01, "", "Its step")


class SwayConstants(Constants):
    """The body rocks on the road. The gyro reads that, though it does not turn the vehicle."""

    deg_per_m: Size = assumed(
        0.009, "°/m", "Its SD over the speed", source="Set to hide how unsteady the heading is apart from the wheel"
    )
    memory_s: Seconds = assumed(1, "s", "Its time constant")
    swell_sd: Spread = assumed(0.4, "", "Smooth and rough stretches, in logarithms")
    swell_s: Seconds = assumed(35, "s", "Their time constant")


class InstrumentConstants(Constants):
    """The sensor of each channel. Sizes in `resp` are against a usual breath, and in `ppg` against a pulse."""

    eda: WornInstrument = assumed(WornInstrument(noise=0.0008, resolution=0.0005, rate_hz=64, noise_sigma=0.4))
    resp: WornInstrument = assumed(WornInstrument(noise=0.004, resolution=0.0002, rate_hz=64, noise_sigma=0.7))
    ppg: WornInstrument = assumed(WornInstrument(noise=0.004, resolution=0.0002, rate_hz=64, noise_sigma=0.4))
    wrist_eda: WornInstrument = measured(
        WornInstrument(noise=0.0008, resolution=0.00128, rate_hz=4, noise_sigma=0.4),
        meaning="Straight lines join its readings, as in a recording that is read",
        source="An Empatica E4",
    )
    wrist_ppg: WornInstrument = assumed(
        WornInstrument(noise=0.0002, resolution=0.0002, rate_hz=64, noise_sigma=0.4),
        meaning="A wristband's filter leaves little noise",
    )
    steering: VehicleInstrument = assumed(
        VehicleInstrument(resolution=0.1, rate_hz=100, noise=0.03, bias=0.3, bias_s=3600),
        source="The step is that of the Udacity and Chen cars, and the rate a usual one on CAN",
    )
    lane_offset: VehicleInstrument = assumed(
        VehicleInstrument(resolution=0.005, rate_hz=20, noise=0.012, bias=0.03, bias_s=10),
        source="Half the jitter of the phone in UAH-DriveSet on motorways",
    )
    speed: VehicleInstrument = assumed(
        VehicleInstrument(resolution=0.0028, rate_hz=50, noise=0.006, bias=0.04, bias_s=1),
        source="Steps of 0.01 km/h as in opendbc's Toyota; about as rough within a second as the Udacity car's",
    )
    yaw_rate: VehicleInstrument = assumed(
        VehicleInstrument(resolution=0.05, rate_hz=50, noise=0.1, bias=0.2, bias_s=1800),
        source="Steps on CAN run from 0.01 to 0.244 °/s",
    )
    eyelid: VehicleInstrument = assumed(
        VehicleInstrument(resolution=0.005, rate_hz=60, noise=0.02, bias=0.015, bias_s=20),
        source="The rate is that of the tracker in the Monash study",
    )
    indicator_hz: _RateHz = assumed(10, "Hz", "Readings of `indicator` a second")
    assist_hz: _RateHz = assumed(10, "Hz", "Readings of `assist` a second")
    camera: CameraConstants = CameraConstants()
    sway: SwayConstants = SwayConstants()
