"""What makes each channel. A new channel is an entry in `pipeline.signals.CHANNELS` and a producer here."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..pipeline.beats import since_beat_s
from ..pipeline.signals import BODY_HZ, CHANNELS, VEHICLE_HZ, Floats, Signal
from ..scenarios import Sensors, World
from .body import Body
from .eyes import DriverCamera, Eyes
from .grid import GRID_HZ, VEHICLE_SAMPLES_PER_TICK
from .lane_camera import LaneCamera
from .noise import drift, smooth_drift, upsample
from .random_streams import RandomStreams
from .readout import Readout, joined
from .road import Driving


@dataclass(frozen=True, kw_only=True)
class Models:
    """The parts of one drive that producers take their samples from."""

    driving: Driving
    body: Body
    eyes: Eyes
    sensors: Sensors
    world: World
    person: RandomStreams
    streams: RandomStreams

    def readout(self, channel: str) -> Readout:
        return Readout(channel=channel, sensors=self.sensors, person=self.person, streams=self.streams)

    @cached_property
    def camera(self) -> LaneCamera:
        driving = self.driving
        return LaneCamera(
            true_offset_m=lambda: driving.lane_offset_m,
            lane_width_m=driving.journey.lane_width_m,
            markings=driving.journey.markings,
            constants=self.world.instruments,
            offset_readout=self.readout("lane_offset"),
            quality_readout=self.readout("lane_quality"),
        )

    @cached_property
    def driver_camera(self) -> DriverCamera:
        return DriverCamera(
            eyes=self.eyes,
            world=self.world,
            eyelid_readout=self.readout("eyelid"),
            quality_readout=self.readout("eye_quality"),
        )


def _eda_us(models: Models) -> Floats:
    readout, instruments = models.readout("eda"), models.world.instruments
    if models.sensors.placement == "wrist":
        held_us = readout.measure_worn(models.body.eda_us(), instruments.wrist_eda)
        eda_us = joined(held_us, BODY_HZ, readout.setting("rate_hz", instruments.wrist_eda.rate_hz))
    else:
        eda_us = readout.measure_worn(models.body.eda_us(), instruments.eda)
    return np.maximum(eda_us, 0, out=eda_us)


def _ppg(models: Models) -> Floats:
    instruments = models.world.instruments
    usual = instruments.wrist_ppg if models.sensors.placement == "wrist" else instruments.ppg
    return models.readout("ppg").measure_worn(models.body.ppg(), usual, gain=models.body.traits["pulse_height"])


def _since_beat_s(models: Models) -> Floats:
    """Of a chest strap that misses no beat. It saw one before the drive, as no sample may be lost."""
    usual_interval_s = 60 / models.body.traits["heart_rate_bpm"]
    before_s = min(models.body.beats_s.min(initial=usual_interval_s) - usual_interval_s, 0)
    beats_s = np.append(before_s, models.body.beats_s)
    return since_beat_s(beats_s, np.ones(len(beats_s), bool), len(models.driving.steering_deg) / VEHICLE_HZ)


def _measured(models: Models, channel: str, true: Floats) -> Floats:
    return models.readout(channel).measure(true, getattr(models.world.instruments, channel))


def _speed_mps(models: Models) -> Floats:
    """Wheels that stand give no pulses, and so no noise."""
    true_mps, readout, usual = models.driving.speed_mps, models.readout("speed"), models.world.instruments.speed
    speed_mps = readout.measure(true_mps, usual)
    if true_mps.min() <= (least_mps := readout.setting("resolution", usual.resolution) / 2):
        speed_mps[readout.hold(true_mps, usual.rate_hz) <= least_mps] = 0
    return np.maximum(speed_mps, 0, out=speed_mps)


def _yaw_rate_deg_s(models: Models) -> Floats:
    """Without the sway, what the wheel does not explain of the yaw rate would be a measure of the impairment."""
    journey, sway, streams = models.driving.journey, models.world.instruments.sway, models.streams
    ticks = len(journey.speed_mps)
    swell = np.exp(sway.swell_sd * smooth_drift(streams.stream("sway swell"), ticks, sway.swell_s * GRID_HZ))
    sd_deg_s = models.readout("yaw_rate").setting("sway", 1) * sway.deg_per_m * journey.speed_mps * swell
    sway_deg_s = sd_deg_s * drift(streams.stream("sway"), ticks, sway.memory_s * GRID_HZ)
    true_deg_s = models.driving.yaw_rate_deg_s
    true_deg_s += upsample(sway_deg_s, VEHICLE_SAMPLES_PER_TICK)
    return _measured(models, "yaw_rate", true_deg_s)


def _state(models: Models, channel: str, on_grid: Floats) -> Floats:
    if not on_grid.any():  # most drives have no lane centring, and zeros that are never written take no memory
        return np.zeros(len(on_grid) * VEHICLE_SAMPLES_PER_TICK)
    true = np.repeat(on_grid.astype(np.float64), VEHICLE_SAMPLES_PER_TICK)
    return models.readout(channel).hold(true, getattr(models.world.instruments, f"{channel}_hz"), overwrite=True)


# Each gives the samples of the whole drive, at its channel's rate, as its sensor reports them.
PRODUCERS: dict[str, Callable[[Models], Floats]] = {
    "eda": _eda_us,
    "resp": lambda models: models.readout("resp").measure_worn(models.body.resp(), models.world.instruments.resp),
    "ppg": _ppg,
    "steering": lambda models: _measured(models, "steering", models.driving.steering_deg),
    "lane_offset": lambda models: models.camera.offset_m(),
    "speed": _speed_mps,
    "lane_quality": lambda models: models.camera.quality(),
    "yaw_rate": _yaw_rate_deg_s,
    "indicator": lambda models: _state(models, "indicator", models.driving.journey.indicator),
    "assist": lambda models: _state(models, "assist", models.driving.journey.assist),
    "eyelid": lambda models: models.driver_camera.eyelid(),
    "eye_quality": lambda models: models.driver_camera.quality(),
    "since_beat": _since_beat_s,
}


def check_channels(channels: Collection[str]) -> None:
    """Raise an error unless these are one or more channels that the generator can make."""
    if not channels or set(channels) - set(CHANNELS):
        raise ValueError(f"channels: got {channels!r}; allowed: some of {', '.join(CHANNELS)}")
    if missing := [name for name in channels if name not in PRODUCERS]:
        raise ValueError(
            f"channels: the generator cannot make {', '.join(missing)}, for want of a producer in synth/producers.py; "
            f"it makes {', '.join(PRODUCERS)}"
        )


def produce(name: str, models: Models, duration_s: int) -> Signal:
    """One channel of a drive. Its samples are checked to be finite, and to fill the drive."""
    values, rate_hz = PRODUCERS[name](models), CHANNELS[name].rate_hz
    if len(values) != (expected := duration_s * rate_hz):
        raise ValueError(
            f"{name}: its producer gave {len(values)} samples; {duration_s} s at {rate_hz} Hz are {expected}"
        )
    if not np.isfinite(values).all():
        raise ValueError(f"{name}: got samples that are not finite; the model is unstable with this world's constants")
    return Signal(values, rate_hz)
