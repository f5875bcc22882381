"""What happens on a drive: scenarios, suites, and the reading of the files that users write."""

from .driver import Driver
from .events import KINDS, Event
from .files import InputError
from .loading import load_scenario, scenario_schema, shipped_scenarios
from .quantities import MAX_DURATION_S, Draw, seconds
from .scenario import Scenario
from .sensors import Sensors
from .sleepiness import Day, Reports, Sleepiness, ThreeProcess
from .suite import Scoring, Suite, load_suite, shipped_suites
from .tables import read_kss
from .world import DEFAULT_WORLD, World
from .world_files import NamedWorld, load_world, load_worlds, shipped_worlds

__all__ = [
    "DEFAULT_WORLD",
    "KINDS",
    "MAX_DURATION_S",
    "Day",
    "Draw",
    "Driver",
    "Event",
    "InputError",
    "NamedWorld",
    "Reports",
    "Scenario",
    "Scoring",
    "Sensors",
    "Sleepiness",
    "Suite",
    "ThreeProcess",
    "World",
    "load_scenario",
    "load_suite",
    "load_world",
    "load_worlds",
    "read_kss",
    "scenario_schema",
    "seconds",
    "shipped_scenarios",
    "shipped_suites",
    "shipped_worlds",
]
