"""Two runs on the same drives: better, the same, mixed or worse, and on which drives."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from ...pipeline.detector import STATES
from ...scenarios import InputError
from ...scenarios.metrics import METRICS
from . import regressions
from .checks import ChangedDrive, Check, Comparison, ComparisonOutcome, Difference, Setback
from .differences import COMPARED, DELAY, Pair, differences, pool_of, worsening
from .drive_results import DriveName
from .metrics import CONFIDENCE, HOURLY_RATES
from .regressions import STATE_TOLERANCES, USUAL_TOLERANCES
from .rescoring import counted_alike
from .results import Results
from .run_record import Run

Key = tuple[str, int | None, str]  # scenario, driver, hash


def check_comparable(baseline: Results, path: Path, run: Run, drives: Sequence[Key]) -> None:
    """Differences mean something only on the very same drives, scored by the same rules."""
    old, new = baseline.run.conditions, run.conditions
    reasons = [f"its {name} is {old[name]}, not {new[name]}" for name in old if old[name] != new[name]]
    then, now = baseline.run.versions.get("generator"), run.versions.get("generator")
    if then != now and any(drive.driver is not None for drive in baseline.drives):  # a recording has no driver
        raise InputError(
            f"{path}: cannot be the baseline: its generator version is {then}, not {now}, so its drives are others; "
            "make a new one: run the baseline's detector again with this version of drowsebench"
        )
    reasons += _other_worlds(baseline.run, run)
    theirs, ours = _hashes(each.key for each in baseline.drives), _hashes(drives)
    for key in theirs | ours:
        drive = DriveName(scenario=key[0], driver=key[1])
        if key not in ours:
            reasons.append(f"it has {drive.label}, which this run has not")
        elif key not in theirs:
            reasons.append(f"it has no {drive.label}")
        elif ours[key] != theirs[key]:
            reasons.append(f"the scenario or recording {drive.scenario} has changed")
    reasons += [f"{drive.label} broke in it" for drive in baseline.drives if drive.status == "error"]
    if baseline.verdict == "error":
        reasons.append("it ended in an error")
    if reasons:
        raise InputError(f"{path}: cannot be the baseline: {reasons[0]}; make a new one on the same drives")


def _hashes(drives: Iterable[Key]) -> dict[tuple[str, int | None], set[str]]:
    """Of each scenario and driver, in all its worlds."""
    found = defaultdict(set)
    for scenario, driver, digest in drives:
        found[scenario, driver].add(digest)
    return dict(found)


def _other_worlds(old: Run, new: Run) -> list[str]:
    """Several worlds are paired by name. One alone may have been renamed."""
    theirs, ours = old.world_hashes, new.world_hashes
    several = old.world_options or new.world_options
    if not several and (not theirs or not ours or set(theirs.values()) == set(ours.values())):
        return []
    if theirs.keys() != ours.keys():
        return [f"it was driven in {', '.join(theirs) or 'no world'}, and this run in {', '.join(ours) or 'none'}"]
    return [f"the world {name} has changed" for name in ours if ours[name] != theirs[name]]


def compare_results(
    baseline: Results, results: Results, given: Mapping[str, float], exact: bool
) -> tuple[Comparison, list[Check]]:
    """`given` are the user's own tolerances."""
    has_states = baseline.names_states or results.names_states
    usual = USUAL_TOLERANCES | (STATE_TOLERANCES if has_states else {})
    rules, tolerances = results.run.scoring, {**usual, **given}
    pairs = _paired(baseline, results)
    found, checks, failed = [], [], set[tuple[str, str | None]]()
    for difference, members in _all_differences(pairs, tolerances):
        if COMPARED[difference.metric].state and (difference.metric, None) in failed:
            continue  # it has failed overall, and each scenario would only say so again
        if difference.metric in tolerances:
            checks.append(regressions.within_tolerance(difference, tolerances[difference.metric], members, rules))
            difference = difference.model_copy(update={"passed": checks[-1].passed})
            if not difference.passed:
                failed.add((difference.metric, difference.scenario))
        found.append(difference)
    overall = {each.metric: each for each in found if each.scenario is None}
    checks += _not_compared(pairs, overall, usual, given, exact)
    alert_time = regressions.alert_time_kept(pairs)
    checks += [alert_time, *regressions.each_driver(pairs, tolerances)]
    if has_states and not any(COMPARED[metric].state for metric, scenario in failed if scenario is None):
        checks += regressions.states_kept(pairs, tolerances)  # after such a failure, these would only say so again
    if strict := [pair for pair in pairs if exact or pair.lacks_truth]:
        checks.append(regressions.same_alarms(strict))
    changed = [pair for pair in pairs if pair.has_changed]
    comparison = Comparison(
        baseline=baseline.run.detector,
        baseline_params=baseline.run.params,
        outcome=_outcome(overall, checks, tolerances) if alert_time.passed else "worse",
        differences=found,
        changed_drives=len(changed),
        worse_drives=_setbacks(pairs, results.run, tolerances, exact),
        before=[_as_it_was(pair) for pair in changed],
    )
    return comparison, checks


