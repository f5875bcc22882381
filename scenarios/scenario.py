"""The scenario: one kind of drive, which any number of drivers can take."""

import hashlib
from typing import Annotated, Literal, Self, TypeVar

from pydantic import BeforeValidator, Field, WithJsonSchema, model_validator

from .driver import Driver
from .events import Event, KindName, Rate
from .faults import Fault
from .files import Section
from .identity import digest_of, random_key
from .quantities import MAX_DURATION_S, Value, Within, bounds, seconds
from .sensors import Sensors
from .sleepiness import Reports, Sleepiness
from .track import Track, VehicleName, track_name
from .world_files import NamedWorld, WorldChoice, as_world, is_central, load_world

MAX_EVENTS = 10_000

Timed = TypeVar("Timed", Event, Fault)
WorldKey = Annotated[NamedWorld | None, BeforeValidator(as_world), WithJsonSchema({"type": ["string", "object"]})]


class Scenario(Section):
    """One kind of drive, which any number of drivers can take."""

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
    world: WorldKey = Field(None, description="A shipped world, or a path from this file; central unless given")
    luck: str | None = Field(
        None, max_length=200, description="Keys the noise; unless given, a hash of the track and the sleepiness"
    )

    @model_validator(mode="after")
    def _shift_leaves_a_drive(self) -> Self:
        for end_s, shift_s in zip(bounds(self.duration), bounds(self.sleepiness.shift), strict=True):
            if not 1 <= end_s + shift_s <= MAX_DURATION_S:
                raise ValueError(
                    f"sleepiness.shift: {shift_s:g} s and a duration of {end_s:g} s make a drive of "
                    f"{end_s + shift_s:g} s; allowed: 1 s to {MAX_DURATION_S // 3600} h"
                )
        return self

    @model_validator(mode="after")
    def _all_starts_before_the_end(self) -> Self:
        end_s = bounds(self.duration)[0]
        for name in ("events", "faults"):
            for index, each in enumerate(getattr(self, name)):
                if (at_s := bounds(each.at)[1]) >= end_s:
                    raise ValueError(f"{name}[{index}].at: got {at_s:g} s; allowed: before the end at {end_s:g} s")
        return self

    @property
    def drive_bounds_s(self) -> tuple[float, float]:
        """The least and the most that a drive can last, with its shift."""
        (shortest_s, longest_s), (earliest_s, latest_s) = bounds(self.duration), bounds(self.sleepiness.shift)
        return round(shortest_s) + round(earliest_s), round(longest_s) + round(latest_s)

    @property
    def digest(self) -> str:
        """A hash of all that shapes the drive, with its world and luck. Names, comments and layout do not count."""
        luck = None if self.luck is None or self.luck == self._own_luck() else self.luck
        plain = self.model_copy(update={"rates": dict(sorted(self.rates.items())), "world": None, "luck": luck})
        digest = digest_of(plain, without=("name", "description"))
        if self.world is None or is_central(self.world):
            return digest
        return hashlib.sha256(f"{digest} {self.world.digest}".encode()).hexdigest()

    @property
    def noise_key(self) -> str:
        """Another script has other noise, so that two scenarios never count the same minutes twice."""
        return self._own_luck() if self.luck is None else self.luck

    def with_luck(self, noise_key: str) -> Self:
        """This scenario with the noise of another, so that their drives differ only as their values do."""
        return self.model_copy(update={"luck": None if noise_key == self._own_luck() else noise_key})

    def laid_over(self, item: Timed) -> Timed:
        """An event or fault from outside this scenario. Its author meant a time in the drive, so it does not move."""
        if bounds(self.sleepiness.shift) == (0, 0) or "moves" in item.model_fields_set:
            return item
        return item.model_copy(update={"moves": False})

    def in_world(self, world: WorldChoice | None) -> Self:
        """This scenario in another world, or with None in its own."""
        return self if world is None else self.model_copy(update={"world": load_world(world)})

    def _own_luck(self) -> str:
        return hashlib.sha256(f"{track_name(self.track)} {random_key(self.sleepiness)}".encode()).hexdigest()[:16]
