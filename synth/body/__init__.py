"""Breathing, pulse and skin conductance, as the driver makes them and as the sensors pick them up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ...pipeline.signals import BODY_HZ, Floats
from ...scenarios import Sensors, World
from ..drive import TrueEvent
from ..grid import GRID_HZ
from ..random_streams import RandomStreams
from .breathing import Breathing, breathe
from .heart import Heartbeats, beat
from .pulse import pulse_wave
from .sensors import WornSensors
from .skin import skin_conductance_us
from .state import BodyState, felt_events


@dataclass(frozen=True, kw_only=True, eq=False)
class Body:
    """The body on one drive. Each part is worked out when a channel first needs it."""

    sensors: Sensors
    kss: Floats  # on the slow grid
    events: Sequence[TrueEvent]
    steering_deg: Floats
    traits: Mapping[str, float]
    world: World
    person: RandomStreams
    streams: RandomStreams

    def eda_us(self) -> Floats:
        return self._worn.electrodes(skin_conductance_us(self._state, self.world.skin))

    def resp(self) -> Floats:
        return self._worn.belt(self._breathing.volume(BODY_HZ))

    def ppg(self) -> Floats:
        at_wrist = self.sensors.placement == "wrist"
        pulse = pulse_wave(self._state, self._heartbeats, self.world.pulse, self.person, at_wrist)
        return self._worn.photodiode(pulse, self.traits["pulse_height"])

    @property
    def beats_s(self) -> Floats:
        """The true times of the pulse peaks."""
        times_s = self._heartbeats.times_s
        return times_s[(times_s >= 0) & (times_s < self._state.duration_s)]

    @property
    def breaths_s(self) -> Floats:
        """The true times at which inhalations end."""
        return self._breathing.peaks_s

    @cached_property
    def _felt_events(self) -> list[TrueEvent]:
        return felt_events(self.events, self.traits["body_signs"], self.world.body, self.streams)

    @cached_property
    def _state(self) -> BodyState:
        return BodyState(self.kss, self._felt_events, self.traits, self.world, self.streams)

    @cached_property
    def _breathing(self) -> Breathing:
        return breathe(self._state, self.world.breathing, self.person)

    @cached_property
    def _heartbeats(self) -> Heartbeats:
        return beat(self._state, self._breathing.volume(GRID_HZ), self.world.heart)

    @cached_property
    def _worn(self) -> WornSensors:
        return WornSensors(
            sensors=self.sensors,
            events=self._felt_events,
            steering_deg=self.steering_deg,
            restlessness=self.traits["restlessness"],
            constants=self.world.sensors,
            person=self.person,
            streams=self.streams.within("sensors"),
        )
