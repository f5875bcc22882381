"""From the outcomes of all drives to the results of a run."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...pipeline.detector import STATES
from ...pipeline.signals import Flags, Floats
from ...scenarios import Scoring
from ..workers import Broken
from . import ddaw, idle
from .baselines import PULSE_S, best_pulses, blind_baselines, metrics_for_alarms, on_from, pulses
from .drive_results import DriveResult, person_of
from .metrics import Pool, Scored, ScoredSeconds
from .moments import episode_moments, false_alarm_moments
from .outcome import Outcome
from .parity import parity_checks
from .rescoring import kss_changes
from .results import Ddaw, GroupResult, OperatingPoint, Results
from .run_record import Run
from .spans import spans_of
from .states import closure_tally
from .tally import false_alarm_spans, tally
from .timer import best_timer
from .truth import GroundTruth
from .understanding import misunderstandings

_TIMING = ("cpu_s", "steps")  # kept out of each drive's results, which then repeat exactly
_THRESHOLDS = (0, 0.5, 0.7, 0.8, 0.87, 0.92, 0.95, 0.97, 0.985, 0.993, 0.998, 1)  # quantiles of the score when alert


@dataclass(frozen=True)
class Driven:
    scenario: str
    driver: int | None
    digest: str
    outcome: Outcome | Broken
    world: str | None = None
    listed_as: str | None = None  # the person, by the index of a study
    on_road: bool = False  # a recording from the open road
    former_digests: tuple[str, ...] = ()

    @property
    def participant(self) -> str | None:
        return self.listed_as or (self.outcome.participant if isinstance(self.outcome, Outcome) else None)


@dataclass(frozen=True, eq=False)
class _Judged:
    outcome: Outcome
    scored: Scored
    truth: GroundTruth | None = None
    finding: ddaw.Finding | None = None
    idle_s: int = 0  # alert time that was left out
    whole_truth: GroundTruth | None = None  # with that time
    waiting: Flags | None = None  # each second; None if the detector never was

    def truth_for(self, alarms: Floats) -> GroundTruth:
        """The truth of a rated drive, had the detector raised these alarms."""
        assert self.whole_truth is not None
        if self.waiting is None:
            return self.whole_truth
        return idle.without(self.whole_truth, idle.while_quiet(self.waiting, alarms))


def assess(drives: Sequence[Driven], run: Run) -> Results:
    """A broken drive is left out of the metrics, and makes the verdict an error."""
    outcomes = [each.outcome for each in drives if isinstance(each.outcome, Outcome)]
    gives_scores = any(each.scores is not None for each in outcomes)
    names_states = any(each.namings is not None for each in outcomes)
    silence_is_a_decision = idle.speaks_only_to_warn(outcomes)
    groups: dict[str, list[_Judged]] = defaultdict(list)
    results = []
    for drive in drives:
        if isinstance(drive.outcome, Broken):
            results.append(_broken_result(drive, drive.outcome))
        else:
            judged = _judge(drive, drive.outcome, run.scoring, gives_scores, silence_is_a_decision)
            judged = _with_closures(judged, run.scoring, names_states, silence_is_a_decision)
            groups[drive.scenario].append(judged)
            results.append(_drive_result(drive, judged, run.scoring))

    scenarios = {name: _group(members, run.scoring) for name, members in groups.items()}
    members = [each for group in groups.values() for each in group]
    overall = next(iter(scenarios.values())) if len(scenarios) == 1 else _group(members, run.scoring)
    errors = len(drives) - len(outcomes)
    timed = [each.diagnostics for each in outcomes if "cpu_s" in each.diagnostics]
    costs_ms = [1000 * each["cpu_s"] / each["steps"] for each in timed]
    misunderstood = misunderstandings(results)
    return Results(
        verdict="error" if errors or misunderstood else "pass",
        reasons=[_left_out(results)] if errors else [],
        summary=overall.summary,
        intervals=overall.intervals,
        baselines=overall.baselines,
        scenarios=scenarios,
        checks=misunderstood + parity_checks(results),
        ddaw=_ddaw(members, overall, run.scoring, on_road=all(each.on_road for each in drives)),
        trade_off=_trade_off(members, run.scoring) if gives_scores else [],
        run=run,
        cpu_ms_per_step=float(np.median(costs_ms)) if costs_ms else None,  # a first drive may also compile
        drives=results,
    )


def _left_out(drives: Sequence[DriveResult]) -> str:
    broke = sum(drive.broke for drive in drives)
    undriven = sum(drive.status == "error" for drive in drives) - broke
    rest = f", no board was left for {undriven} more" if undriven else ""
    return f"{broke} of {len(drives)} drives broke{rest}, and the metrics leave them out."


def _judge(drive: Driven, outcome: Outcome, rules: Scoring, gives_scores: bool, silence_is_a_decision: bool) -> _Judged:
    person = person_of(drive.scenario, drive.driver, drive.participant)
    if outcome.levels is None:
        return _Judged(outcome, Scored(person, None, outcome.duration_s, outcome.lost_share))
    whole = outcome.truth(rules)
    waiting = idle.waiting_seconds(outcome, len(whole.alert), rules, silence_is_a_decision)
    idle_seconds = idle.while_quiet(waiting, outcome.alarms)
    truth = idle.without(whole, idle_seconds)
    scores = outcome.scores
    if scores is not None and idle_seconds.any():
        # The alert ones are left out, so a high score for noise would only ever be right.
        scores = np.where(idle_seconds, np.nan, scores)
    scored = Scored(
        person=person,
        tally=tally(truth, outcome.alarms, rules),
        duration_s=outcome.duration_s,
        lost_share=outcome.lost_share,
        scores=ScoredSeconds(scores, truth) if gives_scores else None,
    )
    finding = _finding(outcome, truth, outcome.alarms, rules)
    idle_s = int(np.count_nonzero(whole.alert & idle_seconds))
    return _Judged(outcome, scored, truth, finding, idle_s, whole, waiting if waiting.any() else None)


def _with_closures(judged: _Judged, rules: Scoring, names_states: bool, silence_is_a_decision: bool) -> _Judged:
    outcome = judged.outcome
    closures = closure_tally(outcome, rules, idle.idle_for_states(outcome, rules, silence_is_a_decision))
    if closures and not names_states:
        closures = closures.only_counts()
    return replace(judged, scored=replace(judged.scored, closures=closures))


def _broken_result(drive: Driven, broken: Broken) -> DriveResult:
    return DriveResult(
        scenario=drive.scenario,
        driver=drive.driver,
        world=drive.world,
        hash=drive.digest,
        former_hashes=tuple(each for each in drive.former_digests if each != drive.digest),
        participant=drive.participant,
        status="error",
        error=broken.cause,
        traceback=broken.trace or None,
        diagnostics=broken.diagnostics,
        board=broken.board,
        metrics=Pool([]).metrics(),
    )


def _drive_result(drive: Driven, judged: _Judged, rules: Scoring) -> DriveResult:
    outcome, truth = judged.outcome, judged.truth
    namings = [] if outcome.namings is None else outcome.namings.tolist()
    return DriveResult(
        scenario=drive.scenario,
        driver=drive.driver,
        world=drive.world,
        hash=drive.digest,
        former_hashes=tuple(each for each in drive.former_digests if each != drive.digest),
        participant=drive.participant,
        status="ok",
        duration_s=outcome.duration_s,
        alarms=outcome.alarms.tolist(),
        metrics=Pool([judged.scored]).metrics(),
        tally=judged.scored.tally,
        namings=tuple((start_s, end_s, STATES[int(depth) - 1]) for start_s, end_s, depth in namings),
        closures=judged.scored.closures,
        idle_s=judged.idle_s,
        slow_s=0 if outcome.slow is None else int(np.diff(outcome.slow).sum()),
        kss_from_s=None if outcome.levels is None else kss_changes(outcome.levels),
        missing_channels=outcome.missing_channels,
        notices=outcome.notices,
        ddaw=judged.finding,
        diagnostics={key: value for key, value in outcome.diagnostics.items() if key not in _TIMING},
        board=outcome.diagnostics.get("board"),
        road=outcome.road,
        vehicle=outcome.vehicle,
        events=dict(sorted(Counter(kind for kind, _, _ in outcome.marks).items())),
        episodes=episode_moments(outcome, truth) if truth else [],
        false_alarms=false_alarm_moments(outcome, false_alarm_spans(truth, outcome.alarms, rules)) if truth else [],
    )


def _group(members: Sequence[_Judged], rules: Scoring) -> GroupResult:
    pool = Pool([each.scored for each in members])
    summary = pool.metrics()
    truths = [each.truth for each in members if each.truth]
    without_faults = [
        alarms for each in members if each.truth and (alarms := each.outcome.alarms_without_faults) is not None
    ]
    all_had_faults = truths and len(without_faults) == len(truths)
    baselines = blind_baselines(truths, summary["false_alarms_per_hour"], rules)
    # The timer is a detector that always decides, so it pays for alarms in time in which this one was idle.
    if wholes := [each.whole_truth for each in members if each.whole_truth]:
        people = [each.scored.person for each in members if each.whole_truth]
        baselines = {"timer": best_timer(wholes, people, summary["false_alarms_per_hour"] or 0, rules)} | baselines
    return GroupResult(
        summary=summary,
        intervals=pool.intervals(),
        baselines=baselines,
        without_faults=metrics_for_alarms(truths, without_faults, rules) if all_had_faults else None,
    )


def _ddaw(members: Sequence[_Judged], overall: GroupResult, rules: Scoring, on_road: bool) -> Ddaw | None:
    """The road's limits are the laxer ones, so a run with any drive in a simulator does not get them."""
    rated = [each for each in members if each.finding]
    if not rated:
        return None
    gaps_s = [np.median(np.diff(each.outcome.reports[:, 0])) for each in rated if len(each.outcome.reports) > 1]

    def verdict(findings: Sequence[ddaw.Finding | None]) -> Ddaw:
        by_person = [(each.scored.person, found) for each, found in zip(rated, findings, strict=True) if found]
        return ddaw.verdict(by_person, float(max(gaps_s, default=0)), road=on_road)

    def passes(alarms: Sequence[Floats]) -> bool:
        pairs = zip(rated, alarms, strict=True)
        return bool(verdict([_finding(each.outcome, each.truth, spans, rules) for each, spans in pairs]).passed)

    truths = [each.truth for each in members if each.truth]
    rivals = _blind_rivals(overall, [each.outcome.duration_s for each in rated])
    rivals.append([best_pulses(truths, overall.summary["false_alarms"] or 0, rules)] * len(rated))
    return verdict([each.finding for each in rated]).model_copy(update={"blind_passes": any(map(passes, rivals))})


