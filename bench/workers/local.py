"""Worker processes that may crash or hang, each taking only its own task with it."""

import faulthandler
import os
import re
import signal
import tempfile
import time
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, TypeVar

from loky import BrokenProcessPool, ProcessPoolExecutor, cpu_count

from ...hil.units.status import DriveError, DriveStatus
from ...pipeline import DetectorInputError
from ...scenarios import InputError

_ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR")} | {
    "VECLIB_MAXIMUM_THREADS": "1"
}
_NO_RESTARTS = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}  # loky would take the import of torch for a leak
_SAME_HASHES = {"PYTHONHASHSEED": "0"}  # or each worker walks a set of strings in another order
# Or the C library of Linux hands each drive's arrays back to the system, which must clear them again for the next.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 * 2**20), "MALLOC_TRIM_THRESHOLD_": str(64 * 2**20)}
_ENVIRONMENT = _ONE_THREAD | _NO_RESTARTS | _SAME_HASHES | _KEEP_MEMORY
_IDLE_S = 30  # a worker whose parent was killed leaves by itself
_STANDARD_ERROR = 2
_last_words = _STANDARD_ERROR  # the file descriptor for the traceback of a dying process

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[int, int], None]  # called with the tasks done, and their total


@dataclass(frozen=True)
class Broken:
    """A task that raised, hung or killed its process."""

    cause: str
    trace: str = ""
    board: str | None = None  # of a pool
    unit: DriveStatus | None = None  # how the drive stood, if it was a unit that failed, in an ordinary way
    bench_was_late: bool = False  # and then through no fault of its own
    details: dict[str, Any] = field(default_factory=dict)  # more entries of its diagnostics

    @property
    def diagnostics(self) -> dict[str, Any]:
        """What ran the drive and what is kept of it, as far as that is known."""
        board = {"board": self.board} if self.board else {}
        return (self.unit.diagnostics if self.unit else {}) | board | self.details

    def as_error(self) -> "BenchError":
        """For work that was not expected to break."""
        return BenchError(f"{self.cause}\n{self.trace}".strip())


class BenchError(RuntimeError):
    """Something broke that is not the fault of the input."""


class Workers:
    """Each worker is a pool of one, because a death breaks every task in a pool."""

    def __init__(self, count: int | None = None) -> None:
        if count is not None and count < 1:
            raise InputError(f"jobs: got {count}; allowed: 1 or more")
        self.count = count or cpu_count()
        self._pools: dict[int, Any] = {}
        self._folder = tempfile.TemporaryDirectory(prefix="drowsebench-", ignore_cleanup_errors=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.restart()
        self._folder.cleanup()

    def restart(self) -> None:
        """End every worker. The next tasks get new ones."""
        while self._pools:
            self._pools.popitem()[1].shutdown(kill_workers=True)

    def map(self, task: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[tuple[int, Result | Broken]]:
        """Each item's index and result, as they finish. Bad input is raised here; it is not one task's accident."""
        waiting, free = enumerate(items), list(range(self.count))[::-1]
        running: dict[Future[Result | Broken], tuple[int, int]] = {}

        def fill() -> None:
            while free and (following := next(waiting, None)):
                slot = free.pop()
                running[self._pool(slot).submit(guarded, task, following[1])] = following[0], slot

        fill()
        while running:
            future = wait(running, return_when=FIRST_COMPLETED).done.pop()
            index, slot = running.pop(future)
            try:
                result = future.result()
            except BrokenProcessPool as error:
                result = self._autopsy(slot, error)
            free.append(slot)
            fill()
            yield index, result

    def all(
        self, task: Callable[[Item], Result], items: Sequence[Item], progress: Progress | None = None
    ) -> list[Result]:
        """The results in order, for work in which nothing is expected to break."""
        results = {}
        for index, result in self.map(task, items):
            if isinstance(result, Broken):
                raise result.as_error()
            results[index] = result
            if progress:
                progress(len(results), len(items))
        return [results[index] for index in sorted(results)]

    def _pool(self, slot: int) -> Any:
        if slot not in self._pools:
            log = Path(self._folder.name, str(slot))
            self._pools[slot] = ProcessPoolExecutor(
                1, timeout=_IDLE_S, initializer=_start, initargs=(log,), env=_ENVIRONMENT
            )
        return self._pools[slot]

    def _autopsy(self, slot: int, error: Exception) -> Broken:
        self._pools.pop(slot).shutdown(kill_workers=True)
        log = Path(self._folder.name, str(slot))
        how = re.search(r"exit codes of the workers are \{(.*?)\}", str(error))
        words = log.read_text(errors="replace") if log.exists() else ""
        return autopsy(words or ("" if how else str(error)), how[1] if how else None)


def autopsy(words: str, how: str | None) -> Broken:
    """Why a process has died, from its last words and its exit status."""
    trace = words.partition("Extension modules:")[0].strip()
    if trace.startswith("Timeout"):  # faulthandler's own heading
        return Broken("the detector hung: one call took longer than --timeout", trace)
    return Broken("the detector's process died" + (f": {how}" if how else ""), trace)


def last_words() -> str:
    """The traceback that a fork of this worker wrote as it died. Reading it removes it."""
    if _last_words == _STANDARD_ERROR:
        return ""
    words = os.pread(_last_words, 100_000, 0)
    os.ftruncate(_last_words, 0)
    return words.decode(errors="replace")


@contextmanager
def watchdog(timeout_s: float) -> Iterator[Callable[[], None]]:
    """Ends this process, leaving its traceback, unless the function that it gives is called every `timeout_s`.

    It works from a thread in C, so it also ends code that never lets go of the interpreter.
    """
    armed_at = -float("inf")

    def tick() -> None:
        nonlocal armed_at
        if (now := time.perf_counter()) - armed_at > timeout_s / 10:
            faulthandler.dump_traceback_later(timeout_s * 1.1, exit=True, file=_last_words)
            armed_at = now

    tick()
    try:
        yield tick
    finally:
        faulthandler.cancel_dump_traceback_later()


def guarded(task: Callable[[Item], Result], item: Item) -> Result | Broken:
    try:
        return task(item)
    except (InputError, DetectorInputError):
        raise
    except DriveError as error:
        return Broken(str(error), board=error.status.board, unit=error.status, bench_was_late=error.bench_was_late)
    except BaseException as error:  # sys.exit() too
        cause = " ".join("".join(traceback.format_exception_only(error)).split())
        return Broken(cause[:2000], traceback.format_exc()[-20_000:])


def _start(log: Path) -> None:
    global _last_words
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which ends the workers
    tempfile.tempdir = str(log.parent)  # the parent removes what a killed worker leaves, such as a unit's ports
    _last_words = os.open(log, os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND)
    faulthandler.enable(_last_words)
    os.environ["PYTHONFAULTHANDLER"] = "1"  # or loky turns the traceback back to standard error
