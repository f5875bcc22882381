"""A run in several worlds. Each is scored by itself, as the same driver in five worlds is not five people."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from ...scenarios.metrics import METRICS
from .assessment import Driven, assess
from .attribution import find_causes
from .checks import Check, Comparison, ComparisonOutcome
from .drive_results import DriveResult
from .metrics import HOURLY_RATES, SHARES, Metrics
from .outcome import Outcome
from .record import ShortList
from .results import Ddaw, GroupResult, Results, WorldResult
from .run_record import Run

# A count comes from the same world as the rate that is made of it.
_RATE_OF = {count: rate for rate, counts in reversed((SHARES | HOURLY_RATES).items()) for count in counts}
_RATE_OF["microsleep_alarmed_by_chance"] = "microsleep_alarmed_rate"


def assess_worlds(drives: Sequence[Driven], run: Run) -> Results:
    """The results of a run. With several worlds, each figure outside `worlds` is that of the world where it is worst.

    The drives of one world must come together, in the order of the run's worlds.
    """
    results = _with_traits(_figures(drives, run), drives)
    return results.model_copy(update={"causes": find_causes(drives, run.scoring)})


def _with_traits(results: Results, drives: Sequence[Driven]) -> Results:
    """A driver's traits are stored once, and with a drive only those that differ in it."""
    own = [each.outcome.traits if isinstance(each.outcome, Outcome) else {} for each in drives]
    seen: dict[int, Counter[tuple[tuple[str, float], ...]]] = defaultdict(Counter)
    for drive, traits in zip(drives, own, strict=True):
        if traits and drive.driver is not None:
            seen[drive.driver][tuple(traits.items())] += 1
    usual = {driver: dict(counts.most_common(1)[0][0]) for driver, counts in seen.items()}
    stored: ShortList[DriveResult] = ShortList()
    for result, traits in zip(results.drives, own, strict=True):
        known = {} if result.driver is None else usual.get(result.driver, {})
        other = {name: value for name, value in traits.items() if known.get(name) != value}
        stored.append(result.model_copy(update={"other_traits": other}))
    return results.model_copy(update={"traits": usual, "drives": stored})


def _figures(drives: Sequence[Driven], run: Run) -> Results:
    if not run.world_options:
        results = assess(drives, run)
        shared = drives[0].world if len({each.world for each in drives}) == 1 else None
        return results.model_copy(update={"worlds": {shared: _world_result(results)} if shared else {}})
    parts = {name: assess([each for each in drives if each.world == name], run) for name in run.world_options}
    worlds = {name: _world_result(part) for name, part in parts.items()}
    overall = _worst_group(list(worlds.values()))
    scenarios = dict.fromkeys(name for part in parts.values() for name in part.scenarios)
    return Results(
        verdict="error" if any(part.verdict == "error" for part in parts.values()) else "pass",
        reasons=[f"In the world {name}: {reason}" for name, part in parts.items() for reason in part.reasons],
        summary=overall.summary,
        intervals=overall.intervals,
        baselines=overall.baselines,
        scenarios={
            name: _worst_group([part.scenarios[name] for part in parts.values() if name in part.scenarios])
            for name in scenarios
        },
        worlds=worlds,
        checks=[check_in(name, check) for name, part in parts.items() for check in part.checks],
        ddaw=_worst_ddaw([part.ddaw for part in parts.values() if part.ddaw]),
        trade_off=worlds[weakest_world(worlds)].trade_off,
        run=run,
        cpu_ms_per_step=max((part.cpu_ms_per_step for part in parts.values() if part.cpu_ms_per_step), default=None),
        drives=[drive for part in parts.values() for drive in part.drives],
    )


def weakest_world(worlds: Mapping[str, GroupResult]) -> str:
    """The one with the fewest timely warnings and, among equals, the most false alarms."""
    order = ("in_time_rate", "false_alarms_per_hour")
    return max(worlds, key=lambda name: [_badness(metric, worlds[name].summary) for metric in order])


def check_in(world: str | None, check: Check) -> Check:
    """The check, saying in which of several worlds it was made."""
    if world is None:
        return check
    return check.model_copy(
        update={"name": f"{world}: {check.name}", "detail": f"In the world {world}: {check.detail}", "world": world}
    )


def joined_comparison(parts: Mapping[str, Comparison]) -> Comparison:
    """One comparison from that of each world. No gain in one world makes up for a loss in another."""
    outcomes = {each.outcome for each in parts.values()}
    outcome: ComparisonOutcome = "better" if "better" in outcomes else "same"
    if outcomes & {"mixed", "worse"}:
        outcome = "mixed" if outcomes & {"better", "mixed"} else "worse"
    failed_first = sorted(parts.values(), key=lambda each: each.outcome in ("better", "same"))
    return Comparison(
        baseline=failed_first[0].baseline,
        baseline_path=failed_first[0].baseline_path,
        baseline_params=failed_first[0].baseline_params,
        outcome=outcome,
        worlds={name: each.outcome for name, each in parts.items()},
        in_every_world=len(outcomes) == 1,
        differences=[
            each.model_copy(update={"world": name}) for name, part in parts.items() for each in part.differences
        ],
        changed_drives=sum(each.changed_drives for each in parts.values()),
        worse_drives=[drive for each in failed_first for drive in each.worse_drives],
        before=[drive for each in parts.values() for drive in each.before],
    )


def _world_result(results: Results) -> WorldResult:
    return WorldResult(
        summary=results.summary,
        intervals=results.intervals,
        baselines=results.baselines,
        scenarios=results.scenarios,
        ddaw=results.ddaw,
        trade_off=results.trade_off,
    )


def _worst_group(groups: Sequence[GroupResult]) -> GroupResult:
    """Each metric with its interval from its worst world. The blind baselines match the false alarms shown."""
    summaries = [group.summary for group in groups]
    sources = {name: groups[_worst_place(name, summaries)] for name in METRICS}
    sound = [group.without_faults for group in groups if group.without_faults]
    return GroupResult(
        summary={name: group.summary[name] for name, group in sources.items()},
        intervals={name: group.intervals[name] for name, group in sources.items() if name in group.intervals},
        baselines=sources["false_alarms_per_hour"].baselines,
        without_faults={name: sound[_worst_place(name, sound)][name] for name in METRICS} if sound else None,
    )


def _worst_place(name: str, summaries: Sequence[Metrics]) -> int:
    deciding = _RATE_OF.get(name, name)
    return max(range(len(summaries)), key=lambda place: _badness(deciding, summaries[place]))


def _badness(name: str, summary: Metrics) -> float:
    """More is worse. An undefined figure, such as a missed latency, is worst; a share of no episodes is not."""
    if (value := summary[name]) is None:
        had_no_closure = METRICS[name].needs == "closures" and not summary[METRICS[name].cases]
        return -math.inf if name in SHARES or had_no_closure else math.inf
    return -value if METRICS[name].worse == "lower" else value


def _worst_ddaw(found: Sequence[Ddaw]) -> Ddaw | None:
    """A fail is worst, then no verdict, then a pass that a blind detector gets too."""
    rank = {False: 0, None: 1, True: 2}
    return min(found, key=lambda each: (rank[each.passed], not each.blind_passes, each.mean or 0), default=None)
