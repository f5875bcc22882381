"""What makes each channel. A new channel is an entry in `pipeline.signals.CHANNELS` and a producer here."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np

from ..pipeline.signals import CHANNELS, Floats, Signal
from ..scenarios import Sensors, World
from .body import Body
from .random_streams import RandomStreams
from .road import Driving


@dataclass(frozen=True, kw_only=True)
class Models:
    """The parts of one drive that producers take their samples from."""

    driving: Driving
    body: Body
    sensors: Sensors
    world: World
    person: RandomStreams
    streams: RandomStreams


# Each gives the samples of the whole drive, at its channel's rate.
PRODUCERS: dict[str, Callable[[Models], Floats]] = {
    "eda": lambda models: models.body.eda_us(),
    "resp": lambda models: models.body.resp(),
    "ppg": lambda models: models.body.ppg(),
    "steering": lambda models: models.driving.steering_deg,
    "lane_offset": lambda models: models.driving.lane_offset_m,
    "speed": lambda models: models.driving.speed_mps,
    "lane_quality": lambda models: np.repeat(models.driving.journey.markings, 15),
    "yaw_rate": lambda models: models.driving.yaw_rate_deg_s,
    "indicator": lambda models: np.repeat(models.driving.journey.indicator, 15),
    "assist": lambda models: np.repeat(models.driving.journey.assist, 15),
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
