"""All that decides a run's results, as one frozen value."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from ...scenarios import InputError, Scoring
from ...scenarios.suite import rescored
from ..drives.targets import DriveOptions, DrivePlan, listed
from ..scoring.gates import GateOptions
from ..subjects import SubjectOptions


@dataclass(frozen=True, kw_only=True)
class RunSpec(DriveOptions, SubjectOptions, GateOptions):
    """Each option is a field of the part that uses it. Where and how fast the run goes is no part of the spec."""

    scoring: Sequence[str] = ()  # changes to the rules, such as "warm_up=2min"
    budget_s: float | None = None  # of wall time: only the drives that fit are driven

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.budget_s is not None and not (isinstance(self.budget_s, int | float) and 0 < self.budget_s < math.inf):
            raise InputError(f"--budget: got {self.budget_s!r}; allowed: more than 0 seconds")
        if self.unit is not None:
            from ..subjects.logged_drives import reading_for_unit

            object.__setattr__(self, "reading", reading_for_unit(Path(self.unit), listed(self.targets), self.reading))

    def rules(self, plan: DrivePlan) -> Scoring:
        return rescored(plan.settings.scoring, self.scoring)

    def stored(self) -> dict[str, Any]:
        """As results.json holds it. An object that JSON cannot hold is stored by its name."""
        return {each.name: _plain(getattr(self, each.name)) for each in fields(self)}

    def drive_options(self) -> dict[str, Any]:
        """The options that decide what happens on a drive: not those that pick drives out, or judge the results."""
        left_out = {"drivers", "only", "driver", "board", "budget_s", *(each.name for each in fields(GateOptions))}
        return {each.name: getattr(self, each.name) for each in fields(self) if each.name not in left_out}

    def resumable_options(self) -> dict[str, Any]:
        """Those that must stay the same for `--resume`.

        Drives, worlds, rules and the detector are compared by content. A longer timeout changes no finished drive.
        """
        left_out = {"targets", "seed", "overrides", "world", "faults", "scoring", "detector", "params"}
        left_out |= {"timeout_s", "capture", "index"}
        return {name: _plain(value) for name, value in self.drive_options().items() if name not in left_out}


def _plain(value: object) -> Any:
    def name(unknown: object) -> str:
        return getattr(unknown, "__qualname__", None) or type(unknown).__qualname__

    return to_jsonable_python(value, fallback=name, bytes_mode="hex", inf_nan_mode="strings")