def _finding(outcome: Outcome, truth: GroundTruth | None, alarms: Floats, rules: Scoring) -> ddaw.Finding | None:
    """What the drive counts as by the EU-style rule, with these alarms. None if the driver gave no ratings."""
    if truth is None or not len(outcome.reports):
        return None
    return ddaw.finding_in_scored_time(truth.scored_spans, outcome.reports, truth.while_active(alarms), rules.warm_up)


def _blind_rivals(overall: GroupResult, lengths_s: Sequence[float]) -> list[list[Floats]]:
    """The alarms of blind detectors that raise no more false alarms than this one, for drives of these lengths."""
    own, blind = overall.summary, overall.baselines
    rivals = []
    if every_s := blind["periodic"].every_s:
        usual_length_s = max((own["alarm_share_of_alert_time"] or 0) * every_s, PULSE_S)
        rivals.append(pulses(every_s, lengths_s, usual_length_s))
    for each in (blind["always"], blind["clock"]):
        if (each.metrics["false_alarms"] or 0) <= (own["false_alarms"] or 0):
            rivals.append(on_from(each.after_s or 0.0, lengths_s))
    return rivals


def _trade_off(members: Sequence[_Judged], rules: Scoring) -> list[OperatingPoint]:
    alert = np.concatenate([[], *(each.scored.scores.alert()[::10].copy() for each in members if each.scored.scores)])
    if not len(alert := alert[np.isfinite(alert)]):
        return []
    rated = [each for each in members if each.truth]
    scores = [each.outcome.scores for each in rated]
    points = []
    for threshold in np.unique(np.quantile(alert, _THRESHOLDS)).tolist():
        alarms = [np.empty((0, 2)) if each is None else spans_of(each > threshold) for each in scores]
        found = metrics_for_alarms(map(_Judged.truth_for, rated, alarms), alarms, rules)
        if (rate := found["in_time_rate"]) is not None and (false := found["false_alarms_per_hour"]) is not None:
            points.append(OperatingPoint(threshold=threshold, in_time_rate=rate, false_alarms_per_hour=false))
    return points
