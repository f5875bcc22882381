"""The drives that fit into a budget of wall time. The choice knows nothing of how the subject does on them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

from ...scenarios import InputError
from ...scenarios.limits import Limit, parse_limit
from ...scenarios.metrics import METRICS
from ..drives.plays import without_faults
from ..drives.targets import Generated, Source
from ..scoring.drive_results import DriveName
from ..scoring.run_record import Budget
from ..subjects.real_time import Pace, busy_after, plays_s, rounded
from .execution import Execution
from .journal import Journal

Group = list[int]  # the places of one driver's drive of one scenario, in each world


def apply_budget(executions: Sequence[Execution], resumed: Sequence[Journal]) -> None:
    """Narrow the executions of a run to the same drives. A run that resumes keeps its choice, whatever its boards."""
    spec, plan = executions[0].spec, executions[0].plan
    if spec.budget_s is None:
        return
    paces = [each.pace for each in executions if each.pace]
    if len(paces) < len(executions):
        raise InputError(
            "--budget: is for runs in real time. A direct run or one in lockstep goes as fast as its subject, so its "
            "wall time is not known before; choose its size with --drivers or --only"
        )
    limits = [*plan.limits, *map(parse_limit, spec.require)]
    with_limits = {each.name for each in plan.sources if any(_covers(limit, each.name) for limit in limits)}
    earlier = next((journal.budget() for journal in resumed if not journal.is_empty()), None)
    if earlier and earlier.allowed_s == spec.budget_s:
        left_out = {(each.scenario, each.driver) for each in earlier.left_out}
        places = (place for groups in _rounds(plan.sources, with_limits) for group in groups for place in group)
        chosen = [place for place in places if (plan.sources[place].name, plan.sources[place].driver) not in left_out]
        budget = earlier
    else:
        chosen, budget = fit(plan.sources, spec.budget_s, paces, with_limits)
    _refuse_capped_totals(limits, budget)
    for each in executions:
        each.narrow(chosen, budget)


def _covers(limit: Limit, scenario: str) -> bool:
    """A limit on the whole run is about every scenario in it."""
    return limit.scenario in (None, scenario)


def _refuse_capped_totals(limits: Sequence[Limit], budget: Budget) -> None:
    """Fewer drives have fewer false alarms, so leaving some out would help such a limit to hold."""
    for limit in limits:
        is_capped = METRICS[limit.metric].is_total and limit.sign in ("<", "<=", "==")
        if is_capped and any(_covers(limit, each.scenario) for each in budget.left_out):
            raise InputError(
                f"--budget: leaves out drives that count towards the limit {limit}, which is on a total; "
                "limit a rate instead, or choose the drives with --drivers or --only"
            )


def fit(
    drives: Sequence[Source], allowed_s: float, paces: Sequence[Pace], with_limits: Collection[str]
) -> tuple[list[int], Budget]:
    """The places of the chosen drives, in the order of driving. Subjects side by side take turns, each at its pace.

    Every scenario gets a drive before any gets another. The scenarios named in `with_limits` come first.
    """
    schedule = idle = _Schedule(paces, [[0.0] * pace.at_once for pace in paces])
    chosen: list[int] = []
    for groups in _rounds(drives, with_limits):
        is_full = False
        for group in groups:
            sources = [drives[place] for place in group]
            # By its own length, a drive would more often get in if it were short, and so had an early onset.
            if schedule.after(sources, at_their_longest=True).wall_s <= allowed_s:
                schedule = schedule.after(sources)
                chosen += group
            elif idle.after(sources, at_their_longest=True).wall_s <= allowed_s:
                is_full = True
        if is_full:  # or the short scenarios would fill the rest, and weigh more than the long ones
            break
    _refuse_untested(drives, chosen, allowed_s, with_limits, idle)
    left_out = [drives[place] for place in sorted(set(range(len(drives))) - set(chosen))]
    return chosen, Budget(
        allowed_s=allowed_s,
        planned_s=schedule.wall_s,
        at_once=min(pace.at_once for pace in paces),
        left_out=[DriveName(scenario=each.name, driver=each.driver, world=each.world_name) for each in left_out],
    )


@dataclass(frozen=True)
class _Schedule:
    paces: Sequence[Pace]
    busy_s: list[list[float]]  # for each subject, until when each of its boards is busy
    fault_free: frozenset[tuple[str, int]] = field(default_factory=frozenset)  # the shared plays that it holds

    @property
    def wall_s(self) -> float:
        return sum(map(max, self.busy_s))

    def after(self, drives: Sequence[Source], at_their_longest: bool = False) -> "_Schedule":
        tasks: list[list[float]] = []  # the lengths of the plays that one board takes in a row
        fault_free = set(self.fault_free)
        for drive, lengths_s in zip(drives, plays_s(drives), strict=True):
            if not isinstance(drive, Generated):
                tasks.append(lengths_s)
                continue
            length_s = drive.scenario.drive_bounds_s[1] if at_their_longest else lengths_s[0]
            if drive.faults and (play := (without_faults(drive).digest, drive.driver)) not in fault_free:
                fault_free.add(play)
                tasks.append([length_s])
            tasks.append([length_s])
        busy_s = [
            busy_after(busy_s, (sum(task) / pace.time_scale + len(task) * pace.start_s for task in tasks))
            for pace, busy_s in zip(self.paces, self.busy_s, strict=True)
        ]
        return replace(self, busy_s=busy_s, fault_free=frozenset(fault_free))


def _rounds(drives: Sequence[Source], first: Collection[str]) -> Iterator[list[Group]]:
    """In each round a drive of each scenario. Each scenario starts at another driver, so that many people are met."""
    scenarios: dict[str, dict[int | None, Group]] = defaultdict(lambda: defaultdict(list))
    for place, drive in enumerate(drives):
        scenarios[drive.name][drive.driver].append(place)
    rows = [list(scenarios[name].values()) for name in sorted(scenarios, key=lambda name: name not in first)]
    starts = [place * len(row) // len(rows) for place, row in enumerate(rows)]
    for number in range(max(map(len, rows))):
        yield [row[(start + number) % len(row)] for start, row in zip(starts, rows, strict=True) if number < len(row)]


def _refuse_untested(
    drives: Sequence[Source], chosen: Sequence[int], allowed_s: float, with_limits: Collection[str], idle: _Schedule
) -> None:
    """A budget must hold some drive, and one of each scenario that has a limit."""
    names, driven = dict.fromkeys(drive.name for drive in drives), {drives[place].name for place in chosen}
    untested = [name for name in names if name in with_limits and name not in driven]
    if chosen and not untested:
        return
    groups = [[drives[place] for place in group] for group in next(_rounds(drives, with_limits))]
    if untested:
        needed = idle.after([each for group in groups for each in group if each.name in with_limits], True).wall_s
        lacks = f"no drive of {untested[0]}, which has a limit; one of each scenario with a limit"
    else:
        needed = min(idle.after(group, at_their_longest=True).wall_s for group in groups)
        lacks = "no drive; the shortest"
    raise InputError(f"--budget: {rounded(allowed_s)} holds {lacks} may take {rounded(needed)}")
