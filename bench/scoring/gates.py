"""The verdict: limits on metrics, and the comparison with a baseline."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from ...scenarios import InputError
from ...scenarios.files import choices
from ...scenarios.limits import Limit, parse_limit
from ...scenarios.metrics import METRICS
from ..options import Options
from .checks import Check, Comparison
from .comparison import Key, check_comparable, compare_results
from .former_hashes import rehashed, todays_hashes
from .regressions import parse_tolerances
from .results import Results, load_results
from .run_record import Run
from .sentences import limit_sentence
from .worlds import check_in, joined_comparison

LEAST_DECIDING_SHARE = 0.1  # of the drives' alert time, for a limit on false alarms to mean anything


@dataclass(frozen=True, kw_only=True)
class GateOptions(Options):
    """What the user asks of the results."""

    require: Iterable[str] = ()
    baseline: str | Path | None = None
    tolerances: Iterable[str] = ()
    exact: bool = False


@dataclass(frozen=True, kw_only=True)
class Gates:
    limits: tuple[Limit, ...]
    baseline: Results | None
    baseline_path: Path
    tolerances: dict[str, float]  # the user's own
    exact: bool

    @classmethod
    def of(cls, options: GateOptions, suite_limits: Iterable[Limit] = ()) -> Self:
        if options.baseline is None and (options.exact or options.tolerances):
            raise InputError("--exact and --tolerance compare with a baseline: give --baseline too")
        if options.baseline == "":
            raise InputError("--baseline: is empty; allowed: a results.json, or its folder")
        return cls(
            limits=(*suite_limits, *map(parse_limit, options.require)),
            baseline=None if options.baseline is None else load_results(options.baseline),
            baseline_path=Path(options.baseline or ""),
            tolerances=parse_tolerances(options.tolerances),
            exact=options.exact,
        )

    def knowing(self, todays: Mapping[str, str]) -> Self:
        """These gates, where the baseline's drives have today's hashes in place of these former ones."""
        return replace(self, baseline=rehashed(self.baseline, todays)) if self.baseline else self

    def check(self, run: Run, drives: Sequence[Key]) -> None:
        """Refuse, before any driving, what could not be judged afterwards."""
        names = dict.fromkeys(name for name, _, _ in drives)
        for limit in self.limits:
            if limit.scenario is not None and limit.scenario not in names:
                raise InputError(f"limit {limit}: no such scenario in this run; {choices(limit.scenario, names)}")
        if self.baseline:
            check_comparable(self.baseline, self.baseline_path, run, drives)

    def judge(self, results: Results) -> Results:
        """The results with their checks and verdict. An earlier comparison gives way to this one."""
        broke = results.verdict == "error"
        checks = [check for check in results.checks if check.kind == "own"]
        for world, part in results.by_world().items():
            checks += [check_in(world, _check(limit, part)) for limit in self.limits]
        comparison = None
        if self.baseline and not broke:
            comparison, more = self._compared(self.baseline, results)
            comparison = comparison.model_copy(update={"baseline_path": str(self.baseline_path)})
            checks += more
        failures = [check.detail for check in checks if not check.passed]
        update = {
            "verdict": "error" if broke else "fail" if failures else "pass",
            "reasons": list(dict.fromkeys([*results.reasons, *failures])) if broke else failures,
            "checks": checks,
            "comparison": comparison,
        }
        return results.model_copy(update=update)

    def _compared(self, baseline: Results, results: Results) -> tuple[Comparison, list[Check]]:
        if not results.has_several_worlds:
            return compare_results(baseline, results, self.tolerances, self.exact)
        parts, checks = {}, []
        for world in results.worlds:
            parts[world], more = compare_results(
                baseline.in_world(world), results.in_world(world), self.tolerances, self.exact
            )
            checks += [check_in(world, check) for check in more]
        return joined_comparison(parts), checks


def compare(
    baseline: str | Path, candidate: str | Path, tolerances: Iterable[str] = (), exact: bool = False
) -> Results:
    """Judge one stored run against another.

    The candidate's results, judged against the baseline. A limit that it failed in its own run still fails.
    """
    gates = Gates.of(GateOptions(baseline=baseline, tolerances=tolerances, exact=exact))
    results = load_results(candidate)
    gates = gates.knowing(todays_hashes(results))
    gates.check(results.run, [drive.key for drive in results.drives])
    before_s = {drive.key: drive.duration_s for drive in gates.baseline.drives} if gates.baseline else {}
    for drive in results.drives:  # the hash of a drive from `score` does not cover --duration
        if drive.duration_s is not None and drive.duration_s != before_s[drive.key]:
            raise InputError(f"{baseline}: cannot be the baseline: {drive.label} has another duration in it")
    return gates.judge(results)


def _has_alert_time(results: Results, scenario: str | None) -> bool:
    drives = [drive for drive in results.drives if scenario in (None, drive.scenario)]
    alert_s, idle_s = sum(drive.tally.alert_s for drive in drives if drive.tally), sum(each.idle_s for each in drives)
    return alert_s > 0 and alert_s >= LEAST_DECIDING_SHARE * (alert_s + idle_s)


def _has_closure_time(results: Results, scenario: str | None) -> bool:
    tallies = [drive.closures for drive in results.drives if drive.closures and scenario in (None, drive.scenario)]
    scored_s, idle_s = sum(each.scored_s for each in tallies), sum(each.idle_s for each in tallies)
    return scored_s > 0 and scored_s >= LEAST_DECIDING_SHARE * (scored_s + idle_s)


def _check(limit: Limit, results: Results) -> Check:
    group = results if limit.scenario is None else results.scenarios.get(limit.scenario)
    metric, value, why_undefined = METRICS[limit.metric], group.summary[limit.metric] if group else None, ""
    if group is None:
        why_undefined = "none of its drives was scored"
    elif metric.needs == "alert time" and not _has_alert_time(results, limit.scenario):
        value, why_undefined = None, "there was too little alert time in which the detector could decide"
    elif metric.needs == "truth" and not group.summary["episodes"]:
        why_undefined = "there was no episode"
    elif metric.is_of_closures and group.summary["closure_hours"] is None:
        why_undefined = "the true eye closures are not known"
    elif metric.needs == "closure time" and not _has_closure_time(results, limit.scenario):
        value, why_undefined = None, "there was too little time at speed in which the detector could decide"
    elif metric.needs == "closures" and not group.summary[metric.cases]:
        why_undefined = "the eyes were never shut for that long"
    elif metric.state and not results.names_states:
        why_undefined = "the detector named no state"
    elif metric.unit == "seconds":
        why_undefined = f"too many {'closures' if metric.state else 'episodes'} were missed"
    return Check(
        name=str(limit),
        passed=limit.holds(value),
        detail=limit_sentence(limit, value, why_undefined),
        metric=limit.metric,
        scenario=limit.scenario,
        limit=limit.value,
    )
