"""Give each drive to whichever board is free, and set aside a board that has died.

A broken drive alone does not tell a dead board from a bug that a reset clears. So the board must then pass the wiring
check, and after breaking drives in a row it must also play a drive that is known to go well.
"""

import queue
import threading
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from ....scenarios import InputError
from ...drives.targets import Source
from ...scoring.outcome import Outcome
from ...workers import Broken, Workers
from ..footprint import Footprint
from ..subject import Subject
from .diagnosis import fails_check, fails_known_drive
from .station import Station

Played = tuple[Outcome | Broken, Footprint]
Task = Callable[[Subject, Source], Played]

BREAKS_IN_A_ROW = 2  # put a board in doubt; twice as many each time that it clears itself
_MARGIN_S = 30.0  # the known drive goes on for twice as long as the broken ones did, and this much
_TICK_S = 0.2


class Dispatch:
    """One round of drives. Each board that works has a thread, which only waits for that board's worker."""

    def __init__(
        self, stations: Sequence[Station], task: Task, sources: Mapping[int, Source], announce: Callable[[str], None]
    ) -> None:
        self.stations = stations
        self.sources = sources
        self.waiting = deque(sources)
        self.took_s: dict[int, float] = {}  # the wall time of each drive that went well
        self._task = task
        self._announce = announce
        self._spare = deque(each for each in stations if not each.set_aside)
        self._results: queue.SimpleQueue[tuple[int, Played] | BaseException | None] = queue.SimpleQueue()
        self._changed = threading.Condition()
        self._working = 0  # threads that are not waiting for a drive to go well
        self._stalemates = 0  # how often all were waiting for that

    def results(self, at_once: int, first_workers: Workers, tick: Callable[[], None]) -> Iterator[tuple[int, Played]]:
        """Each drive's key and how it went, as they end. Calls `tick` several times a second."""
        threads = self._working = min(at_once, len(self._spare), len(self.waiting))
        starts = [(self._spare.popleft(), self.waiting.popleft()) for _ in range(threads)]
        with ExitStack() as stack:
            for number, (station, key) in enumerate(starts):
                workers = stack.enter_context(Workers(1)) if number else first_workers
                threading.Thread(target=self._serve, args=(workers, station, key), daemon=True).start()
            stack.callback(self._stop)
            while threads:
                for station in self.stations:
                    station.refresh()
                tick()
                try:
                    news = self._results.get(timeout=_TICK_S)
                except queue.Empty:
                    continue
                if isinstance(news, BaseException):
                    raise news
                if news is None:
                    threads -= 1
                else:
                    yield news
            left = list(self.waiting)
        yield from self._not_driven(left)

    def _stop(self) -> None:
        """If the run ends early, the threads find nothing more to do once their workers are gone."""
        with self._changed:
            self.waiting.clear()
            self._changed.notify_all()
        for station in self.stations:
            if station.drive is not None or station.activity != "idle":
                station.can_die = False
                station.end_orphans()

    def _not_driven(self, keys: list[int]) -> Iterator[tuple[int, Played]]:
        if keys:
            dead = "every board was" if len(self.stations) > 1 else "the board was"
            self._announce(
                f"The run ends here, as {dead} set aside. --resume drives the {len(keys)} left and the broken."
            )
            cause = f"not driven, as {dead} set aside; --resume drives it"
            yield from ((key, (Broken(cause, details={"driven": False}), Footprint())) for key in keys)

    def _serve(self, workers: Workers, station: Station, key: int) -> None:
        """Drive on this board until it dies, and then on a spare one."""
        try:
            self._use(workers, station, key)
            while turn := self._next_spare():
                self._use(workers, *turn)
        except BaseException as error:
            self._results.put(error)
        finally:
            with self._changed:
                self._working -= 1
                self._changed.notify_all()
            self._results.put(None)

    def _next_spare(self) -> tuple[Station, int] | None:
        with self._changed:
            return (self._spare.popleft(), self.waiting.popleft()) if self._spare and self.waiting else None

    def _next_drive(self) -> int | None:
        with self._changed:
            self._changed.notify_all()
            return self.waiting.popleft() if self.waiting else None

    def _use(self, workers: Workers, station: Station, key: int | None) -> None:
        breaks_s: list[float] = []  # how far each of the drives that broke in a row had come
        allowed = BREAKS_IN_A_ROW
        while key is not None:
            outcome, footprint = self._drive(workers, station, key)
            if isinstance(outcome, Outcome):
                breaks_s = []
            elif self._needs_examining(station, outcome):
                breaks_s += [outcome.unit.time_s] if outcome.unit else []
                self._examine(workers, station, fails_check)
                if len(breaks_s) >= allowed and self._examined_on_known_drive(workers, station, max(breaks_s)):
                    breaks_s, allowed = [], 2 * allowed
                if station.set_aside:
                    outcome = replace(outcome, cause=f"{outcome.cause}. The board was set aside: {station.set_aside}")
            self._results.put((key, (outcome, footprint)))
            key = None if station.set_aside else self._next_drive()

    def _drive(self, workers: Workers, station: Station, key: int) -> Played:
        source, station.drive = self.sources[key], key
        try:
            played = station.run(workers, partial(self._task, station.subject.watched_by(station.inbox.sender), source))
        except InputError as error:
            played = self._unless_bad_input(workers, station, error)
        finally:
            station.drive = None
        outcome, footprint = (played, Footprint()) if isinstance(played, Broken) else played
        if isinstance(outcome, Outcome):
            station.finished += 1
            self.took_s[key] = station.busy_s
            return outcome, footprint
        station.broken += 1
        if outcome.unit is None:
            station.end_orphans()
        if station.can_die and self.waiting:
            self._announce(f"{station.label}: {drive_label(source)} broke: {outcome.cause}")
        return replace(outcome, board=station.board.unit.board_name), footprint

    def _unless_bad_input(self, workers: Workers, station: Station, error: InputError) -> Broken:
        """A CAN adapter or a program that has gone looks like a wrong unit file, but must not end the others' night."""
        if station.can_die and (len(self.stations) > 1 or station.finished):
            self._examine(workers, station, fails_check)
        if not station.set_aside:
            raise error
        return Broken(str(error))

    def _needs_examining(self, station: Station, broken: Broken) -> bool:
        """The last drive of a lone board has no use for the answer."""
        return station.can_die and not broken.bench_was_late and bool(self.waiting or len(self.stations) > 1)

    def _examine(self, workers: Workers, station: Station, find: Callable[..., str | None]) -> None:
        if station.set_aside:
            return
        station.activity = "being checked"
        station.examine(workers, find)
        station.activity = "idle"
        if station.set_aside and station.can_die:
            self._announce(f"{station.label} is set aside: {station.set_aside}")

    def _examined_on_known_drive(self, workers: Workers, station: Station, broke_at_s: float) -> bool:
        """False if no drive has gone well, and none will before this board goes on."""
        if station.set_aside or (known := self._known_drive(station)) is None:
            return False
        self._examine(workers, station, partial(fails_known_drive, source=known, duration_s=2 * broke_at_s + _MARGIN_S))
        return True

    def _known_drive(self, station: Station) -> Source | None:
        """Waits for one, so that this board breaks no more drives meanwhile. If all boards wait, all go on."""
        station.activity = "in doubt"
        with self._changed:
            self._working -= 1
            stalemates = self._stalemates
            self._changed.wait_for(
                lambda: self.took_s or not self.waiting or not self._working or self._stalemates > stalemates
            )
            self._stalemates += not self._working
            self._working += 1
            self._changed.notify_all()
            station.activity = "idle"
            return self.sources[list(self.took_s)[-1]] if self.took_s and self.waiting else None


def drive_label(source: Source) -> str:
    return f"{source.name}, driver {source.driver}" if isinstance(source.driver, int) else source.name
