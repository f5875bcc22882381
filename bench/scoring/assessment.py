"""From the outcomes of all drives to the results of a run."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ...pipeline.signals import Floats
from ...scenarios import Scoring
from ..workers import Broken
from . import ddaw
from .baselines import blind_baselines
from .metrics import Metrics, Pool, Scored
from .outcome import Outcome
from .parity import parity_checks
from .results import Ddaw, DriveResult, GroupResult, OperatingPoint, Results, Run
from .spans import spans_of
from .tally import tally
from .truth import GroundTruth, ground_truth
from .understanding import misunderstandings

_TIMING = ("cpu_s", "steps")  # kept out of each drive's results, which then repeat exactly
_THRESHOLDS = (0, 0.5, 0.7, 0.8, 0.87, 0.92, 0.95, 0.97, 0.985, 0.993, 0.998, 1)  # quantiles of the score when alert


@dataclass(frozen=True)
class Driven:
    scenario: str
    driver: int | None
    digest: str
    outcome: Outcome | Broken


@dataclass(frozen=True, eq=False)
class _Judged:
    outcome: Outcome
    truth: GroundTruth | None
    scored: Scored
    finding: ddaw.Finding | None


def assess(drives: Sequence[Driven], run: Run) -> Results:
    """A broken drive is left out of the metrics, and makes the verdict an error."""
    outcomes = [each.outcome for each in drives if isinstance(each.outcome, Outcome)]
    gives_scores = any(each.scores is not None for each in outcomes)
    groups: dict[str, list[_Judged]] = defaultdict(list)
    results = []
    for drive in drives:
        fields: dict[str, object] = {"scenario": drive.scenario, "driver": drive.driver, "hash": drive.digest}
        if isinstance(outcome := drive.outcome, Broken):
            fields |= {
                "status": "error",
                "error": outcome.cause,
                "traceback": outcome.trace,
                "metrics": Pool([]).metrics(),
            }
        else:
            groups[drive.scenario].append(judged := _judge(drive, outcome, run.scoring, gives_scores))
            fields |= {name: getattr(outcome, name) for name in ("duration_s", "missing_channels", "notices")}
            fields |= {"status": "ok", "alarms": outcome.alarms.tolist(), "metrics": Pool([judged.scored]).metrics()}
            fields |= {"tally": judged.scored.tally, "ddaw": judged.finding}
            fields["diagnostics"] = {key: value for key, value in outcome.diagnostics.items() if key not in _TIMING}
        results.append(DriveResult.model_validate(fields))

    scenarios = {name: _group(members, run.scoring) for name, members in groups.items()}
    members = [each for group in groups.values() for each in group]
    overall = next(iter(scenarios.values())) if len(scenarios) == 1 else _group(members, run.scoring)
    errors = len(drives) - len(outcomes)
    timed = [each.diagnostics for each in outcomes if "cpu_s" in each.diagnostics]
    costs_ms = [1000 * each["cpu_s"] / each["steps"] for each in timed]
    misunderstood = misunderstandings(results)
    return Results(
        verdict="error" if errors or misunderstood else "pass",
        reasons=[f"{errors} of {len(drives)} drives broke; the metrics leave them out"] if errors else [],
        summary=overall.summary,
        intervals=overall.intervals,
        baselines=overall.baselines,
        scenarios=scenarios,
        checks=misunderstood + parity_checks(results),
        ddaw=_ddaw(members),
        trade_off=_trade_off(members, run.scoring) if gives_scores else [],
        run=run,
        cpu_ms_per_step=float(np.median(costs_ms)) if costs_ms else None,  # a first drive may also compile
        drives=results,
    )


def _judge(drive: Driven, outcome: Outcome, rules: Scoring, gives_scores: bool) -> _Judged:
    person = drive.scenario if drive.driver is None else drive.driver
    if outcome.levels is None:
        return _Judged(outcome, None, Scored(person, None, outcome.duration_s, outcome.lost_share), None)
    truth = ground_truth(outcome.levels, outcome.duration_s, rules)
    # A second without a score ranks lowest. Leaving it out would reward silence where the detector is unsure.
    scores = np.full(len(truth.alert), -np.inf, np.float32)
    if outcome.scores is not None:
        scores = np.fmax(scores, outcome.scores)
    by_class = (scores[truth.drowsy], scores[truth.alert]) if gives_scores else (None, None)
    scored = Scored(person, tally(truth, outcome.alarms, rules), outcome.duration_s, outcome.lost_share, *by_class)
    finding = None
    if len(outcome.reports):
        finding = ddaw.finding_in_scored_time(truth.scored_spans, outcome.reports, outcome.alarms, rules.warm_up)
    return _Judged(outcome, truth, scored, finding)


def _group(members: Sequence[_Judged], rules: Scoring) -> GroupResult:
    pool = Pool([each.scored for each in members])
    summary = pool.metrics()
    blind = blind_baselines([each.truth for each in members if each.truth], summary["false_alarms_per_hour"], rules)
    clean = [each.outcome.alarms_without_faults for each in members]
    faultless = metrics_for_alarms(members, clean, rules) if all(each is not None for each in clean) and blind else None
    return GroupResult(summary=summary, intervals=pool.intervals(), baselines=blind, without_faults=faultless)


def metrics_for_alarms(members: Sequence[_Judged], alarms: Iterable[Floats | None], rules: Scoring) -> Metrics:
    """The metrics of the same drives with other alarms."""
    pairs = zip(members, alarms, strict=True)
    return Pool(
        [Scored(0, tally(each.truth, spans, rules)) for each, spans in pairs if each.truth and spans is not None]
    ).metrics()


def _ddaw(members: Sequence[_Judged]) -> Ddaw | None:
    findings = [(each.scored.person, each.finding) for each in members if each.finding]
    gaps_s = [np.median(np.diff(each.outcome.reports[:, 0])) for each in members if len(each.outcome.reports) > 1]
    return ddaw.verdict(findings, float(max(gaps_s, default=0))) if findings else None


def _trade_off(members: Sequence[_Judged], rules: Scoring) -> list[OperatingPoint]:
    alert = np.concatenate(
        [[], *(each.scored.alert_scores[::10] for each in members if each.scored.alert_scores is not None)]
    )
    if not len(alert := alert[np.isfinite(alert)]):
        return []
    points = []
    for threshold in np.unique(np.quantile(alert, _THRESHOLDS)).tolist():
        alarms = (
            np.empty((0, 2)) if each.outcome.scores is None else spans_of(each.outcome.scores > threshold)
            for each in members
        )
        found = metrics_for_alarms(members, alarms, rules)
        if (rate := found["in_time_rate"]) is not None and (false := found["false_alarms_per_hour"]) is not None:
            points.append(OperatingPoint(threshold=threshold, in_time_rate=rate, false_alarms_per_hour=false))
    return points
