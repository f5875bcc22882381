"""What the user says of the subject. Each kind of subject refuses the options that are not for it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from ...pipeline import Detector
from ...scenarios import InputError
from ..options import Options


@dataclass(frozen=True, kw_only=True)
class SubjectOptions(Options):
    detector: str | Path | Callable[..., Detector] | None = None
    params: Mapping[str, Any] = field(default_factory=dict)
    unit: str | Path | None = None
    board: str | None = None  # the one of the unit's pool to drive on
    via: Literal["direct", "hil"] = "direct"
    against: str | None = None
    score_tolerance: float | None = None
    quantise: bool = False
    clock: Literal["lockstep", "realtime"] | None = None
    time_scale: float | None = None
    timeout_s: float | None = None
    capture: bool = False  # keep the bytes both ways for every drive

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "params", dict(self.params or {}))
        if self.timeout_s is not None and not 0 < self.timeout_s < 1e6:
            raise InputError(f"--timeout: got {self.timeout_s}; allowed: more than 0 seconds")
        for name, allowed in (("via", ("direct", "hil")), ("clock", ("lockstep", "realtime"))):
            if (value := getattr(self, name)) is not None and value not in allowed:
                raise InputError(f"--{name}: got {value!r}; allowed: {', '.join(allowed)}")
        if self.score_tolerance is not None and (self.against is None or not 0 <= self.score_tolerance < float("inf")):
            raise InputError(f"--score-tolerance: got {self.score_tolerance}; allowed: 0 or more, with --against")
        if self.quantise and (self.unit is not None or self.via == "hil"):
            raise InputError("--quantise: is for a direct run; on wires, the devices quantise")
        if self.capture and self.unit is None and self.via == "direct":
            raise InputError("--capture: is for a run with --via hil or --unit; a direct run has no wires")
        if self.board is not None and self.unit is None:
            raise InputError("--board: names a board of a unit file; give --unit too")
