"""What the sensors add: noise, the jolts of hands on the wheel, and things coming loose."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...pipeline.signals import BODY_HZ, VEHICLE_HZ, Floats, kernel
from ...scenarios import Draw, Sensors
from ..drive import TrueEvent
from ..events import during
from ..noise import GRID_HZ, drift, lag, ring, span, stretch, swell
from ..random_streams import RandomStreams

_PER_TICK = BODY_HZ // GRID_HZ


class Site(NamedTuple):
    """Where PPG and EDA are worn. Artefacts are against the height of a pulse, or the level of the skin."""

    fidgets_per_min: float
    ppg_by_movement: float
    ppg_tremor: float
    eda_level: float
    eda_by_movement: float
    eda_noise_us: float


SITES = {"finger": Site(0.2, 0.3, 0.015, 1.0, 0.002, 0.0008), "wrist": Site(3.4, 1.35, 0.12, 0.055, 0.009, 0.0008)}
STEERING_DEG_S = 40.0  # turning the wheel this fast is one unit of movement, as a usual fidget is
FIDGET_S, FIDGET_SIGMA = 3.0, 0.85
EVENT_MOVEMENT = {"movement": 2.0, "rest-break": 0.8, "startle": 1.0, "yawn": 0.4, "distraction": 0.3}
JOLT_HZ, JOLT_WIDTH_HZ, JOLT_SWAY, JOLT_UNEVENNESS = 0.95, 2.5, 0.35, 0.4
PPG_NOISE, BELT_NOISE = 0.004, 0.004
BELT_DRIFT, BELT_TREMOR, BELT_BY_MOVEMENT, BELT_BY_SPEECH = 0.3, 0.045, 0.3, 0.05
WRIST_BAND_HZ, WRIST_EDA_STEP_US = (0.16, 7.5), 0.00128
_FINE = 4  # jolts are made at this many times the rate of the slow grid


class Worn:
    def __init__(
        self,
        sensors: Sensors,
        events: Sequence[TrueEvent],
        steering_deg: Floats,
        restlessness: float,
        person: RandomStreams,
        streams: RandomStreams,
    ) -> None:
        self._events, self._steering_deg, self._restlessness = events, steering_deg, restlessness
        self._person, self._streams = person, streams
        self._wrist, self._site = sensors.placement == "wrist", SITES[sensors.placement]
        self._scale = streams.draw(sensors.movement, "movement")
        self._size = len(steering_deg) * GRID_HZ // VEHICLE_HZ

    def photodiode(self, pulse: Floats, gain: float) -> Floats:
        site, streams, fine_hz = self._site, self._streams, _FINE * GRID_HZ
        strength = self._fit("ppg movement", 0.6) * site.ppg_by_movement * self._movement
        strength += self._fit("ppg tremor", 0.6) * site.ppg_tremor * self._scale
        strength *= np.exp(JOLT_UNEVENNESS * drift(streams.stream("ppg unevenness"), self._size, 0.7 * GRID_HZ))
        white = streams.stream("ppg jolts").standard_normal(self._size * _FINE)
        sway = (
            JOLT_SWAY
            * self._fit("ppg sway", 0.5)
            * lag(drift(streams.stream("ppg sway"), self._size, 1.5 * GRID_HZ) * strength, 1.0)
        )
        jolts = ring(white, JOLT_HZ / fine_hz, JOLT_WIDTH_HZ * self._fit("jolt width", 0.3) / fine_hz) * stretch(
            strength, _FINE
        ) + stretch(sway, _FINE)
        noise = gain * PPG_NOISE * self._fit("ppg noise", 0.4)
        _pick_up(pulse, np.full(len(jolts), gain), gain * jolts, noise, streams.stream("ppg noise"))
        return self._clipped("ppg", _wristband(pulse) if self._wrist else pulse)

    def belt(self, lungs: Floats) -> Floats:
        shake = BELT_BY_MOVEMENT * self._movement + BELT_BY_SPEECH * during(self._events, "talking", self._size)
        shake += BELT_TREMOR * self._fit("belt tremor", 0.7) * self._scale
        slip = np.minimum(lag(during(self._events, "belt-slip", self._size), 0.5 * GRID_HZ), 1.2)
        offset = BELT_DRIFT * swell(self._streams.stream("belt drift"), self._size, 90 * GRID_HZ) - 1.5 * slip
        offset += shake * drift(self._streams.stream("belt jolts"), self._size, 1.0 * GRID_HZ)
        noise = BELT_NOISE * self._fit("belt noise", 0.7)
        return self._clipped(
            "resp", _pick_up(lungs.copy(), 1 - 0.8 * slip, offset, noise, self._streams.stream("belt noise"))
        )

    def electrodes(self, skin_us: Floats) -> Floats:
        site = self._site
        # Movement presses and lifts the electrodes. Part of that passes at once, and part leaves them seated anew.
        jolts = self._fit("eda movement", 0.8) * site.eda_by_movement * self._movement
        jolts *= self._streams.stream("eda jolts").standard_t(3, self._size)
        contact = np.exp(np.clip(1.5 * lag(jolts, 1.5) + 0.25 * 160 * lag(jolts, 160.0), -2, 1))
        for event, rng in self._each("loose-electrode"):
            part = contact[span(event.start_s, event.end_s)]
            part *= 1 - min(event.size, 1) * np.clip(0.8 + 0.8 * drift(rng, len(part), 2.0 * GRID_HZ), 0, 1)
        noise_us, rng = site.eda_noise_us * self._fit("eda noise", 0.4), self._streams.stream("eda noise")
        if self._wrist:  # a wristband takes four coarse samples a second
            contact *= site.eda_level * self._fit("wrist level", 0.9)
            slow = _pick_up(skin_us[::_PER_TICK].copy(), contact, np.zeros(self._size), noise_us, rng)
            eda = stretch(np.round(slow / WRIST_EDA_STEP_US) * WRIST_EDA_STEP_US, _PER_TICK)
        else:
            eda = _pick_up(skin_us, contact, np.zeros(self._size), noise_us, rng)
        return self._clipped("eda", np.maximum(eda, 0, out=eda))

    @cached_property
    def _movement(self) -> Floats:
        """How hard the hands move, on the slow grid: steering, fidgets that have nothing to do with it, and events."""
        angle_deg = self._steering_deg[:: VEHICLE_HZ // GRID_HZ]
        movement = np.abs(np.diff(angle_deg, append=angle_deg[-1])) * GRID_HZ / STEERING_DEG_S
        rng, at_s = self._streams.stream("fidgets"), 0.0
        per_s = self._site.fidgets_per_min * self._restlessness / 60
        while per_s and (at_s := at_s + rng.exponential(1 / per_s)) * GRID_HZ < self._size:
            lasts_s, size = rng.lognormal(0, FIDGET_SIGMA, 2) * (FIDGET_S, 1)
            movement[span(at_s, at_s + lasts_s)] += size
        movement *= self._scale
        for kind, size in EVENT_MOVEMENT.items():
            if any(event.kind == kind for event in self._events):
                movement += size * during(self._events, kind, self._size) * (1 if kind == "movement" else self._scale)
        return lag(movement, 1.5)

    def _fit(self, name: str, sigma: float) -> float:
        """A factor around 1 for how this sensor sits on this person."""
        return self._person.draw(Draw("lognormal", (1, sigma), np.exp(-2.5 * sigma), np.exp(2.5 * sigma)), name)

    def _each(self, kind: str) -> Iterator[tuple[TrueEvent, np.random.Generator]]:
        return (
            (event, self._streams.stream(f"{kind} {event.start_s:.2f}")) for event in self._events if event.kind == kind
        )

    def _clipped(self, channel: str, values: Floats) -> Floats:
        """An amplifier that saturates: the top of the signal is cut off, a third of its samples at the usual size."""
        for event, _ in self._each("clipping"):
            part = values[span(event.start_s, event.end_s, BODY_HZ)]
            if (event.channel or "ppg") == channel and len(part):
                np.minimum(part, np.quantile(part, 1 - event.size / 3), out=part)
        return values


@kernel
def _pick_up(values: Floats, gain: Floats, offset: Floats, noise_sd: float, rng: np.random.Generator) -> Floats:
    """In place: times a slower gain, plus a slower offset and white noise."""
    factor = len(values) // len(gain)
    for tick in range(len(gain)):
        following = min(tick + 1, len(gain) - 1)
        gain_step, offset_step = (gain[following] - gain[tick]) / factor, (offset[following] - offset[tick]) / factor
        for k in range(factor):
            n = tick * factor + k
            values[n] = values[n] * (gain[tick] + k * gain_step) + offset[tick] + k * offset_step
            values[n] += noise_sd * rng.standard_normal()
    return values


def _wristband(pulse: Floats) -> Floats:
    """A wristband gives the pulse band-passed. No phase is shifted here, so the true beats stay on the peaks."""
    from scipy.signal import butter, sosfiltfilt

    low, high = WRIST_BAND_HZ
    band = np.vstack([butter(1, low, "high", fs=BODY_HZ, output="sos"), butter(4, high, fs=BODY_HZ, output="sos")])
    return np.ascontiguousarray(sosfiltfilt(band, pulse))
