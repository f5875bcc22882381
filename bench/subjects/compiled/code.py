"""What an FMU and a C library have in common."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

Kind = Literal["real", "integer", "Boolean", "text"]


@dataclass(frozen=True, kw_only=True)
class Variable:
    name: str
    kind: Kind = "real"
    limits: tuple[float, float] = (-math.inf, math.inf)
    unit: str = ""
    si_unit: str = ""  # the same unit by its definition, such as "0.2778m/s", if there is one
    size: int = 1  # of a parameter; an array of inputs or outputs is a variable for each element


@dataclass(frozen=True, kw_only=True)
class Interface:
    inputs: tuple[Variable, ...]
    outputs: tuple[Variable, ...]
    parameters: tuple[Variable, ...]
    step_s: float | None  # as it declares it
    steps_allowed: Literal["its own", "multiples", "any"]
    base_step_s: float | None = None  # of which the multiples are
    takes_nan: bool  # for a lost sample


class CompiledCode(Protocol):
    @property
    def interface(self) -> Interface: ...

    def start(self, parameters: Mapping[str, list[Any]], step_s: float, inputs: Sequence[float]) -> None:
        """Called once. `inputs` are those of the first step."""

    def step(self, time_s: float, inputs: Sequence[float]) -> Sequence[float]:
        """The outputs at the end of the step, which is at this time of the drive."""

    def close(self) -> None:
        """Called once, whether or not it has started."""


def element_names(name: str, size: int) -> list[str]:
    """They count from 1, as Simulink's do."""
    return [name] if size == 1 else [f"{name}[{number}]" for number in range(1, size + 1)]
