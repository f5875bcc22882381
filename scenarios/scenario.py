"""The scenario: one kind of drive, which any number of drivers can take."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from .driver import Driver
from .events import Event, KindName, Rate
from .faults import Fault
from .files import Section
from .identity import digest_of
from .quantities import MAX_DURATION_S, Value, Within, bounds, seconds
from .sensors import Sensors
from .sleepiness import Reports, Sleepiness
from .track import Track, VehicleName

MAX_EVENTS = 10_000


class Scenario(Section):
    format: Literal[1] = 1
    name: str = Field(min_length=1, max_length=200)
    description: str = ""
    track: Track = "ring-highway"
    vehicle: VehicleName | None = Field(None, description="A bus on the bus track, and otherwise a car, unless given")
    duration: Annotated[Value, Within(1, MAX_DURATION_S, seconds)]
    sleepiness: Sleepiness
    reports: Reports = Reports()
    driver: Driver = Driver()
    sensors: Sensors = Sensors()
    events: tuple[Event, ...] = Field((), max_length=MAX_EVENTS)
    faults: tuple[Fault, ...] = Field((), max_length=MAX_EVENTS)
    rates: dict[KindName, Rate] = Field({}, description="Events an hour by chance: one number, or [alert, at KSS 9]")

    @model_validator(mode="after")
    def _all_starts_before_the_end(self) -> Self:
        end_s = bounds(self.duration)[0]
        for name in ("events", "faults"):
            for index, each in enumerate(getattr(self, name)):
                if (at_s := bounds(each.at)[1]) >= end_s:
                    raise ValueError(f"{name}[{index}].at: got {at_s:g} s; allowed: before the end at {end_s:g} s")
        return self

    @property
    def digest(self) -> str:
        """A hash of all that shapes the drive. The name, comments and layout of the file do not."""
        ordered = self.model_copy(update={"rates": dict(sorted(self.rates.items()))})
        return digest_of(ordered, without=("name", "description"))