def _as_it_was(pair: Pair) -> ChangedDrive:
    old, new = pair
    return ChangedDrive(
        scenario=new.scenario,
        driver=new.driver,
        world=new.world,
        alarms=old.alarms,
        tally=old.tally,
        namings=old.namings,
        closures=old.closures,
    )


def _paired(baseline: Results, results: Results) -> list[Pair]:
    """Who drove is as the later run has it, so that both are resampled alike."""
    whose = {drive.key: {"participant": drive.participant} for drive in results.drives}
    before = {drive.key: drive.model_copy(update=whose.get(drive.key)) for drive in baseline.drives}
    rules = results.run.scoring
    return [
        Pair(old=counted_alike(before[new.key], new, rules), new=counted_alike(new, before[new.key], rules))
        for new in results.drives
    ]


def _all_differences(pairs: list[Pair], tolerances: Mapping[str, float]) -> list[tuple[Difference, list[Pair]]]:
    """Every metric of alarms overall, and each gated one also in each scenario, with the drives that it is about."""
    by_scenario = defaultdict(list)
    for pair in pairs:
        by_scenario[pair.new.scenario].append(pair)
    names = [name for name, metric in COMPARED.items() if name in tolerances or not metric.is_of_closures]
    found = [(each, pairs) for each in differences(pairs, None, names, CONFIDENCE)]
    if len(by_scenario) > 1:
        # Bonferroni: all the scenarios together raise a false alarm no more often than one test would.
        confidence = 1 - (1 - CONFIDENCE) / (len(by_scenario) * len(tolerances))
        for name, members in by_scenario.items():
            found += [(each, members) for each in differences(members, name, tolerances, confidence)]
    return found


def _not_compared(
    pairs: Sequence[Pair], overall: Mapping[str, Difference], usual: Collection[str], given: Iterable[str], exact: bool
) -> list[Check]:
    """A gate must not vanish with its metric: not one that the user asked for, nor one that the baseline met."""
    before = pool_of(pair.old for pair in pairs).metrics()
    expected = dict.fromkeys([*given, *(name for name in usual if before.get(name) is not None)])
    checks = [regressions.undefined(name) for name in expected if name not in overall]
    if not (checks or exact or overall.keys() & usual) and all(pair.new.tally for pair in pairs):
        detail = "Nothing was compared with the baseline run, as there is no episode and no alert time."
        checks.append(Check(name="something was compared", passed=False, detail=detail, kind="baseline"))
    return checks


def _outcome(
    overall: Mapping[str, Difference], checks: Sequence[Check], tolerances: Mapping[str, float]
) -> ComparisonOutcome:
    def improved(name: str, by: float) -> bool:
        each = overall.get(name)
        return bool(each and -worsening(name, each.change) > by and max(worsening(name, x) for x in each.interval) < 0)

    is_better = any(improved(name, tolerance) for name, tolerance in tolerances.items())
    if all(check.passed for check in checks):
        return "better" if is_better else "same"
    # Silence has fewer false alarms, and an alarm that is always on is more often in time. Neither is better overall.
    traded = any(
        name in overall and not overall[name].passed for name in ("in_time_rate", "false_alarms_per_hour")
    ) and not improved("balanced_accuracy", 0)
    # Nor is it a gain to name fewer states falsely by naming none, or to detect more by naming them all the time.
    states_failed = any(not each.passed and each.metric in METRICS and METRICS[each.metric].state for each in checks)
    alarms_improved = any(improved(name, by) for name, by in tolerances.items() if not COMPARED[name].state)
    return "mixed" if (alarms_improved if states_failed else is_better) and not traded else "worse"


