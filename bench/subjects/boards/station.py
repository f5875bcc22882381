"""One board during a run, as the run's own process sees it: its worker, and what it is doing."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from operator import call
from typing import TypeVar

import psutil

from ...workers import Broken, Workers, in_fresh_process
from ..parity import UnitAgainstDetector
from ..unit import OutsideUnit
from .glances import Glance, GlanceInbox

UnitSubject = OutsideUnit | UnitAgainstDetector
Result = TypeVar("Result")


def bare_unit(subject: UnitSubject) -> OutsideUnit:
    """Without the detector of `--against`."""
    return subject if isinstance(subject, OutsideUnit) else subject.unit


@dataclass
class Station:
    """A program that is started anew for each drive has a station for each job, and is never set aside."""

    label: str
    subject: UnitSubject
    can_die: bool
    inbox: GlanceInbox = field(default_factory=GlanceInbox)
    drive: int | None = None  # the key of the one that it plays
    started_at: float = 0.0
    glance: Glance | None = None
    activity: str = "idle"  # while it plays no drive
    set_aside: str | None = None  # why
    finished: int = 0
    broken: int = 0
    _worker: psutil.Process | None = None
    _offspring: set[psutil.Process] = field(default_factory=set)  # of the worker

    @property
    def board(self) -> OutsideUnit:
        return bare_unit(self.subject)

    @property
    def busy_s(self) -> float:
        """The wall time since it took up its last piece of work."""
        return time.perf_counter() - self.started_at

    def run(self, workers: Workers, work: Callable[[], Result]) -> Result | Broken:
        """In its worker. Waits for the result."""
        ((_, pid),) = workers.map(call, [os.getpid])
        self._worker = None if isinstance(pid, Broken) or pid == os.getpid() else psutil.Process(pid)
        self.glance, self.started_at, self._offspring = None, time.perf_counter(), set()
        ((_, result),) = workers.map(call, [work])
        return result

    def examine(self, workers: Workers, find: Callable[[OutsideUnit], str | None]) -> None:
        """Set the board aside if `find` gives a reason."""
        work = partial(find, self.board.watched_by(self.inbox.sender))
        why = self.run(workers, partial(in_fresh_process, work) if self.board.runs_users_code else work)
        self.set_aside = why.cause if isinstance(why, Broken) else why

    def refresh(self) -> None:
        """Take in the worker's news. By each stage, it may have started a process."""
        if glance := self.inbox.latest():
            if self._worker and (self.glance is None or glance.stage != self.glance.stage):
                with suppress(psutil.Error):
                    self._offspring |= set(self._worker.children(recursive=True))
            self.glance = glance
        with suppress(psutil.Error):  # a fork that outlives its worker hides that death until the drive's end
            if self.drive is not None and self._worker and self._worker.status() == psutil.STATUS_ZOMBIE:
                self.end_orphans()

    def end_orphans(self) -> None:
        """What a killed worker had started would keep the board's ports."""
        for process in self._offspring:
            with suppress(psutil.Error):
                process.kill()
        psutil.wait_procs(self._offspring, timeout=1)
