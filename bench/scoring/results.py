"""results.json: what a run found, and what reproduces it."""

# pydantic copies each default, which ruff sees only where the base class is in the same file.
# ruff: noqa: RUF012

import platform
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import AfterValidator, ValidationError, ValidationInfo, model_validator

from ...pipeline.problems import main_problem
from ...scenarios import InputError, Scoring
from ...scenarios.metrics import METRICS
from ...scenarios.world_files import CENTRAL
from ...synth import GENERATOR_VERSION
from ..outputs import MADE_BY, UNFINISHED, command_line
from . import metrics
from .causes import Causes
from .metrics import Interval
from .moments import Moment
from .record import Groups, ShortList, Tabular, metric_rows, short_number
from .record import Record as Record
from .tally import Tally

if TYPE_CHECKING:
    from pandas import DataFrame

MAX_RESULTS_BYTES = 2_000_000_000
_ALWAYS_STORED = (
    *("episodes", "detected", "in_time", "censored", "in_time_rate", "latency_median_s", "latency_p90_s"),
    *("alert_hours", "false_alarms", "false_alarms_per_hour", "alarm_share_of_alert_time", "signal_lost_share"),
    *("accuracy", "balanced_accuracy", "recall", "precision", "auc"),
)
_SHOWN = (
    *("episodes", "in_time_rate", "latency_median_s", "alert_hours", "false_alarms_per_hour"),
    *("alarm_share_of_alert_time", "balanced_accuracy", "auc", "signal_lost_share"),
)


def _complete(values: metrics.Metrics) -> metrics.Metrics:
    """A metric that is newer than the file is undefined in it. A file that lacks an older one is damaged."""
    if lacking := [name for name in _ALWAYS_STORED if name not in values]:
        raise ValueError(f"lacks {lacking[0]}")
    return dict.fromkeys(METRICS) | values


Metrics = Annotated[metrics.Metrics, AfterValidator(_complete)]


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


class DriveName(Record):
    scenario: str
    driver: int | None  # None for a recording
    world: str | None = None  # None for a real recording, and before generator 2

    @property
    def label(self) -> str:
        where = "" if self.world in (None, CENTRAL.name) else f", in {self.world}"
        return self.scenario if self.driver is None else f"{self.scenario}, driver {self.driver}{where}"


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
    board: str | None = None  # of a pool, that ran it
    road: str | None = None
    vehicle: str | None = None
    events: dict[str, int] | None = None  # how many of each kind, with faults; None in an older file
    episodes: list[Moment] = []  # one for each of the tally's
    false_alarms: list[Moment] = []  # one for each that counts
    other_traits: dict[str, float] = {}  # those that a scenario or world made differ from `Results.traits`

    def __repr__(self) -> str:
        counts = ("episodes", "in_time", "false_alarms")
        found = ", ".join(f"{name}={short_number(self.metrics[name])}" for name in counts) if self.tally else "no KSS"
        return f"<{self.label}: {found if self.status == 'ok' else 'broke'}>"

    @property
    def key(self) -> tuple[str, int | None, str]:
        return self.scenario, self.driver, self.hash

    @property
    def person(self) -> str | int:
        return self.scenario if self.driver is None else self.driver


class Budget(Record):
    """What `--budget` made of the drives that were asked for."""

    allowed_s: float  # of wall time
    planned_s: float  # that the chosen drives take, at most
    at_once: int  # boards or jobs
    left_out: list[DriveName]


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
    world_hashes: dict[str, str] = {}  # of each world that a drive was in, by name
    world_options: dict[str, str] = {}  # if every drive was driven in several worlds: what `--world` takes for each
    budget: Budget | None = None

    @property
    def conditions(self) -> dict[str, object]:
        """What two runs must share to be compared, besides their drives."""
        rules = {f"scoring rule {name}": value for name, value in self.scoring}
        return {"seed": self.seed, **rules}

    def replay_command(self, drive: DriveName) -> str:
        """The command that drives this one drive again, quoted for the shell. Empty if there is none."""
        if not self.replay:
            return ""
        words = self.replay
        if drive.world in self.world_options:
            words = [word for before, word in pairwise(["", *words]) if "--world" not in (before, word)]
            words += ["--world", self.world_options[drive.world]]
        words = ["drowsebench", "run", *words, "--only", drive.scenario]
        if drive.driver is not None:
            words += ["--driver", str(drive.driver)]
        words += ["--out", "out/replay"]
        return command_line(words)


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
    people: list[int | str] = []  # if it is about some drivers or recordings alone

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
    """A drive whose alarms differ from the baseline's, as it went in the baseline."""

    alarms: list[tuple[float, float]]
    tally: Tally | None = None


class Comparison(Record):
    baseline: str
    baseline_path: str = ""
    baseline_params: dict[str, Any] = {}
    outcome: Literal["better", "same", "mixed", "worse"]
    worlds: dict[str, Literal["better", "same", "mixed", "worse"]] = {}  # the outcome in each of several
    in_every_world: bool | None = None  # whether they all have that outcome
    differences: list[Difference]
    changed_drives: int
    worse_drives: list[Setback]
    before: list[ChangedDrive] = []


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


class WorldResult(GroupResult):
    """All drives in one world."""

    scenarios: Annotated[dict[str, GroupResult], AfterValidator(Groups)]
    ddaw: Ddaw | None = None
    trade_off: list[OperatingPoint] = []


class Results(Tabular, Record):
    """In a run of several worlds, each figure outside `worlds` is that of the world in which it is worst."""

    format: Literal[1] = 1
    made_by: str = MADE_BY
    verdict: Literal["pass", "fail", "error"]
    reasons: list[str]
    summary: Metrics
    intervals: dict[str, Interval]
    baselines: dict[str, Blind]
    scenarios: Annotated[dict[str, GroupResult], AfterValidator(Groups)]
    worlds: Annotated[dict[str, WorldResult], AfterValidator(Groups)] = {}  # empty unless every drive was in each
    checks: list[Check] = []
    comparison: Comparison | None = None
    ddaw: Ddaw | None = None
    trade_off: list[OperatingPoint] = []
    causes: Causes | None = None  # over all worlds; None in an older file
    run: Run
    cpu_ms_per_step: float | None = None
    traits: dict[int, dict[str, float]] = {}  # of each generated driver, as in most of their drives
    drives: Annotated[list[DriveResult], AfterValidator(ShortList)]

    def table(self, name: Literal["drives", "episodes", "false_alarms"]) -> "DataFrame":
        """A row for each drive, counted episode or counted false alarm, with its road, events and driver's traits."""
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
    return metric_rows({"detector": group.summary, "95% interval": group.intervals, "best timer": timer}, _SHOWN)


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
