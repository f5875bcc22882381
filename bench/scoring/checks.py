"""What results.json holds of the checks, and of the comparison with a baseline run."""

from typing import Any, Literal

from pydantic import Field, ValidationInfo, model_validator

from .drive_results import DriveName, Naming
from .record import Record
from .states import ClosureTally
from .tally import Tally

ComparisonOutcome = Literal["better", "same", "mixed", "worse"]


class Check(Record):
    name: str
    passed: bool
    detail: str
    kind: Literal["own", "baseline"] = "own"  # about this run alone, or about it and a baseline
    excused: bool = False  # it passed only because one episode or one false alarm alone is not enough
    world: str | None = None  # in a run of several, as in `Difference`
    metric: str | None = None  # that it is about, if one
    scenario: str | None = None  # if it is about one alone
    limit: float | None = None  # of the metric, if the check is a limit
    people: list[int | str] = Field(default_factory=list)  # if it is about some drivers or recordings alone

    @model_validator(mode="before")
    @classmethod
    def _kind_in_0_1(cls, stored: Any, info: ValidationInfo) -> Any:
        """Version 0.1 stored no kind, and gave these names to the checks against a baseline."""
        if info.mode == "json" and isinstance(stored, dict) and "kind" not in stored:
            name = str(stored.get("name"))
            if name.endswith(" against the baseline") or name in ("no driver lost", "same alarms"):
                return stored | {"kind": "baseline"}
        return stored


class Difference(Record):
    metric: str
    scenario: str | None
    world: str | None = None
    before: float | None
    after: float | None
    change: float
    interval: tuple[float, float]
    drivers_to_settle: int | None = None  # if chance could explain the change: about how many would tell
    passed: bool | None = None  # None if the metric is not gated

    @property
    def label(self) -> str:
        what = f"{self.metric} in {self.scenario}" if self.scenario else self.metric
        return f"{self.world}: {what}" if self.world else what


class Setback(DriveName):
    how: str
    replay: str


class ChangedDrive(DriveName):
    """A drive whose alarms or states differ from the baseline's, as it went in the baseline."""

    alarms: list[tuple[float, float]]
    tally: Tally | None = None
    namings: tuple[Naming, ...] = ()
    closures: ClosureTally | None = None


class Comparison(Record):
    baseline: str
    baseline_path: str = ""
    baseline_params: dict[str, Any] = Field(default_factory=dict)
    outcome: ComparisonOutcome
    worlds: dict[str, ComparisonOutcome] = Field(default_factory=dict)  # the outcome in each of several
    in_every_world: bool | None = None  # whether they all have that outcome
    differences: list[Difference]
    changed_drives: int
    worse_drives: list[Setback]
    before: list[ChangedDrive] = Field(default_factory=list)
