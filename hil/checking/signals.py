"""The signals of the check: plain waves of a usual size, which need no simulation."""

from collections.abc import Iterable

import numpy as np

from ...pipeline.signals import CHANNELS, Channel, Floats, Signal

# By channel: the mean, the amplitude, and the frequency in Hz.
_WAVES = {
    "eda": (6.0, 0.3, 0.03),
    "resp": (0.0, 1.0, 0.25),
    "ppg": (0.0, 1.0, 1.2),
    "steering": (0.0, 3.0, 0.3),
    "lane_offset": (0.0, 0.2, 0.05),
    "speed": (28.0, 0.5, 0.02),
    "yaw_rate": (0.0, 0.5, 0.3),
}
_NEARLY_ONE = (0.9, 0.03, 0.1)  # for any other, such as a quality


def plain_signals(channels: Iterable[str], duration_s: float) -> dict[str, Signal]:
    return {name: Signal(_samples(CHANNELS[name], duration_s), CHANNELS[name].rate_hz) for name in channels}


def _samples(channel: Channel, duration_s: float) -> Floats:
    """The pace and the size wander a little, as a unit may divide by their spread."""
    time_s = np.arange(round(duration_s * channel.rate_hz)) / channel.rate_hz
    if channel.levels:
        return np.zeros(len(time_s))
    mean, amplitude, frequency_hz = _WAVES.get(channel.name, _NEARLY_ONE)
    phase = 2 * np.pi * frequency_hz * time_s + 0.4 * np.sin(0.6 * time_s) + 0.2 * np.sin(1.7 * time_s)
    return np.asarray(mean + amplitude * (1 + 0.1 * np.sin(0.37 * time_s)) * np.sin(phase))
