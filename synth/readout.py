"""What any sensor does to a true signal: it reads at its own rate, adds errors, rounds, and holds the reading."""

from dataclasses import dataclass

import numpy as np

from ..pipeline.signals import CHANNELS, Floats, kernel
from ..scenarios import Sensors
from ..scenarios.quantities import Within
from ..scenarios.world.instruments import VehicleInstrument, WornInstrument
from .grid import GRID_HZ
from .noise import smooth_drift, upsample
from .random_streams import RandomStreams


@dataclass(frozen=True, kw_only=True)
class Readout:
    """The sensor of one channel on one drive. Each method takes the world's value, which the scenario may replace."""

    channel: str
    sensors: Sensors
    person: RandomStreams
    streams: RandomStreams

    def setting(self, key: str, usual: float) -> float:
        """A drawn setting is the same on each of a person's drives, as their vehicle is."""
        return self.person.draw(self.sensors.setting(self.channel, key, usual), f"sensors.{self.channel}.{key}")

    def measure(self, true: Floats, usual: VehicleInstrument) -> Floats:
        """The signal with all the flaws of a sensor in the vehicle."""
        if bias_sd := self.setting("bias", usual.bias):
            per_tick = CHANNELS[self.channel].rate_hz // GRID_HZ
            rng = self.streams.stream(f"{self.channel} bias")
            bias = upsample(bias_sd * smooth_drift(rng, len(true) // per_tick, usual.bias_s * GRID_HZ), per_tick)
            true = np.add(true, bias, out=bias)
        return self.read(
            true,
            rate_hz=self.setting("rate_hz", usual.rate_hz),
            noise_sd=self.setting("noise", usual.noise),
            resolution=self.setting("resolution", usual.resolution),
            overwrite=bool(bias_sd),
        )

    def measure_worn(self, true: Floats, usual: WornInstrument, gain: float = 1) -> Floats:
        """In place: the signal through a worn sensor, whose usual noise depends on its fit. `gain` scales sizes."""
        fit = Within(0, np.inf).read({"lognormal": [1, usual.noise_sigma]})
        return self.read(
            true,
            rate_hz=self.setting("rate_hz", usual.rate_hz),
            noise_sd=gain * self.setting("noise", usual.noise * self.person.draw(fit, f"{self.channel} noise")),
            resolution=gain * self.setting("resolution", usual.resolution),
            overwrite=True,
        )

    def hold(self, true: Floats, usual_rate_hz: float, *, overwrite: bool = False) -> Floats:
        """The signal as it was at each of the sensor's readings, without any error."""
        return self.read(true, rate_hz=self.setting("rate_hz", usual_rate_hz), overwrite=overwrite)

    def read(
        self, true: Floats, *, rate_hz: float, noise_sd: float = 0, resolution: float = 0, overwrite: bool = False
    ) -> Floats:
        """The signal through a sensor with just these flaws. With `overwrite`, it takes the place of `true`."""
        rng = self.streams.stream(f"{self.channel} noise")
        values, channel_hz = true if overwrite else true.copy(), float(CHANNELS[self.channel].rate_hz)
        return _read(values, channel_hz, float(rate_hz), float(noise_sd), float(resolution), rng)


def joined(held: Floats, channel_hz: float, sensor_hz: float) -> Floats:
    """A sensor's held readings, with straight lines between them instead."""
    samples = np.arange(len(held))
    fresh = np.flatnonzero(np.diff(samples * sensor_hz // channel_hz, prepend=-1))
    return np.asarray(np.interp(samples, fresh, held[fresh]))


@kernel
def _read(
    values: Floats, channel_hz: float, sensor_hz: float, noise_sd: float, resolution: float, rng: np.random.Generator
) -> Floats:
    """In place. A reading is taken at the first sample at which it is due."""
    reading, taken = 0.0, 0
    for n in range(len(values)):
        if n * sensor_hz >= taken * channel_hz:
            taken += 1
            reading = values[n]
            if noise_sd > 0:
                reading += noise_sd * rng.standard_normal()
            if resolution > 1e-9:
                reading = np.rint(reading / resolution) * resolution + 0.0  # the sum turns -0 into 0
        values[n] = reading
    return values
