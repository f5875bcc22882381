"""What wearing a sensor adds: its fit, the jolts of hands on the wheel, and things coming loose."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...pipeline.signals import BODY_HZ, VEHICLE_HZ, Floats, kernel
from ...scenarios import Draw, Sensors
from ...scenarios.world.sensors import PpgSensorConstants, SensorConstants
from ..drive import TrueEvent
from ..events import event_level
from ..grid import GRID_HZ, VEHICLE_SAMPLES_PER_TICK, samples_between
from ..noise import drift, low_pass, resonate, smooth_drift, upsample
from ..random_streams import RandomStreams

_JOLTS_PER_TICK = 4  # jolts are made at this many times the rate of the slow grid


class WornSensors:
    """The sensors on one person during one drive. Each turns the body's own signal into what it picks up."""

    def __init__(
        self,
        *,
        sensors: Sensors,
        events: Sequence[TrueEvent],
        steering_deg: Floats,
        restlessness: float,
        constants: SensorConstants,
        person: RandomStreams,
        streams: RandomStreams,
    ) -> None:
        self._events = events
        self._steering_deg = steering_deg
        self._restlessness = restlessness
        self._constants = constants
        self._person = person
        self._streams = streams
        self._at_wrist = sensors.placement == "wrist"
        self._site = constants.wrist if self._at_wrist else constants.finger
        self._artefact_scale = streams.draw(sensors.movement, "movement") * constants.movement.scale
        self._size = len(steering_deg) * GRID_HZ // VEHICLE_HZ

    def photodiode(self, pulse: Floats, gain: float) -> Floats:
        ppg, fit = self._constants.ppg, self._constants.fit
        strength = self._fit("ppg movement", fit.ppg_movement) * self._site.ppg_by_movement * self._movement
        strength += self._fit("ppg tremor", fit.ppg_tremor) * self._site.ppg_tremor * self._artefact_scale
        strength *= np.exp(ppg.unevenness * self._drift("ppg unevenness", ppg.unevenness_s))
        swaying = low_pass(self._drift("ppg sway", ppg.sway_s) * strength, ppg.sway_smoothing_s * GRID_HZ)
        sway = ppg.sway * self._fit("ppg sway", fit.ppg_sway) * swaying

        rate_hz = _JOLTS_PER_TICK * GRID_HZ
        white = self._streams.stream("ppg jolts").standard_normal(self._size * _JOLTS_PER_TICK)
        width_hz = ppg.jolt_width_hz * self._fit("jolt width", fit.jolt_width)
        jolts = resonate(white, ppg.jolt_hz / rate_hz, width_hz / rate_hz) * upsample(strength, _JOLTS_PER_TICK)
        jolts += upsample(sway, _JOLTS_PER_TICK)

        gain *= self._fit("ppg gain", fit.gain)
        recorded = _scale_and_shift(pulse, np.full(len(jolts), gain), gain * jolts)
        return self._clipped("ppg", _wristband_filter(recorded, ppg) if self._at_wrist else recorded)

    def belt(self, lung_volume: Floats) -> Floats:
        belt, fit = self._constants.belt, self._constants.fit
        shake = belt.by_movement * self._movement + belt.by_speech * event_level(self._events, "talking", self._size)
        shake += belt.tremor * self._fit("belt tremor", fit.belt_tremor) * self._artefact_scale
        slip = low_pass(event_level(self._events, "belt-slip", self._size), belt.slip_s * GRID_HZ)
        slip = np.minimum(slip, belt.largest_slip)
        offset = smooth_drift(self._streams.stream("belt drift"), self._size, belt.drift_s * GRID_HZ)
        offset *= belt.drift * self._fit("belt drift", fit.belt_drift)
        offset -= belt.slip_drop * slip
        offset += shake * self._drift("belt jolts", belt.jolt_s)
        gain = self._fit("belt gain", fit.gain)
        recorded = _scale_and_shift(lung_volume, gain * (1 - belt.slip_loss * slip), gain * offset)
        return self._clipped("resp", recorded)

    def electrodes(self, skin_us: Floats) -> Floats:
        gain = self._contact() * self._site.eda_level
        if self._at_wrist:
            gain *= self._fit("wrist level", self._constants.fit.wrist_level)
        return self._clipped("eda", _scale_and_shift(skin_us, gain, np.zeros(self._size)))

    def _contact(self) -> Floats:
        """How well the electrodes touch the skin at each tick; 1 when undisturbed."""
        constants = self._constants.electrodes
        jolts = (
            self._fit("eda movement", self._constants.fit.eda_movement) * self._site.eda_by_movement * self._movement
        )
        jolts *= self._streams.stream("eda jolts").standard_t(constants.jolt_degrees_of_freedom, self._size)
        passing = constants.passing * low_pass(jolts, constants.passing_s * GRID_HZ)
        seating_ticks = constants.seating_s * GRID_HZ
        seating = constants.seating * seating_ticks * low_pass(jolts, seating_ticks)
        contact: Floats = np.exp(np.clip(passing + seating, *constants.log_contact_range))
        for event in self._events:
            if event.kind == "loose-electrode":
                part = contact[samples_between(event.start_s, event.end_s)]
                rng = self._streams.stream(f"loose-electrode {event.start_s:.2f}")
                flicker = constants.loose_flicker * drift(rng, len(part), constants.loose_flicker_s * GRID_HZ)
                part *= 1 - min(event.size, 1) * np.clip(constants.loose_loss + flicker, 0, 1)
        return contact

    @cached_property
    def _movement(self) -> Floats:
        """How hard the hands move at each tick: steering, fidgets that have nothing to do with it, and events."""
        constants = self._constants.movement
        angle_deg = self._steering_deg[::VEHICLE_SAMPLES_PER_TICK]
        turning = np.abs(np.diff(angle_deg, append=angle_deg[-1])) * GRID_HZ / constants.steering_deg_s
        turning *= np.exp(constants.grip_sd * self._drift("grip", constants.grip_s))
        movement = constants.most_by_steering * np.tanh(turning / constants.most_by_steering)
        rng = self._streams.stream("fidgets")
        fidgets_per_s = self._site.fidgets_per_min * self._restlessness / 60
        at_s = 0.0
        while fidgets_per_s and (at_s := at_s + rng.exponential(1 / fidgets_per_s)) * GRID_HZ < self._size:
            length, size = rng.lognormal(0, constants.fidget_sigma, 2)
            movement[samples_between(at_s, at_s + length * constants.fidget_s)] += size
        movement *= self._artefact_scale
        for kind, size in constants.events.by_kind().items():
            if any(event.kind == kind for event in self._events):
                scale = 1 if kind == "movement" else self._artefact_scale
                movement += size * event_level(self._events, kind, self._size) * scale
        return low_pass(movement, constants.smoothing_s * GRID_HZ)

    def _drift(self, name: str, memory_s: float) -> Floats:
        return drift(self._streams.stream(name), self._size, memory_s * GRID_HZ)

    def _fit(self, name: str, sigma: float) -> float:
        """A factor around 1 for how this sensor sits on this person."""
        reach = self._constants.fit.reach * sigma
        factor = Draw(kind="lognormal", parameters=(1, sigma), low=np.exp(-reach), high=np.exp(reach))
        return self._person.draw(factor, name)

    def _clipped(self, channel: str, values: Floats) -> Floats:
        """In place: cut off the top of the signal during each `clipping` event, as a saturated amplifier does."""
        for event in self._events:
            if event.kind == "clipping" and (event.channel or "ppg") == channel:
                part = values[samples_between(event.start_s, event.end_s, BODY_HZ)]
                if len(part):
                    np.minimum(part, np.quantile(part, 1 - event.size / self._constants.clipped_one_in), out=part)
        return values


@kernel
def _scale_and_shift(values: Floats, gain: Floats, offset: Floats) -> Floats:
    """In place: times a gain, plus an offset. Both may have a lower rate than `values`."""
    factor = len(values) // len(gain)
    for tick in range(len(gain)):
        following = min(tick + 1, len(gain) - 1)
        gain_step = (gain[following] - gain[tick]) / factor
        offset_step = (offset[following] - offset[tick]) / factor
        for k in range(factor):
            n = tick * factor + k
            values[n] = values[n] * (gain[tick] + k * gain_step) + offset[tick] + k * offset_step
    return values


def _wristband_filter(pulse: Floats, constants: PpgSensorConstants) -> Floats:
    """The pulse band-passed, as a wristband gives it. No phase is shifted, so the true beats stay on the peaks."""
    from scipy.signal import butter, sosfiltfilt

    low_hz, high_hz = constants.wrist_band_hz
    lower_edge = butter(constants.wrist_high_pass_order, low_hz, "high", fs=BODY_HZ, output="sos")
    upper_edge = butter(constants.wrist_low_pass_order, high_hz, "low", fs=BODY_HZ, output="sos")
    return np.ascontiguousarray(sosfiltfilt(np.vstack([lower_edge, upper_edge]), pulse))
