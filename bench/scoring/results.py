"""results.json: what a run found, and what reproduces it."""

import os
import platform
import shlex
import subprocess
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, ValidationInfo, model_validator

from ...pipeline.problems import main_problem
from ...scenarios import InputError, Scoring
from ...scenarios.metrics import METRICS
from ...synth import GENERATOR_VERSION
from ..outputs import MADE_BY, UNFINISHED
from . import metrics
from .metrics import Interval
from .tally import Tally

MAX_RESULTS_BYTES = 2_000_000_000
_ALWAYS_STORED = (
    *("episodes", "detected", "in_time", "censored", "in_time_rate", "latency_median_s", "latency_p90_s"),
    *("alert_hours", "false_alarms", "false_alarms_per_hour", "alarm_share_of_alert_time", "signal_lost_share"),
    *("accuracy", "balanced_accuracy", "recall", "precision", "auc"),
)


def _complete(values: metrics.Metrics) -> metrics.Metrics:
    """A metric that is newer than the file is undefined in it. A file that lacks an older one is damaged."""
    if lacking := [name for name in _ALWAYS_STORED if name not in values]:
        raise ValueError(f"lacks {lacking[0]}")
    return dict.fromkeys(METRICS) | values


Metrics = Annotated[metrics.Metrics, AfterValidator(_complete)]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Blind(Record):
    metrics: Metrics
    after_s: float | None = None
    every_s: float | None = None
    fitted_on: Literal["other drivers", "these drives"] | None = None  # of the timer


class GroupResult(Record):
    """The drives of one scenario, pooled."""

    summary: Metrics
    intervals: dict[str, Interval]
    baselines: dict[str, Blind]
    without_faults: Metrics | None = None  # the same drives again, over sound wires


class DriveName(Record):
    scenario: str
    driver: int | None  # None for a recording

    @property
    def label(self) -> str:
        return self.scenario if self.driver is None else f"{self.scenario}, driver {self.driver}"


class DriveResult(DriveName):
    hash: str  # of the scenario or the recording
    status: Literal["ok", "error"]
    error: str | None = None
    traceback: str | None = None
    duration_s: float | None = None
    alarms: list[tuple[float, float]] = []
    metrics: Metrics
    tally: Tally | None = None
    idle_s: int = 0  # alert time that was left out, because the detector could not decide in it
    slow_s: int = 0  # time that was left out, because it was under the activation speed
    kss_from_s: dict[int, int] | None = None  # the rounded true KSS, from each second at which it changes
    missing_channels: list[str] = []
    notices: list[str] = []
    ddaw: str | None = None
    diagnostics: dict[str, Any] = {}  # of a hardware run

    @property
    def key(self) -> tuple[str, int | None, str]:
        return self.scenario, self.driver, self.hash

    @property
    def person(self) -> str | int:
        return self.scenario if self.driver is None else self.driver


class Run(Record):
    detector: str
    detector_hash: str | None = None
    overrides: list[str] = []
    params: dict[str, Any] = {}
    seed: int | None
    scoring: Scoring
    versions: dict[str, str]
    spec: dict[str, Any] = {}  # every option, as it was given
    replay: list[str] = []  # the arguments of `run` that decide what happens on a drive

    @property
    def conditions(self) -> dict[str, object]:
        """What two runs must share to be compared, besides their drives."""
        rules = {f"scoring rule {name}": value for name, value in self.scoring}
        return {"seed": self.seed, "generator version": self.versions.get("generator"), **rules}

    def replay_command(self, drive: DriveName) -> str:
        """The command that drives this one drive again, quoted for the shell. Empty if there is none."""
        if not self.replay:
            return ""
        words = ["drowsebench", "run", *self.replay, "--only", drive.scenario]
        if drive.driver is not None:
            words += ["--driver", str(drive.driver)]
        words += ["--out", "out/replay"]
        return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


class Check(Record):
    name: str
    passed: bool
    detail: str
    kind: Literal["own", "baseline"] = "own"  # about this run alone, or about it and a baseline
    excused: bool = False  # it passed only because one episode or one false alarm alone is not enough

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
    before: float | None
    after: float | None
    change: float
    interval: tuple[float, float]
    drivers_to_settle: int | None = None  # if chance could explain the change: about how many would tell
    passed: bool | None = None  # None if the metric is not gated

    @property
    def label(self) -> str:
        return f"{self.metric} in {self.scenario}" if self.scenario else self.metric


class Setback(DriveName):
    how: str
    replay: str


class Comparison(Record):
    baseline: str
    outcome: Literal["better", "same", "mixed", "worse"]
    differences: list[Difference]
    changed_drives: int
    worse_drives: list[Setback]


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


class OperatingPoint(Record):
    """What a plain threshold on the score would have given."""

    threshold: float
    in_time_rate: float
    false_alarms_per_hour: float


class Results(Record):
    format: Literal[1] = 1
    made_by: str = MADE_BY
    verdict: Literal["pass", "fail", "error"]
    reasons: list[str]
    summary: Metrics
    intervals: dict[str, Interval]
    baselines: dict[str, Blind]
    scenarios: dict[str, GroupResult]
    checks: list[Check] = []
    comparison: Comparison | None = None
    ddaw: Ddaw | None = None
    trade_off: list[OperatingPoint] = []
    run: Run
    cpu_ms_per_step: float | None = None
    drives: list[DriveResult]

    @property
    def exit_status(self) -> int:
        return {"pass": 0, "fail": 1, "error": 3}[self.verdict]


def versions() -> dict[str, str]:
    packages = {name: version(name) for name in ("drowsebench", "numpy", "numba", "scipy")}
    return packages | {"generator": str(GENERATOR_VERSION), "python": platform.python_version()}


def load_results(path: str | Path) -> Results:
    """A results.json, by its own path or that of its folder."""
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
