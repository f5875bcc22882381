"""Check the drive time that a unit reports against the true one."""

from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from .liveness import LostSince

LEEWAY_S = 10.0  # of drive time: a unit's time may stand still, or fall behind, by this much
TICKS = 3  # or stand still for this many of its usual advances
LEAST_PACE = 0.5  # of the drive's own


@dataclass(frozen=True)
class _Report:
    arrived_s: float  # in drive time
    time_s: float  # by the unit's account
    changes_alarm: bool

    @property
    def lag_s(self) -> float:
        return self.arrived_s - self.time_s


class ReportedTime:
    """A unit that reports no time has no trouble here."""

    def __init__(self) -> None:
        self._reports: list[_Report] = []  # the first with each time
        self._last_arrived_s = 0.0
        self._last_said_s = 0.0
        self._carry_s = 0.0  # makes up for a time that has wrapped, or started again with the unit

    @property
    def last_s(self) -> float | None:
        return self._last_said_s if self._reports else None

    def add(self, time_s: float, arrived_s: float, changes_alarm: bool) -> None:
        if not self._reports or time_s != self._last_said_s:
            if self._reports and time_s < self._last_said_s / 2:
                self._carry_s = arrived_s - self._reports[-1].lag_s - time_s
            self._reports.append(_Report(arrived_s, time_s + self._carry_s, changes_alarm))
        self._last_said_s = time_s
        self._last_arrived_s = arrived_s

    def standstill(self, lost_since: LostSince) -> str | None:
        """The complaint if its time stood still up to its last report, or None. It may while a signal is lost."""
        if not self._reports:
            return None
        last = self._reports[-1]
        advances_s = [after.time_s - before.time_s for before, after in pairwise(self._reports)]
        allowed_s = max(LEEWAY_S, TICKS * median(advances_s or [0]))
        if self._last_arrived_s - last.arrived_s - lost_since(last.arrived_s) <= allowed_s:
            return None
        return (
            f"the unit's time stood still at {self._last_said_s:g} s from {last.arrived_s:.0f} s to "
            f"{self._last_arrived_s:.0f} s of the drive, so it probably decodes no frame; check the device's profile, "
            "the baud rate and the wiring"
        )

    def crawl(self, lost_since: LostSince) -> str | None:
        """The complaint if its time ran at under half of the drive's pace, or None."""
        if not self._reports:
            return None
        first, last = self._reports[0], self._reports[-1]
        advance_s = last.time_s - first.time_s
        passed_s = last.arrived_s - first.arrived_s
        if advance_s >= LEAST_PACE * (passed_s - lost_since(first.arrived_s)) - LEEWAY_S:
            return None
        return (
            f"the unit's time advanced by {advance_s:.3g} s in {passed_s:.0f} s of the drive; it decodes few frames, "
            "cannot keep up, or does not give [alarm] time in seconds of the drive"
        )

    def lag_s(self) -> float:
        """How far it was behind where that shows in the results: at a change of the alarm, at the end, or mostly."""
        if not self._reports:
            return 0.0
        at_changes = [report.lag_s for report in self._reports if report.changes_alarm]
        return max(*at_changes, self._reports[-1].lag_s, median(report.lag_s for report in self._reports))
