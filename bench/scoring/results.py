"""results.json: what a run found, and the reading of that file."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import AfterValidator, Field, ValidationError

from ...pipeline.detector import STATES
from ...pipeline.problems import main_problem
from ...scenarios import InputError
from ..outputs import MADE_BY, UNFINISHED
from .causes import Causes
from .checks import Check, Comparison
from .drive_results import DriveResult, Metrics
from .metrics import Interval
from .record import Groups, Record, ShortList, Tabular, metric_rows
from .run_record import Run

if TYPE_CHECKING:
    from pandas import DataFrame

MAX_RESULTS_BYTES = 2_000_000_000
_SHOWN = (
    *("episodes", "in_time_rate", "latency_median_s", "alert_hours", "false_alarms_per_hour"),
    *("alarm_share_of_alert_time", "balanced_accuracy", "auc", "signal_lost_share"),
)
_SHOWN_OF_A_STATE = ("detected_rate", "latency_median_s", "false_per_hour")


class Blind(Record):
    metrics: Metrics
    after_s: float | None = None
    every_s: float | None = None
    fitted_on: Literal["other drivers", "these drives"] | None = None  # of the timer


class GroupResult(Tabular, Record):
    """The drives of one scenario, pooled."""

    summary: Metrics
    intervals: dict[str, Interval]
    baselines: dict[str, Blind]
    without_faults: Metrics | None = None  # the same drives again, over sound wires

    def _shown(self) -> tuple[str, list[list[str]]]:
        return type(self).__name__, _figure_rows(self)


class Ddaw(Record):
    """Sensitivities are in percent."""

    passed: bool | None = None  # None with fewer than ten people
    blind_passes: bool = False  # so does a detector that sees no signal, with no more false alarms
    people: int
    findings: dict[str, int]
    mean: float | None = None
    sd: float | None = None
    bound: float | None = None
    bound_of_mean: float | None = None
    mean_limit: float
    bound_limit: float
    on_road: bool = False  # the limits are those for the open road, not for a simulator


class OperatingPoint(Record):
    """What a plain threshold on the score would have given."""

    threshold: float
    in_time_rate: float
    false_alarms_per_hour: float


class WorldResult(GroupResult):
    """All drives in one world."""

    scenarios: Annotated[dict[str, GroupResult], AfterValidator(Groups)]
    ddaw: Ddaw | None = None
    trade_off: list[OperatingPoint] = Field(default_factory=list)


class Results(Tabular, Record):
    """What a run found, as results.json holds it.

    In a run of several worlds, each figure outside `worlds` is that of the world in which it is worst.
    """

    format: Literal[1] = 1
    made_by: str = MADE_BY
    verdict: Literal["pass", "fail", "error"]
    reasons: list[str]
    summary: Metrics
    intervals: dict[str, Interval]
    baselines: dict[str, Blind]
    scenarios: Annotated[dict[str, GroupResult], AfterValidator(Groups)]
    # Empty unless every drive was in each.
    worlds: Annotated[dict[str, WorldResult], AfterValidator(Groups)] = Field(default_factory=dict)
    checks: list[Check] = Field(default_factory=list)
    comparison: Comparison | None = None
    ddaw: Ddaw | None = None
    trade_off: list[OperatingPoint] = Field(default_factory=list)
    causes: Causes | None = None  # over all worlds; None in an older file
    run: Run
    cpu_ms_per_step: float | None = None
    # Of each generated driver, as in most of their drives.
    traits: dict[int, dict[str, float]] = Field(default_factory=dict)
    drives: Annotated[list[DriveResult], AfterValidator(ShortList)]

    def table(self, name: Literal["drives", "episodes", "false_alarms", "closures", "false_states"]) -> "DataFrame":
        """A row for each drive, or for each thing of this kind that counts, with its road and its driver's traits."""
        from .frames import frame  # pandas is slow to import

        return frame(self, name)

    def traits_of(self, drive: DriveResult) -> dict[str, float]:
        """Empty for a real recording, for a drive that broke, and in an older file."""
        if drive.driver is None or drive.status == "error":
            return drive.other_traits
        return self.traits.get(drive.driver, {}) | drive.other_traits

    def _shown(self) -> tuple[str, list[list[str]]]:
        verdict = "scored, with no limit" if self.verdict == "pass" and not self.checks else self.verdict
        title = f"{self.run.detector}: {verdict}. Drives: {len(self.drives)}."
        if self.has_several_worlds:
            title += f" Each figure is from the worst of {len(self.worlds)} worlds."
        if self.reasons:
            title += f" First reason of {len(self.reasons)}: {self.reasons[0][:200]}"
        return title, _figure_rows(self)

    @property
    def exit_status(self) -> int:
        return {"pass": 0, "fail": 1, "error": 3}[self.verdict]

    @property
    def names_states(self) -> bool:
        return any(drive.namings for drive in self.drives)

    @property
    def has_several_worlds(self) -> bool:
        return len(self.worlds) > 1

    def in_world(self, name: str | None) -> "Results":
        """The figures and drives of one world, or with None of all. The verdict and checks stay those of the run."""
        if name is None:
            return self
        figures = {key: value for key, value in self.worlds[name] if key in Results.model_fields}
        drives = ShortList(drive for drive in self.drives if drive.world == name)
        return self.model_copy(update=figures | {"worlds": {name: self.worlds[name]}, "drives": drives, "causes": None})

    def by_world(self) -> dict[str | None, "Results"]:
        """The results in each of several worlds. Those of any other run come whole, under None."""
        return {name: self.in_world(name) for name in self.worlds} if self.has_several_worlds else {None: self}


def _figure_rows(group: GroupResult | Results) -> list[list[str]]:
    timer = group.baselines["timer"].metrics if "timer" in group.baselines else {}
    named = [state for state in STATES if group.summary[f"{state}_detected"] or group.summary[f"{state}_false_events"]]
    names = [*_SHOWN, *(f"{state}_{name}" for state in named for name in _SHOWN_OF_A_STATE)]
    return metric_rows({"detector": group.summary, "95% interval": group.intervals, "best timer": timer}, names)


def load_results(path: str | Path) -> Results:
    """Read a stored run, from its results.json or its folder."""
    path = Path(path) / "results.json" if Path(path).is_dir() else Path(path)
    try:
        if path.stat().st_size > MAX_RESULTS_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_RESULTS_BYTES // 10**9} GB")
        results = Results.model_validate_json(path.read_text(encoding="utf-8-sig", errors="replace"))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except ValidationError as error:
        problem = main_problem(error)
        if problem.where == "format":
            cause = f"format: got {problem.given!r}; this version reads 1, so upgrade drowsebench"
        else:
            cause = f"damaged, or not a results file: {problem}"
        raise InputError(f"{path}: {cause}") from None
    _refuse_superseded(path.resolve(), results)
    return results


def _refuse_superseded(path: Path, results: Results) -> None:
    """A run that is killed leaves the folder's earlier results whole, and they must not pass for its own.

    A run that ends in an error keeps its journal too, but its results can pass for nothing.
    """
    journal = path.parent / UNFINISHED
    if path.name == "results.json" and journal.exists() and results.verdict != "error":
        raise InputError(
            f"{path}: is from an earlier run than the unfinished one in that folder; "
            f"finish that with --resume, or delete {journal.parent} to use these results"
        )
