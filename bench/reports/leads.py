"""Which drives lie behind a reason or a row, the worst first. A drive is given by its place in the results."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ...pipeline.detector import STATES, State
from ...scenarios.metrics import METRICS
from ..scoring.checks import ChangedDrive, Check
from ..scoring.differences import DELAY, Pair, pool_of
from ..scoring.drive_results import DriveName, DriveResult
from ..scoring.parity import drive_checks
from ..scoring.results import Results
from .formatting import ReportTable


def name_of(drive: DriveName) -> tuple[str, int | None, str | None]:
    return drive.scenario, drive.driver, drive.world


class Leads:
    def __init__(self, results: Results) -> None:
        self._drives = results.drives
        places = {name_of(drive): place for place, drive in enumerate(results.drives)}
        comparison = results.comparison
        self.setbacks = {places[name_of(each)]: each.how for each in comparison.worse_drives} if comparison else {}
        self.before = {places[name_of(each)]: each for each in comparison.before} if comparison else {}
        self._pairs = {place: _pair(each, results.drives[place]) for place, each in self.before.items()}
        by_severity = sorted(range(len(self._drives)), key=lambda place: _severity(self._drives[place]), reverse=True)
        self.worst_first = list(dict.fromkeys([*self.broken, *self.setbacks, *by_severity]))

    @property
    def broken(self) -> list[int]:
        return [place for place, drive in enumerate(self._drives) if drive.status == "error"]

    def of_group(self, scenario: str | None = None, world: str | None = None) -> list[int]:
        """The drives of a scenario, of a world, or of both."""
        drives = ((place, self._drives[place]) for place in self.worst_first)
        return [place for place, each in drives if scenario in (None, each.scenario) and world in (None, each.world)]

    def of_state(self, state: State) -> list[int]:
        """Every drive, those with the most misses and false events of this state first."""
        return sorted(self.worst_first, key=lambda place: -_state_failures(self._drives[place], [state]))

    def of_check(self, check: Check) -> list[int]:
        places = self.of_group(check.scenario, check.world)
        if check.people:
            places = [place for place in places if self._drives[place].person in check.people]
        if check.kind == "baseline":
            return self.that_changed(places, check.metric)
        if (metric := check.metric) is None:
            return places
        return sorted(places, key=lambda place: _badness(metric, self._drives[place]), reverse=True)

    def at_fault(self, checks: Sequence[Check]) -> list[int]:
        """Every drive: first those that broke, then those behind each failed check, then behind a scenario's limit."""
        failed = [check for check in checks if not check.passed]
        asked_about = [check for check in checks if check.scenario and check.limit is not None]
        behind = [place for check in failed or asked_about for place in self.of_check(check)]
        return list(dict.fromkeys([*self.broken, *behind, *self.worst_first]))

    def that_changed(self, places: Iterable[int], metric: str | None) -> list[int]:
        """Those in which the metric got worse; failing that, those whose alarms changed; failing that, all."""
        places = list(places)
        changed = [place for place in places if place in self._pairs]
        losses = {place: _loss(metric, self._pairs[place]) for place in changed} if metric else {}
        worse = sorted((place for place, loss in losses.items() if loss > 0), key=lambda place: -losses[place])
        return worse or changed or places


def scenario_drives(results: Results, scenario: str, world: str | None = None) -> list[int]:
    """As `Leads.of_group`, in the order of the run, for a table that needs no more."""
    drives = enumerate(results.drives)
    return [place for place, each in drives if each.scenario == scenario and world in (None, each.world)]


def linked(table: ReportTable, results: Results) -> ReportTable:
    """A table whose rows are named by a scenario or by a drive's label, with each leading to those drives."""
    places = defaultdict(list)
    for place, drive in enumerate(results.drives):
        for name in {drive.scenario, drive.label}:
            places[name].append(place)
    return replace(table, drives={number: places[row[0]] for number, row in enumerate(table.rows)})


def _pair(before: ChangedDrive, drive: DriveResult) -> Pair:
    old = drive.model_copy(update={"alarms": before.alarms, "tally": before.tally, "closures": before.closures})
    return Pair(old=old.model_copy(update={"metrics": pool_of([old]).metrics()}), new=drive)


def _severity(drive: DriveResult) -> tuple[bool, float]:
    """A failed check of its own is worst, then a miss, then lateness, then false alarms."""
    has_failed = not all(check.passed for check in drive_checks(drive))
    if drive.tally is None:
        return has_failed, len(drive.alarms)
    late = [each.latency_s for each in drive.tally.episodes if not each.in_time]
    lateness = sum(10 if latency_s is None else 5 + min(latency_s / 600, 4) for latency_s in late)
    return has_failed, lateness + 2 * drive.tally.false_alarms + _state_failures(drive, STATES)


def _state_failures(drive: DriveResult, states: Iterable[State]) -> int:
    """Misses and false events. There are none to tell drives apart by if the detector names no state."""
    tallies = [drive.closures.states[state] for state in states] if drive.closures else []
    return sum(len(each.results) - len(each.latencies_s) + len(each.false_events) for each in tallies)


def _badness(name: str, drive: DriveResult) -> float:
    """More is worse. A drive without this figure comes last, unless that is for a miss."""
    metric, value = METRICS[name], drive.metrics[name]
    if value is None:
        return math.inf if metric.unit == "seconds" and drive.metrics[metric.cases] else -math.inf
    return value if metric.worse == "higher" else -value


def _loss(name: str, pair: Pair) -> float:
    """By how much the drive got worse in this metric."""
    if name == DELAY.name:
        return max(pair.delays_s, default=0.0)
    old, new = _badness(name, pair.old), _badness(name, pair.new)
    return 0.0 if old == new else new - old
