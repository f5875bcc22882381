"""The sensors through which a drive is recorded. What a scenario leaves out is as the world has it."""

from typing import Annotated, Literal

from pydantic import Field, StrictBool

from .files import Section
from .quantities import Value, Within

FASTEST_HZ = 1000  # above the rate of any channel, so that each sample is a new reading

_Amount = Annotated[Value, Within(0, 100)] | None


class AnySensor(Section):
    ideal: StrictBool | None = Field(None, description="No flaws but those given here; the default is `sensors.ideal`")


class StateSensor(AnySensor):
    rate_hz: Annotated[Value, Within(0.1, FASTEST_HZ)] | None = Field(
        None, description="Readings a second. The channel keeps its own rate, and holds each reading"
    )


class GradedSensor(AnySensor):
    noise: _Amount = Field(None, description="SD of white noise, in the channel's unit")
    resolution: _Amount = Field(None, description="The step between readings, in the channel's unit; 0: none")


class WaveformSensor(StateSensor, GradedSensor):
    pass


class VehicleSensor(WaveformSensor):
    bias: _Amount = Field(None, description="SD of an error that changes slowly, in the channel's unit")


class LaneSensor(VehicleSensor):
    losses: _Amount = Field(None, description="Scales how often the camera loses the lane; 0: never")
    hysteresis_m: Annotated[Value, Within(0, 1)] | None = Field(
        None, description="How far the vehicle's centre is past a line when the camera switches lane"
    )


class YawSensor(VehicleSensor):
    sway: _Amount = Field(None, description="Scales the rocking of the body on the road, which the gyro reads; 0: none")


class EyeSensor(VehicleSensor):
    losses: _Amount = Field(None, description="Scales how often the camera loses the face by chance; 0: never")
    glare: _Amount = Field(None, description="Scales how often glasses reflect; 0: never")
    foreshortening: _Amount = Field(None, description="Scales how far a glance down is misread; 0: not at all")


class Sensors(Section):
    """The sensors through which a drive is recorded.

    Each takes readings at its own rate, adds noise, rounds, and holds a reading until the next. None gives NaN: only a
    fault of the link does. Changing one changes no other channel, but each camera is one sensor with two channels.
    """

    placement: Literal["finger", "wrist"] = Field("finger", description="Of the PPG and EDA sensors")
    movement: Annotated[Value, Within(0, 10)] = Field(1.0, description="Scales movement artefacts; 0: none")
    ideal: StrictBool = Field(False, description="No flaws but those given; movement and events stay")
    eda: WaveformSensor = WaveformSensor()
    resp: WaveformSensor = WaveformSensor()
    ppg: WaveformSensor = WaveformSensor()  # which has no unit: sizes are against the driver's `pulse_height`
    steering: VehicleSensor = VehicleSensor()
    lane_offset: LaneSensor = LaneSensor()
    speed: VehicleSensor = VehicleSensor()
    lane_quality: GradedSensor = GradedSensor()  # it comes with each reading of the lane, so has no rate of its own
    yaw_rate: YawSensor = YawSensor()
    indicator: StateSensor = StateSensor()
    assist: StateSensor = StateSensor()
    eyelid: EyeSensor = EyeSensor()
    eye_quality: GradedSensor = GradedSensor()  # it comes with each reading of the eyelid

    def is_ideal(self, channel: str) -> bool:
        sensor: AnySensor = getattr(self, channel)
        return self.ideal if sensor.ideal is None else sensor.ideal

    def setting(self, channel: str, key: str, usual: float) -> Value:
        """One setting of a channel's sensor: as it is given; else flawless if the sensor is ideal; else `usual`."""
        given: Value | None = getattr(getattr(self, channel), key, None)
        if given is not None:
            return given
        if self.is_ideal(channel):
            return FASTEST_HZ if key == "rate_hz" else 0.0
        return usual