def _setbacks(pairs: Sequence[Pair], run: Run, tolerances: Mapping[str, float], exact: bool) -> list[Setback]:
    """The drives that got worse, the worst first."""
    setbacks = []
    for pair in sorted(pairs, key=_severity, reverse=True):
        if how := _what_got_worse(pair, tolerances, exact):
            drive = pair.new
            replay = run.replay_command(drive)
            setbacks.append(
                Setback(scenario=drive.scenario, driver=drive.driver, world=drive.world, how=how, replay=replay)
            )
    return setbacks


def _lost_warnings(pair: Pair) -> int:
    return sum(
        (old.in_time and not new.in_time) or (old.latency_s is not None and new.latency_s is None)
        for old, new in pair.episodes
    )


def _severity(pair: Pair) -> float:
    longer = max(pair.change("alarm_share_of_alert_time"), 0)
    false = sum(max(pair.change(name), 0) for name, _ in HOURLY_RATES.values())
    lost_closures = sum(max(-pair.change(f"{state}_detected"), 0) for state in STATES)
    return 10 * (_lost_warnings(pair) + longer) + false + lost_closures + max([0, *pair.delays_s]) / 300


def _states_that_got_worse(pair: Pair, tolerances: Mapping[str, float]) -> Iterator[str]:
    before, after = pair.old.metrics, pair.new.metrics
    for state in STATES if pair.old.closures and pair.old.namings != pair.new.namings else ():
        detected, false = f"{state}_detected", f"{state}_false_events"
        if pair.change(detected) < 0:
            yield f'closures detected as "{state}" went from {before[detected]} to {after[detected]}'
        if (delay_s := max(pair.state_delays_s(state), default=0.0)) > tolerances[f"{state}_latency_median_s"]:
            yield f'"{state}" is named up to {delay_s:.2f} s later'
        if pair.change(false) > 0:
            yield f'false "{state}" events went from {before[false]} to {after[false]}'


def _what_got_worse(pair: Pair, tolerances: Mapping[str, float], exact: bool) -> str:
    """In words; empty if nothing did."""
    before, after, share = pair.old.metrics, pair.new.metrics, "alarm_share_of_alert_time"
    words = []
    if before["in_time"] != after["in_time"] and _lost_warnings(pair):
        words.append(f"episodes warned in time went from {before['in_time']} to {after['in_time']}")
    elif lost := _lost_warnings(pair):
        words.append(f"{lost} of its {len(pair.episodes)} episodes had a warning that is now late or missing")
    if overtaken := sum(old.before_departure and not new.before_departure for old, new in pair.episodes):
        words.append(f"{overtaken} of its warnings no longer came before the lane departure")
    if max(pair.delays_s, default=0.0) > tolerances[DELAY.name]:
        old_s, new_s = max(pair.latencies_s, key=lambda both: both[1] - both[0])
        words.append(f"a warning's latency went from {old_s:+,.0f} s to {new_s:+,.0f} s")
    if pair.change("false_alarms") > 0:
        words.append(f"false alarms went from {before['false_alarms']} to {after['false_alarms']}")
    if pair.change(share) > tolerances[share]:
        words.append(f"alert time in alarm went from {before[share] or 0:.1%} to {after[share]:.1%}")
    words += _states_that_got_worse(pair, tolerances)
    if not words and (exact or pair.lacks_truth) and pair.has_changed:
        old, new = pair
        what, was, now = (
            ("alarms", old.alarms, new.alarms) if old.alarms != new.alarms else ("states", old.namings, new.namings)
        )
        words.append(f"its {what} changed; there were {len(was)}, and are {len(now)}")
    return "; ".join(words)
