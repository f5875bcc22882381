"""A generated drive, as a plan names it."""

from collections.abc import Collection
from dataclasses import dataclass

from ...pipeline.signals import USUAL_CHANNELS
from ...scenarios import Scenario, World
from ...scenarios.faults import Fault
from ...scenarios.world_files import CENTRAL, load_world
from ...synth import Drive, Split, simulate


@dataclass(frozen=True)
class Generated:
    """A drive that has yet to be simulated."""

    scenario: Scenario
    driver: int
    seed: int
    split: Split
    take: int = 0
    world: World | None = None  # takes the place of the scenario's own
    rated = True

    @property
    def name(self) -> str:
        return self.scenario.name

    @property
    def world_name(self) -> str:
        return load_world(self.world or self.scenario.world or CENTRAL).name

    @property
    def digest(self) -> str:
        return self.scenario.in_world(self.world).digest

    @property
    def faults(self) -> tuple[Fault, ...]:
        return self.scenario.faults

    def load(self, channels: Collection[str] = USUAL_CHANNELS) -> Drive:
        return simulate(self.scenario, self.driver, self.seed, self.split, channels, self.take, world=self.world)
