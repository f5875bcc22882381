"""The rules by which a run fails against its baseline.

A change beyond its tolerance fails even where chance could explain it. In a single scenario the whole interval must lie
beyond the tolerance, after Bonferroni's correction, because retraining alone trades one scenario against another. A
tolerance that the user gave fails if either run lacks its metric, and a usual one if only the baseline has it.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import median

from ...pipeline.detector import STATES, State
from ...scenarios import InputError, Scoring
from ...scenarios.files import choices
from ...scenarios.limits import metric_value
from ...scenarios.metrics import METRICS
from .checks import Check, Difference
from .differences import COMPARED, DELAY, Pair, pool_of, worsening
from .drive_results import DriveResult
from .metrics import HOURLY_RATES, SHARES, Metrics
from .sentences import amount, change_sentence, subject_words

USUAL_TOLERANCES = {
    "in_time_rate": 0.05,
    "false_alarms_per_hour": 0.25,
    "alarm_share_of_alert_time": 0.01,
    DELAY.name: 30.0,
}
# These hold too where either run names states.
STATE_TOLERANCES = {
    f"{state}_{name}": tolerance
    for state in STATES
    for name, tolerance in {"detected_rate": 0.05, "latency_median_s": 0.1, "false_per_hour": 0.25}.items()
}
# A driver is flooded by this many more false alarms, if the metric also rises this far for that driver.
_FLOODS = {"false_alarms_per_hour": (5, 3.0), "alarm_share_of_alert_time": (2, 0.5)}
_MOST_DELAYED = 0.1  # of a state's closures, by over twice the tolerance of its median latency
_MOST_NAMED = 10  # drivers in one reason


def parse_tolerances(given: Iterable[str]) -> dict[str, float]:
    """Those that the user gave, by metric."""
    tolerances: dict[str, float] = {}
    for text in given:
        name, _, typed = (part.strip() for part in text.partition("="))
        if name not in COMPARED:
            raise InputError(f"--tolerance: got {name!r}; {choices(name, COMPARED)}")
        value = metric_value(COMPARED[name], typed)
        if tolerances.setdefault(name, value) != value:
            raise InputError(f"--tolerance {name}: got both {tolerances[name]:g} and {value:g}; give it once")
    return tolerances


def within_tolerance(difference: Difference, tolerance: float, pairs: Sequence[Pair], rules: Scoring) -> Check:
    """`pairs` are the drives that the difference is about."""
    metric = difference.metric
    if difference.scenario is None:
        beyond = worsening(metric, difference.change) > tolerance
    else:
        # Retraining alone trades one scenario against another, so there the whole interval must pass the tolerance.
        beyond = min(worsening(metric, end) for end in difference.interval) > tolerance
    excused = beyond and _one_event_alone(difference, tolerance, pairs, rules)
    detail = change_sentence(difference, tolerance, _median_latencies_s(pairs))
    if excused:
        one = "closure or false event" if COMPARED[metric].is_of_closures else "episode or false alarm"
        detail += f" One {one} alone did that, which is not enough to fail: use more drivers."
    elif beyond and difference.drivers_to_settle and difference.scenario is None:
        detail += f" Chance could explain that: about {difference.drivers_to_settle} drivers would settle it."
    return Check(
        name=f"{difference.label} against the baseline",
        passed=excused or not beyond,
        detail=detail,
        kind="baseline",
        excused=excused,
        metric=metric,
        scenario=difference.scenario,
    )


def undefined(metric: str) -> Check:
    what = subject_words(COMPARED[metric])
    detail = f"{what} is undefined in this run or in the baseline run, so its tolerance cannot hold."
    return Check(name=f"{metric} against the baseline", passed=False, detail=detail, kind="baseline", metric=metric)


def same_alarms(pairs: Sequence[Pair]) -> Check:
    count = sum(pair.has_changed for pair in pairs)
    or_states = " or states" if any(pair.old.namings != pair.new.namings for pair in pairs) else ""
    detail = f"The alarms{or_states} changed in {count} of {len(pairs)} drives."
    return Check(name="same alarms", passed=not count, detail=detail, kind="baseline")


def alert_time_kept(pairs: Sequence[Pair]) -> Check:
    """A detector that decides for much less of the time has had less occasion for false alarms."""
    before_h, after_h = _alert_hours(pairs)
    before, after = (amount(METRICS["alert_hours"], hours) for hours in (before_h, after_h))
    return Check(
        name="alert time kept",
        passed=after_h >= before_h / 2,
        detail=f"The alert time in which the detector could decide went from {before} to {after}. Half must be left.",
        kind="baseline",
        metric="alert_hours",
    )


def each_driver(pairs: Sequence[Pair], tolerances: Mapping[str, float]) -> list[Check]:
    """An average can hide that a detector has become useless for one driver."""
    lost, flooded = {}, {}
    for person, own in _by_person(pairs).items():
        before, after = pool_of(pair.old for pair in own).metrics(), pool_of(pair.new for pair in own).metrics()
        if (before["in_time"] or 0) >= 2 and not after["in_time"]:
            lost[person] = f"from {before['in_time']} to 0"
        if _is_flooded(before, after, tolerances):
            flooded[person] = f"from {before['false_alarms']} to {after['false_alarms']}"
    return [
        _of_drivers("no driver lost", "in_time", "Every timely warning was lost for", lost),
        _of_drivers("no driver flooded", "false_alarms", "False alarms now flood", flooded),
    ]


def states_kept(pairs: Sequence[Pair], tolerances: Mapping[str, float]) -> list[Check]:
    """A share can hide that one driver has lost a state, and a median that many closures are named late."""
    lost = {}
    for person, own in _by_person(pairs).items():
        counts = {state: [_total(side, f"{state}_detected") for side in zip(*own, strict=True)] for state in STATES}
        if gone := [f'"{state}" from {old:g} to 0' for state, (old, new) in counts.items() if old >= 2 and not new]:
            lost[person] = ", ".join(gone)
    return [
        _of_drivers("no driver lost a state", "microsleep_detected", "A state is no longer detected for", lost),
        *(_few_delayed(state, pairs, 2 * tolerances[f"{state}_latency_median_s"]) for state in STATES),
    ]


def _few_delayed(state: State, pairs: Sequence[Pair], most_s: float) -> Check:
    """One closure alone does not fail it."""
    delays_s = [delay_s for pair in pairs for delay_s in pair.state_delays_s(state)]
    delayed = sum(delay_s > most_s for delay_s in delays_s)
    return Check(
        name=f"few {state} states delayed",
        passed=delayed <= max(_MOST_DELAYED * len(delays_s), 1),
        detail=f'Of the {len(delays_s)} closures that both runs detect as "{state}", {delayed} are now named over '
        f"{most_s:g} s later. At most {_MOST_DELAYED:.0%} may be.",
        kind="baseline",
        metric=f"{state}_latency_median_s",
    )


def _by_person(pairs: Sequence[Pair]) -> dict[int | str, list[Pair]]:
    by_person = defaultdict(list)
    for pair in pairs:
        by_person[pair.new.person].append(pair)
    return by_person


def _total(drives: Iterable[DriveResult], metric: str) -> float:
    return sum(drive.metrics.get(metric) or 0 for drive in drives)


def _of_drivers(name: str, metric: str, opening: str, changes: Mapping[int | str, str]) -> Check:
    """It fails if there are any `changes`, which are in words for each driver or recording."""
    named = [f"driver {who} ({how})" if isinstance(who, int) else f"{who} ({how})" for who, how in changes.items()]
    if len(named) > _MOST_NAMED:
        named[_MOST_NAMED:] = [f"and {len(named) - _MOST_NAMED} more"]
    detail = f"{opening} {', '.join(named) or 'no driver'}."
    return Check(name=name, passed=not changes, detail=detail, kind="baseline", metric=metric, people=list(changes))


def _median_latencies_s(pairs: Sequence[Pair]) -> tuple[float, float] | None:
    """In the baseline and now, over the episodes that both runs detect."""
    both = [each for pair in pairs for each in pair.latencies_s]
    return (median(old for old, _ in both), median(new for _, new in both)) if both else None


def _is_flooded(before: Metrics, after: Metrics, tolerances: Mapping[str, float]) -> bool:
    def rise(metric: str) -> float:
        return (after[metric] or 0) - (before[metric] or 0)

    for metric, (fewest_more, least_rise) in _FLOODS.items():
        widening = max(tolerances[metric] / USUAL_TOLERANCES[metric], 1)  # a wider tolerance holds for each driver too
        if rise("false_alarms") >= fewest_more and rise(metric) >= least_rise * widening:
            return True
    return False


def _one_event_alone(difference: Difference, tolerance: float, pairs: Sequence[Pair], rules: Scoring) -> bool:
    """Whether one episode or one false alarm takes the change beyond its tolerance, and the rest does not."""
    if COMPARED[difference.metric].is_of_closures:
        return _one_closure_alone(difference, pairs)
    had_warnings, has_warnings = (any(drive.metrics["in_time"] for drive in side) for side in zip(*pairs, strict=True))
    if difference.scenario is None and had_warnings and not has_warnings:
        return False
    match difference.metric:
        case "in_time_rate":
            return sum(pair.change("in_time") for pair in pairs) == -1
        case "warned_before_departure_rate":
            return sum(pair.change("warned_before_departure") for pair in pairs) == -1
        case "false_alarms_per_hour":
            return sum(pair.change("false_alarms") for pair in pairs) == 1
        case "alarm_share_of_alert_time":
            alert_s = sum(pair.new.tally.alert_s for pair in pairs if pair.new.tally)
            alone = max(_growth_by_one_alarm_s(pair, rules) for pair in pairs) / alert_s
            return round(difference.change - alone, 9) <= tolerance < alone
        case DELAY.name:
            *rest, _ = sorted(delay_s for pair in pairs for delay_s in pair.delays_s)
            return not rest or median(rest) <= tolerance
        case "signal_lost_share":
            return False
    return sum(map(_changed_events, pairs)) == 1


def _one_closure_alone(difference: Difference, pairs: Sequence[Pair]) -> bool:
    """Whether the change is one closure lost or one false event gained. To lose the only one detected is no excuse."""
    if difference.metric in SHARES:
        count, _ = SHARES[difference.metric]
        return sum(pair.change(count) for pair in pairs) == -1 and bool(difference.after)
    if difference.metric in HOURLY_RATES:
        count, _ = HOURLY_RATES[difference.metric]
        return sum(pair.change(count) for pair in pairs) == 1
    return False


def _alert_hours(pairs: Sequence[Pair]) -> list[float]:
    """In the baseline, and now."""
    return [_total(side, "alert_hours") for side in zip(*pairs, strict=True)]


def _growth_by_one_alarm_s(pair: Pair, rules: Scoring) -> float:
    """The most of a drive's added time in false alarm that can be due to a single one."""
    if not (pair.old.tally and pair.new.tally):
        return 0.0
    longest_s = max((end_s - start_s for start_s, end_s in set(pair.new.alarms) - set(pair.old.alarms)), default=0.0)
    return min(pair.new.tally.alert_alarm_s - pair.old.tally.alert_alarm_s, longest_s, rules.false_alarm_span)


def _changed_events(pair: Pair) -> float:
    """At least how many of a drive's episodes and false alarms have changed."""
    if pair.old.tally == pair.new.tally:
        return 0
    old_alarms, new_alarms = set(pair.old.alarms), set(pair.new.alarms)
    counted = sum(old != new for old, new in pair.episodes) + abs(pair.change("false_alarms"))
    return max(counted, len(old_alarms - new_alarms), len(new_alarms - old_alarms), 1)
