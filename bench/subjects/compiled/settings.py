"""The parameters, the outputs and the step of compiled code: as it declares them, or as --param says."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ....pipeline import DetectorInputError
from ....pipeline.detector import SHORTEST_STEP_S
from ....scenarios.tables.cells import plain
from .code import Interface, Variable

_ROLE = re.compile(r"(alarm|score|ready)|(alarm|ready) *(>=|==) *(-?\d+\.?\d*)")
_OUTPUT_NAMES = {
    "alarm": r"((drowsy|drowsiness|fatigue)_)?(alarm|warning|warn)",
    "score": r"((drowsy|drowsiness|fatigue)_)?score",
    "ready": r"ready",
}


def spellings(name: str) -> list[str]:
    """A name as plain words, whole and without its buses: `In.YawRate` is `in_yaw_rate` and `yaw_rate`."""
    parts = [plain(re.sub(r"(?<=[a-z\d])(?=[A-Z][a-z])", "_", part)) for part in name.split(".")]
    return ["_".join(parts[first:]) for first in range(len(parts))]


def checked_values(variable: Variable, given: Any) -> list[Any]:
    """A value for each element of the variable, if it can hold them."""
    values = list(given) if isinstance(given, list | tuple) else [given]
    if len(values) != variable.size or not all(_holds(variable, value) for value in values):
        low, high = variable.limits
        one = {"real": "a number", "integer": f"a whole number from {low} to {high}", "Boolean": "true or false"}
        many = f", in a list of {variable.size}" if variable.size > 1 else ""
        raise DetectorInputError(
            f"--param {variable.name}: got {given!r}; allowed: {one.get(variable.kind, 'text')}{many}"
        )
    return values


def _holds(variable: Variable, value: Any) -> bool:
    if variable.kind == "text":
        return isinstance(value, str)
    if not isinstance(value, int | float | np.number) or not -1e308 < value < 1e308:
        return False
    low, high = (0, 1) if variable.kind == "Boolean" else variable.limits
    return variable.kind == "real" or (float(value).is_integer() and low <= float(value) <= high)


@dataclass(frozen=True)
class Output:
    """The output that gives the alarm, the score or the readiness."""

    name: str
    place: int
    comparison: str | None = None  # with the level, for a flag
    level: float = 0.0

    def flag(self, outputs: Sequence[float]) -> bool:
        """Without a comparison only 0 and 1 are allowed, as 2 or 0.1 may mean anything."""
        value = outputs[self.place]
        if self.comparison and not math.isnan(value):
            return value >= self.level if self.comparison == ">=" else value == self.level
        if value not in (0, 1):
            raise ValueError(
                f'the output {self.name} is {value}; allowed: 0 or 1, or a level as with --param "{self.name}=alarm>=2"'
            )
        return bool(value)


def choose_outputs(outputs: Sequence[Variable], params: Mapping[str, Any]) -> dict[str, Output]:
    """By role. There is one for the alarm, and may be one for the score and for the readiness."""
    found: dict[str, list[Output]] = {role: [] for role in _OUTPUT_NAMES}
    for place, name in enumerate(each.name for each in outputs):
        if name in params:
            if not (given := _ROLE.fullmatch(str(params[name]))):
                allowed = "alarm, score, ready, or a level such as alarm>=2 or alarm==2"
                raise DetectorInputError(f"--param {name}: got {params[name]!r}; allowed for an output: {allowed}")
            found[given[1] or given[2]].append(Output(name, place, given[3], float(given[4] or 0)))
    for role, pattern in _OUTPUT_NAMES.items():
        found[role] = found[role] or [
            Output(each.name, place)
            for place, each in enumerate(outputs)
            if each.name not in params and re.fullmatch(pattern, spellings(each.name)[-1])
        ]
        if len(found[role]) > 1 or (role == "alarm" and not found[role]):
            names = ", ".join(each.name for each in found[role] or outputs) or "it has none"
            raise DetectorInputError(f'which output is the {role}? Give --param "NAME={role}" for one of: {names}')
    return {role: each[0] for role, each in found.items() if each}


def choose_step_s(interface: Interface, given: Any, sample_period_s: float) -> float:
    """`given` is what --param says, if anything. Code that takes any step and names none gets one for each sample."""
    base_s = interface.base_step_s
    if given is None:
        given = interface.step_s
        if given is None and interface.steps_allowed == "any":
            return sample_period_s
        if given is None:
            raise DetectorInputError("declares no step size; give the model's own, as --param step_s=0.02")
    elif interface.steps_allowed == "its own" and given != interface.step_s:
        raise DetectorInputError(f"--param step_s: got {given!r}; allowed: only the library's own, {interface.step_s}")
    if not isinstance(given, int | float) or not SHORTEST_STEP_S <= given < 1e6:
        advice = "" if interface.steps_allowed == "its own" else "; --param step_s= gives another"
        raise DetectorInputError(f"step_s: got {given!r}; allowed: seconds, from {SHORTEST_STEP_S}{advice}")
    if (
        interface.steps_allowed == "multiples"
        and base_s
        and not abs(math.remainder(given, base_s)) < 1e-6 * min(given, base_s)
    ):
        raise DetectorInputError(f"step_s: got {given}; allowed: a whole multiple of its fixed step, {base_s} s")
    return float(given)
