"""The suite: scenarios, who drives them and how they are scored."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from .files import InputError, Section, assignments, check, locate, read_toml
from .limits import Limit, limits_from_table
from .loading import load_scenario, shipped_scenarios
from .metrics import STATE_NAMES
from .quantities import MAX_DURATION_S, FixedTime, Within, seconds
from .scenario import Scenario, WorldKey
from .world_files import load_world

MAX_DRIVERS = 100_000

Level = Annotated[int, Field(ge=1, le=9, strict=True)]
_ClosureTime = Annotated[float, Within(0.5, 600, seconds, draws=False)]  # the truth holds no shorter closure


class Scoring(Section):
    """The numbers in the scoring rules. Times are held in seconds."""

    drowsy_kss: Level = 8
    alert_kss: Level = 6
    episode_gap: FixedTime = 60.0
    warm_up: FixedTime = 300.0
    early: FixedTime = 600.0
    in_time: FixedTime = 300.0
    recovery: FixedTime = 120.0
    alarm_gap: FixedTime = 60.0
    false_alarm_span: Annotated[float, Within(1, MAX_DURATION_S, seconds, draws=False)] = 300.0
    activation_speed_kmh: Annotated[float, Within(0, 200, draws=False)] = 0.0
    microsleep: _ClosureTime = 1.0
    sleep: _ClosureTime = 3.0
    unresponsive: _ClosureTime = 6.0
    closure_tolerance: FixedTime = 0.2
    state_hold: FixedTime = 2.0
    closure_speed_kmh: Annotated[float, Within(0, 200, draws=False)] = 20.0

    def closure_s(self, state: str) -> float:
        """How long the eyes must be shut to qualify for this state."""
        return {"microsleep": self.microsleep, "sleep": self.sleep, "unresponsive": self.unresponsive}[state]

    @model_validator(mode="after")
    def _closure_times_are_in_order(self) -> Self:
        for shorter, longer in pairwise(("closure_tolerance", *STATE_NAMES)):
            shorter_s, longer_s = getattr(self, shorter), getattr(self, longer)
            if shorter_s >= longer_s:
                raise ValueError(f"{shorter} is {shorter_s:g} s; it must be under {longer}, which is {longer_s:g} s")
        if self.state_hold < self.closure_tolerance:
            least = f"closure_tolerance, which is {self.closure_tolerance:g} s"
            raise ValueError(f"state_hold is {self.state_hold:g} s; it must be at least {least}")
        return self

    @model_validator(mode="after")
    def _alert_is_below_drowsy(self) -> Self:
        if self.alert_kss >= self.drowsy_kss:
            raise ValueError(f"alert_kss is {self.alert_kss}; it must be under drowsy_kss, which is {self.drowsy_kss}")
        return self


class Settings(Section):
    """Who drives, and how they are scored."""

    drivers: int = Field(10, ge=1, le=MAX_DRIVERS, strict=True)
    seed: int = Field(0, ge=0, lt=2**63, strict=True)
    scoring: Scoring = Scoring()


class Suite(Settings):
    """Scenarios with their drivers, scoring rules and limits."""

    format: Literal[1] = 1
    description: str = ""
    world: WorldKey = None  # of those scenarios that name none
    scenarios: tuple[Scenario, ...] = Field(min_length=1)
    limits: Annotated[tuple[Limit, ...], BeforeValidator(limits_from_table)] = ()

    @field_validator("scenarios")
    @classmethod
    def _in_its_world(cls, scenarios: tuple[Scenario, ...], info: ValidationInfo) -> tuple[Scenario, ...]:
        return tuple(each.in_world(each.world or info.data.get("world")) for each in scenarios)


def shipped_suites() -> dict[str, Path]:
    """The file of each shipped suite, by name."""
    return {path.stem: path for path in sorted((Path(__file__).parent / "suites").glob("*.toml"))}


def load_suite(target: str | Path, overrides: Sequence[str] = ()) -> Suite:
    """A shipped suite by its name, or one from a TOML file. Paths in a file start from its own folder."""
    path = locate(target, shipped_suites(), "suite")
    data = read_toml(path)
    if isinstance(data.get("world"), str):
        data["world"] = load_world(data["world"], path.parent)
    if "scenarios" in data:
        names = data["scenarios"]
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise InputError(f"{path}: scenarios: got {names!r}; allowed: a list of names and paths")
        try:
            files = [locate(name, shipped_scenarios(), "scenario", path.parent) for name in names]
        except InputError as error:
            raise InputError(f"{path}: scenarios: {error}") from None
        data["scenarios"] = [load_scenario(file, overrides, usual_world=data.get("world")) for file in files]
    return check(Suite, data, path)


def rescored(scoring: Scoring, changes: Sequence[str]) -> Scoring:
    """The rules with changes such as "warm_up=2min"."""
    return check(Scoring, dict(scoring) | assignments(changes, "--scoring"), "--scoring")
