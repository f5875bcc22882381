"""The world: every constant of the generator, each with its unit, standing and source."""

from ..identity import digest_of
from .body import BodyConstants
from .breathing import BreathingConstants
from .constants import Constants
from .events import EventConstants
from .eyes import EyeConstants
from .heart import HeartConstants, PulseConstants
from .instruments import InstrumentConstants
from .journey import JourneyConstants
from .road import RoadConstants
from .sensors import SensorConstants
from .skin import SkinConstants
from .sleepiness import SleepinessConstants
from .steering import SteeringConstants
from .vehicles import VehicleConstants

__all__ = ["DEFAULT_WORLD", "World"]


class World(Constants):
    """The constants shared by all drivers. Give only what differs, as in `World(heart={"mayer_hz": 0.1})`."""

    sleepiness: SleepinessConstants = SleepinessConstants()
    events: EventConstants = EventConstants()
    body: BodyConstants = BodyConstants()
    breathing: BreathingConstants = BreathingConstants()
    heart: HeartConstants = HeartConstants()
    pulse: PulseConstants = PulseConstants()
    skin: SkinConstants = SkinConstants()
    eyes: EyeConstants = EyeConstants()
    sensors: SensorConstants = SensorConstants()
    instruments: InstrumentConstants = InstrumentConstants()
    road: RoadConstants = RoadConstants()
    journey: JourneyConstants = JourneyConstants()
    vehicles: VehicleConstants = VehicleConstants()
    steering: SteeringConstants = SteeringConstants()

    @property
    def digest(self) -> str:
        """A hash of the constants that differ from their defaults, so a new constant leaves it as it is."""
        return digest_of(self)


DEFAULT_WORLD = World()
