"""What each output of compiled code means: as its name says, or as --param does."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ....hil.answer import NAMED_STATES
from ....pipeline import DetectorInputError
from ....pipeline.detector import STATES, State
from .code import Variable
from .settings import spellings

_FLAGS = "|".join(("alarm", "ready", *STATES))
_ROLE = re.compile(rf"({_FLAGS}|score|state)|({_FLAGS}) *(>=|==) *(-?\d+\.?\d*)")
_OUTPUT_NAMES = {
    "alarm": r"((drowsy|drowsiness|fatigue)_)?(alarm|warning|warn)",
    "score": r"((drowsy|drowsiness|fatigue)_)?score",
    "ready": r"ready",
    "state": r"closure_state",
}


@dataclass(frozen=True)
class Output:
    """The output that gives the alarm, the score, the readiness or a state."""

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
    """By role. There is one for the alarm, and may be one for each other. An output may have several."""
    found: dict[str, list[Output]] = {role: [] for role in (*_OUTPUT_NAMES, *STATES)}
    for place, name in enumerate(each.name for each in outputs):
        for role in map(str.strip, str(params[name]).split(",")) if name in params else ():
            if not (given := _ROLE.fullmatch(role)):
                allowed = f"alarm, score, ready, state, {', '.join(STATES)}, or a level such as alarm>=2 or sleep==2"
                raise DetectorInputError(f"--param {name}: got {params[name]!r}; allowed for an output: {allowed}")
            found[given[1] or given[2]].append(Output(name, place, given[3], float(given[4] or 0)))
    for role, pattern in _OUTPUT_NAMES.items():
        found[role] = found[role] or [
            Output(each.name, place)
            for place, each in enumerate(outputs)
            if each.name not in params and re.fullmatch(pattern, spellings(each.name)[-1])
        ]
    for role, candidates in found.items():
        if len(candidates) > 1 or (role == "alarm" and not candidates):
            names = ", ".join(each.name for each in candidates or outputs) or "it has none"
            raise DetectorInputError(f'which output is the {role}? Give --param "NAME={role}" for one of: {names}')
    return {role: each[0] for role, each in found.items() if each}


def named_state(roles: Mapping[str, Output], outputs: Sequence[float]) -> State | None:
    """The deepest that the outputs name."""
    depth = 0.0
    if output := roles.get("state"):
        depth = outputs[output.place]
        if depth not in range(len(NAMED_STATES)):
            codes = ", ".join(f"{code} for {name}" for code, name in enumerate(NAMED_STATES))
            raise ValueError(
                f"the output {output.name} is {depth}; allowed: {codes}, "
                f'or levels as with --param "{output.name}=microsleep==4,sleep>=5"'
            )
    for level, state in enumerate(STATES, 1):
        if state in roles and roles[state].flag(outputs):
            depth = max(depth, level)
    return STATES[int(depth) - 1] if depth else None
