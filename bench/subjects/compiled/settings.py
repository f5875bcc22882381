"""The parameters and the step of compiled code: as it declares them, or as --param says."""

import math
import re
from typing import Any

import numpy as np

from ....pipeline import DetectorInputError
from ....pipeline.detector import SHORTEST_STEP_S
from ....scenarios.tables.cells import plain
from .code import Interface, Variable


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
