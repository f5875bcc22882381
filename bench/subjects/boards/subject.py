"""The subject of `--unit`: the same unit on each board of its file, of which a drive gets whichever is free."""

import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from loky import cpu_count
from rich.console import RenderableType

from ....hil.units.file import Unit, board_names
from ....pipeline import Signal
from ....pipeline.stepping import Response
from ....scenarios import InputError
from ....synth import Drive
from ...drives.targets import Source
from ...hashing import hash_files
from ...workers import Workers
from ..options import SubjectOptions
from ..parity import UnitAgainstDetector
from ..subject import Profile, Subject
from ..unit import OutsideUnit
from .dispatch import Dispatch, Played, Task
from .live import LiveView
from .station import Station, UnitSubject, bare_unit

FIRST_LINES_S, LINES_EVERY_S = 30.0, 600.0  # where there is no terminal


class UnitOnBoards:
    """Outside `dispatch`, it is the unit on its first board."""

    def __init__(self, pool: Sequence[UnitSubject], only: str | None = None) -> None:
        self._pool = pool
        self.boards = [each for each in pool if only in (None, each.wiring().board_name)]
        self._at_once = 1
        self._announce: Callable[[str], None] = lambda message: None
        self._stations: list[Station] = []
        self._view: LiveView | None = None

    @classmethod
    def of(cls, options: SubjectOptions) -> Self:
        kind = OutsideUnit if options.against is None else UnitAgainstDetector
        first = kind.of(options)
        pool = [kind.of(replace(options, board=name)) for name in board_names(Path(first.name))]
        return cls(pool or [first], options.board)

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker gets none of what the run's own process keeps here."""
        return type(self), (self._pool, self.boards[0].wiring().board_name)

    @property
    def units(self) -> list[OutsideUnit]:
        return [bare_unit(each) for each in self.boards]

    @property
    def name(self) -> str:
        return self.boards[0].name

    @property
    def runs_users_code(self) -> bool:
        return self.boards[0].runs_users_code

    def load(self) -> None:
        self.boards[0].load()

    def wiring(self) -> Unit:
        return self.boards[0].wiring()

    def keeping_in(self, folder: Path) -> Subject:
        return self.boards[0].keeping_in(folder)

    def respond(self, drive: Drive) -> tuple[Response, dict[str, Signal]]:
        return self.boards[0].respond(drive)

    def profile(self) -> Profile:
        """It covers each board's own program, whichever boards the run uses."""
        profiles = [each.profile() for each in self._pool]
        digests = sorted({each.digest for each in profiles})
        return replace(
            profiles[0],
            digest=digests[0] if len(digests) == 1 else hash_files([], " ".join(digests)),
            files=tuple(dict.fromkeys(file for each in profiles for file in each.files)),
        )

    def prepare(self, sources: Sequence[Source], jobs: int | None, announce: Callable[[str], None]) -> int | None:
        """A pool plays on all its boards at once, however few the cores: in real time each mostly waits."""
        if self.wiring().board is None:
            jobs = self.boards[0].prepare(sources, jobs, announce)
        elif jobs is not None and jobs > len(self.boards):
            raise InputError(
                f"--jobs: got {jobs}; allowed: up to {len(self.boards)}, as a board takes one drive at a time"
            )
        else:
            for board in self.boards:
                board.prepare(sources, 1, announce)
            jobs = len(self.boards) if jobs is None else jobs
        self._at_once, self._announce = min(jobs or cpu_count(), len(sources)), announce
        return jobs

    def __enter__(self) -> Self:
        unit = self.wiring()
        if unit.board:
            self._stations = [Station(str(each.wiring().board_name), each, can_die=True) for each in self.boards]
        elif all(cable.made_anew for cable in unit.own_cables.values()):
            jobs = range(1, self._at_once + 1)
            self._stations = [Station(f"job {number}", self.boards[0], can_die=False) for number in jobs]
        else:
            self._stations = [Station(Path(self.name).stem, self.boards[0], can_die=True)]
        return self

    def __exit__(self, *_: object) -> None:
        for station in self._stations:
            station.inbox.close()

    def dispatch(self, task: Task, sources: Mapping[int, Source], workers: Workers) -> Iterator[tuple[int, Played]]:
        """Run `task` for each source, with the subject of the board that takes it. The first board uses `workers`."""
        dispatch = Dispatch(self._stations, task, sources, self._announce)
        self._view = view = LiveView(dispatch, self._at_once)
        due_at = time.perf_counter() + FIRST_LINES_S

        def log() -> None:
            nonlocal due_at
            if time.perf_counter() > due_at and not sys.stderr.isatty():
                due_at = time.perf_counter() + LINES_EVERY_S
                self._announce(view.lines())

        try:
            yield from dispatch.results(self._at_once, workers, log)
        finally:
            self._view = None

    def live_table(self, left: Sequence[Source]) -> RenderableType | None:
        view = self._view
        return view.table() if view else None
