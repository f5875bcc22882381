"""What the sensors add: noise, the jolts of hands on the wheel, and things coming loose."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...pipeline.signals import BODY_HZ, VEHICLE_HZ, Floats, kernel
from ...scenarios import Draw, Sensors
from ..dice import Dice
from ..drive import Happening
from ..events import during
from ..noise import GRID_HZ, drift, lag, ring, span, stretch, swell

_PER_TICK = BODY_HZ // GRID_HZ


class Site(NamedTuple):
    """Where PPG and EDA are worn. Artefacts are against the height of a pulse, or the level of the skin."""

    fidgets_per_min: float
    ppg_by_movement: float
    ppg_tremor: float
    eda_level: float
    eda_by_movement: float
    eda_noise_us: float


SITES = {"finger": Site(0.15, 0.25, 0.008, 1.0, 0.004, 0.0012), "wrist": Site(1.6, 1.5, 0.07, 0.06, 0.02, 0.0012)}
STEERING_DEG_S = 40.0  # turning the wheel this fast is one unit of movement, as a usual fidget is
FIDGET_S, FIDGET_SIGMA = 3.0, 0.8
EVENT_MOVEMENT = {"movement": 2.0, "rest-break": 0.8, "startle": 1.0, "yawn": 0.4, "distraction": 0.3}
PPG_NOISE, BELT_NOISE, BELT_DRIFT, BELT_BY_MOVEMENT, BELT_BY_SPEECH = 0.004, 0.004, 0.25, 0.15, 0.05
WRIST_BAND_HZ, WRIST_EDA_STEP_US = (0.45, 5.0), 0.00128


class Worn:
    def __init__(
        self,
        sensors: Sensors,
        events: Sequence[Happening],
        steering_deg: Floats,
        restlessness: float,
        person: Dice,
        dice: Dice,
    ) -> None:
        self._events, self._steering_deg, self._restlessness = events, steering_deg, restlessness
        self._person, self._dice = person, dice
        self._wrist, self._site = sensors.placement == "wrist", SITES[sensors.placement]
        self._scale = dice.draw(sensors.movement, "movement")
        self._size = len(steering_deg) * GRID_HZ // VEHICLE_HZ

    def photodiode(self, pulse: Floats) -> Floats:
        site = self._site
        strength = self._fit("ppg movement", 0.6) * site.ppg_by_movement * self._movement
        strength += self._fit("ppg tremor", 0.6) * site.ppg_tremor * self._scale
        white = self._dice.stream("ppg jolts").standard_normal(self._size * 4)
        jolts = ring(white, 0.9 / (4 * GRID_HZ), 1.6 / (4 * GRID_HZ)) * stretch(strength, 4)
        pulse += lag(stretch(jolts, _PER_TICK // 4), 1.5)
        _add_noise(pulse, PPG_NOISE * self._fit("ppg noise", 0.4), self._dice.stream("ppg noise"))
        return self._clipped("ppg", _wristband(pulse) if self._wrist else pulse)

    def belt(self, lungs: Floats) -> Floats:
        shake = BELT_BY_MOVEMENT * self._movement + BELT_BY_SPEECH * during(self._events, "talking", self._size)
        slow = BELT_DRIFT * swell(self._dice.stream("belt drift"), self._size, 120 * GRID_HZ)
        slow += lag(shake * drift(self._dice.stream("belt jolts"), self._size, 1.0 * GRID_HZ), 0.7)
        slip = np.minimum(lag(during(self._events, "belt-slip", self._size), 0.5 * GRID_HZ), 1.2)
        belt = lungs * stretch(1 - 0.8 * slip, _PER_TICK) + stretch(slow - 1.5 * slip, _PER_TICK)
        _add_noise(belt, BELT_NOISE * self._fit("belt noise", 0.5), self._dice.stream("belt noise"))
        return self._clipped("resp", belt)

    def electrodes(self, skin_us: Floats) -> Floats:
        site = self._site
        # Movement presses and lifts the electrodes. Part of that passes at once, and part leaves them seated anew.
        jolts = self._fit("eda movement", 0.8) * site.eda_by_movement * self._movement
        jolts *= self._dice.stream("eda jolts").standard_t(3, self._size)
        contact = np.exp(np.clip(1.5 * lag(jolts, 1.5) + 0.25 * 160 * lag(jolts, 160.0), -2, 1))
        for event, rng in self._each("loose-electrode"):
            part = contact[span(event.start_s, event.end_s)]
            part *= 1 - min(event.size, 1) * np.clip(0.8 + 0.8 * drift(rng, len(part), 2.0 * GRID_HZ), 0, 1)
        noise_us, rng = site.eda_noise_us * self._fit("eda noise", 0.4), self._dice.stream("eda noise")
        if self._wrist:  # a wristband takes four coarse samples a second
            slow = skin_us[::_PER_TICK] * contact * site.eda_level * self._fit("wrist level", 0.8)
            _add_noise(slow, noise_us, rng)
            eda = stretch(np.round(slow / WRIST_EDA_STEP_US) * WRIST_EDA_STEP_US, _PER_TICK)
        else:
            eda = skin_us * stretch(contact, _PER_TICK)
            _add_noise(eda, noise_us, rng)
        return self._clipped("eda", np.maximum(eda, 0, out=eda))

    @cached_property
    def _movement(self) -> Floats:
        """How hard the hands move, on the slow grid: steering, fidgets that have nothing to do with it, and events."""
        angle_deg = self._steering_deg[:: VEHICLE_HZ // GRID_HZ]
        movement = np.abs(np.diff(angle_deg, append=angle_deg[-1])) * GRID_HZ / STEERING_DEG_S
        rng, at_s = self._dice.stream("fidgets"), 0.0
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

    def _each(self, kind: str) -> Iterator[tuple[Happening, np.random.Generator]]:
        return (
            (event, self._dice.stream(f"{kind} {event.start_s:.2f}")) for event in self._events if event.kind == kind
        )

    def _clipped(self, channel: str, values: Floats) -> Floats:
        """An amplifier that saturates: the top of the signal is cut off, a third of its samples at the usual size."""
        for event, _ in self._each("clipping"):
            part = values[span(event.start_s, event.end_s, BODY_HZ)]
            if (event.channel or "ppg") == channel and len(part):
                np.minimum(part, np.quantile(part, 1 - event.size / 3), out=part)
        return values


@kernel
def _add_noise(values: Floats, sd: float, rng: np.random.Generator) -> None:
    for n in range(len(values)):
        values[n] += sd * rng.standard_normal()


def _wristband(pulse: Floats) -> Floats:
    """A wristband gives the pulse band-passed. No phase is shifted here, so the true beats stay on the peaks."""
    from scipy.signal import butter, sosfiltfilt

    low, high = WRIST_BAND_HZ
    band = np.vstack([butter(1, low, "high", fs=BODY_HZ, output="sos"), butter(3, high, fs=BODY_HZ, output="sos")])
    return np.ascontiguousarray(sosfiltfilt(band, pulse))
