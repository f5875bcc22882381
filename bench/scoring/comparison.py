"""Two runs on the same drives: better, the same or worse, and on which drives."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from ...pipeline.signals import Floats
from ...scenarios import InputError
from ...scenarios.files import choices
from ...scenarios.limits import metric_value
from .metrics import CONFIDENCE, Pool, Scored, finite, percentiles
from .results import Check, Comparison, Difference, DriveResult, Results, Run, Setback

Key = tuple[str, int | None, str]  # scenario, driver, hash
Pair = tuple[DriveResult, DriveResult]

DELAY = "delay_s"  # the median change of latency, over the episodes that both runs detect
TOLERANCES = {"in_time_rate": 0.05, "false_alarms_per_hour": 0.25, DELAY: 30.0}
UNSETTLED = ". That is worse, but within chance: more drivers would settle it"
# For each metric that has a direction: +1 if more is worse.
WORSE = dict.fromkeys(("in_time_rate", "accuracy", "balanced_accuracy", "recall", "precision"), -1) | dict.fromkeys(
    (
        "false_alarms_per_hour",
        DELAY,
        "latency_median_s",
        "latency_p90_s",
        "alarm_share_of_alert_time",
        "signal_lost_share",
    ),
    1,
)


def parse_tolerances(given: Iterable[str]) -> dict[str, float]:
    tolerances = dict(TOLERANCES)
    for text in given:
        metric, _, value = (part.strip() for part in text.partition("="))
        if metric not in WORSE:
            raise InputError(f"--tolerance: got {metric!r}; {choices(metric, WORSE)}")
        tolerances[metric] = metric_value(metric, value)
    return tolerances


def check_comparable(baseline: Results, path: Path, run: Run, drives: Sequence[Key]) -> None:
    """Differences mean something only on the very same drives, scored by the same rules."""
    old, new = (
        {"seed": each.seed, "generator version": each.versions.get("generator")}
        | {f"scoring rule {name}": value for name, value in each.scoring}
        for each in (baseline.run, run)
    )
    theirs, ours = ({key[:2]: key[2] for key in keys} for keys in ([each.key for each in baseline.drives], drives))
    reasons = [f"its {name} is {old[name]}, not {new[name]}" for name in old if old[name] != new[name]]
    for key in theirs | ours:
        label = key[0] if key[1] is None else f"{key[0]}, driver {key[1]}"
        if key not in ours or key not in theirs:
            reasons.append(f"it has {label}, which this run has not" if key in theirs else f"it has no {label}")
        elif ours[key] != theirs[key]:
            reasons.append(f"the scenario or recording {key[0]} has changed")
    reasons += [f"{drive.label} broke in it" for drive in baseline.drives if drive.status == "error"]
    if reasons:
        raise InputError(f"{path}: cannot be the baseline: {reasons[0]}; make a new one on the same drives")


def compare_results(
    baseline: Results, results: Results, tolerances: Mapping[str, float], exact: bool
) -> tuple[Comparison, list[Check]]:
    before = {drive.key: drive for drive in baseline.drives}
    pairs = [(before[drive.key], drive) for drive in results.drives]
    by_scenario = defaultdict(list)
    for pair in pairs:
        by_scenario[pair[1].scenario].append(pair)

    differences = _differences(pairs, None, WORSE, CONFIDENCE)
    if len(by_scenario) > 1:
        # Bonferroni: all the scenarios together raise a false alarm no more often than one test would.
        confidence = 1 - (1 - CONFIDENCE) / (len(by_scenario) * len(tolerances))
        for name, members in by_scenario.items():
            differences += _differences(members, name, tolerances, confidence)
    gated = [each for each in differences if each.metric in tolerances]
    checks = [_check(each, tolerances[each.metric]) for each in gated]
    checks.append(_nobody_lost(pairs))

    strict = [pair for pair in pairs if exact or pair[1].tally is None]  # without a KSS, only alarms can be compared
    if strict:
        count = sum(old.alarms != new.alarms for old, new in strict)
        detail = f"the alarms changed in {count} of {len(strict)} drives"
        checks.append(Check(name="same alarms", passed=not count, detail=detail))
    changed = sum(old.alarms != new.alarms for old, new in pairs)
    setbacks = [
        Setback(scenario=new.scenario, driver=new.driver, how=how, replay=results.run.replay_command(new))
        for _, how, new in sorted(
            ((*_setback(old, new, tolerances[DELAY], exact or new.tally is None), new) for old, new in pairs),
            key=lambda each: -each[0],
        )
        if how
    ]
    better = any(_moved(each, tolerances[each.metric], -1) for each in gated if each.scenario is None)
    outcome = "worse" if not all(check.passed for check in checks) else "better" if better else "same"
    fields = {"outcome": outcome, "differences": differences, "changed_drives": changed, "worse_drives": setbacks}
    return Comparison.model_validate(fields | {"baseline": baseline.run.detector}), checks


def _differences(
    pairs: Sequence[Pair], scenario: str | None, metrics: Iterable[str], confidence: float
) -> list[Difference]:
    """Each resample draws the same drivers for both runs."""
    old, new = (
        Pool([Scored(d.person, d.tally, d.duration_s or 0, d.metrics["signal_lost_share"]) for d in side])
        for side in zip(*pairs, strict=True)
    )
    delays_s, owners = np.reshape(
        sorted((delay, new.people[pair[1].person]) for pair in pairs for delay in _delays_s(*pair)), (-1, 2)
    ).T

    def changes(weights: Floats) -> dict[str, Floats]:
        before, after = old.weighed(weights), new.weighed(weights)
        with np.errstate(invalid="ignore"):
            change = {name: after[name] - before[name] for name in after}
        return change | {DELAY: _weighted_median(delays_s, weights[:, owners.astype(np.int64)])}

    if not any(drive.tally for _, drive in pairs):
        return []
    everyone = np.ones((1, len(new.people)))
    point, before, after = changes(everyone), old.weighed(everyone), new.weighed(everyone)
    batches = [changes(weights) for weights in new.resamples()]
    differences = []
    for name in metrics:
        if not np.isnan(change := point[name][0]):
            low, high = percentiles(np.concatenate([batch[name] for batch in batches]), confidence)
            values = [finite(side[name][0]) if name in side else None for side in (before, after)]
            differences.append(
                Difference(
                    metric=name,
                    scenario=scenario,
                    before=values[0],
                    after=values[1],
                    change=_big(change),
                    interval=(_big(low), _big(high)),
                )
            )
    return differences


def _big(value: float) -> float:
    """A latency that turned into a miss has changed by more than any drive lasts."""
    return float(np.clip(value, -1e6, 1e6))


def _weighted_median(ordered: Floats, weights: Floats) -> Floats:
    reached, half = np.cumsum(weights, axis=1), weights.sum(axis=1, keepdims=True) / 2
    padded = np.append(ordered, np.nan)
    median: Floats = (padded[(reached < half).sum(axis=1)] + padded[(reached <= half).sum(axis=1)]) / 2
    return median


def _delays_s(old: DriveResult, new: DriveResult) -> list[float]:
    both = zip(old.tally.episodes, new.tally.episodes, strict=False) if old.tally and new.tally else ()
    return [b.latency_s - a.latency_s for a, b in both if a.latency_s is not None and b.latency_s is not None]


def _moved(difference: Difference, tolerance: float, way: int) -> bool:
    """Whether it got worse (way 1) or better (-1), beyond the tolerance and beyond chance."""
    sign = way * WORSE[difference.metric]
    least = round(min(sign * end for end in difference.interval), 9)
    if difference.scenario is not None:
        # Retraining alone trades one scenario against another, so there the whole interval must pass the tolerance.
        return least > tolerance
    # The overall delay needs no test: the same episodes are compared, and a minute hides easily in the other metrics.
    return round(sign * difference.change, 9) > tolerance and (difference.metric == DELAY or least > 0)


def _check(difference: Difference, tolerance: float) -> Check:
    name = difference.metric + (f" in {difference.scenario}" if difference.scenario else "")
    low, high = difference.interval
    detail = f"{name} changed by {difference.change:+.3g} ({low:+.3g} to {high:+.3g}); tolerance: {tolerance:g}"
    passed = not _moved(difference, tolerance, 1)
    if passed and WORSE[difference.metric] * difference.change > tolerance + 1e-9:
        detail += UNSETTLED
    return Check(name=f"{name} against the baseline", passed=passed, detail=detail)


def _nobody_lost(pairs: Sequence[Pair]) -> Check:
    before, after = Counter[object](), Counter[object]()
    for old, new in pairs:
        before[old.person] += int(old.metrics["in_time"] or 0)
        after[new.person] += int(new.metrics["in_time"] or 0)
    lost = [str(person) for person, count in before.items() if count >= 2 and not after[person]]
    detail = f"drivers who fell from two or more timely warnings to none: {', '.join(lost) or 'none'}"
    return Check(name="no driver lost", passed=not lost, detail=detail)


def _setback(old: DriveResult, new: DriveResult, delay_tolerance_s: float, exact: bool) -> tuple[float, str]:
    """How badly a drive got worse, and in words how. The words are empty if it did not."""
    both = zip(old.tally.episodes, new.tally.episodes, strict=False) if old.tally and new.tally else ()
    lost = sum((a.in_time and not b.in_time) or (a.latency_s is not None and b.latency_s is None) for a, b in both)
    extra = int((new.metrics["false_alarms"] or 0) - (old.metrics["false_alarms"] or 0))
    delay_s = max(_delays_s(old, new), default=0.0)
    words = [
        *[f"warnings now late or missing: {lost}"] * (lost > 0),
        *[f"{delay_s:.0f} s later"] * (delay_s > delay_tolerance_s),
        *[f"false alarms {old.metrics['false_alarms']} to {new.metrics['false_alarms']}"] * (extra > 0),
    ]
    return 10 * lost + max(extra, 0) + delay_s / 300, "; ".join(words) or "alarms changed" * (
        exact and old.alarms != new.alarms
    )
