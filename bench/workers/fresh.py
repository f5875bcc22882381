"""Work in a process of its own, so that nothing which it leaves behind reaches the next piece of work."""

import gc
import os
import pickle
import signal
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from operator import call
from typing import IO, NoReturn, TypeVar

import psutil

from ...pipeline import DetectorInputError
from ...scenarios import InputError
from .local import Broken, Workers, autopsy, guarded, last_words

# Windows has no fork, and on macOS the system's libraries do not survive one.
CAN_FORK = sys.platform == "linux"

Result = TypeVar("Result")


def in_fresh_process(work: Callable[[], Result]) -> Result | Broken:
    """In a fork of this process, or else in a new interpreter. Bad input is raised here."""
    if not CAN_FORK:
        with Workers(1) as workers:
            result: Result | Broken = next(workers.map(call, [work]))[1]
        return result
    _flush()
    with tempfile.TemporaryFile() as answer:
        if not (child := os.fork()):
            gc.freeze()  # or a collection would touch, and so copy, all of the worker's memory
            _work_and_exit(work, answer)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        answer.seek(0)
        try:
            found: Result | Broken | InputError | DetectorInputError = pickle.load(answer)
        except (EOFError, pickle.UnpicklingError):
            return autopsy(last_words(), signal.strsignal(-status) if status < 0 else f"exit status {status}")
    if isinstance(found, InputError | DetectorInputError):
        raise found
    return found


def _work_and_exit(work: Callable[[], object], answer: IO[bytes]) -> NoReturn:
    try:
        try:
            found = guarded(call, work)
        except (InputError, DetectorInputError) as error:
            found = error
        pickle.dump(found, answer)
        answer.flush()
        _flush()
        _end_children()
    finally:
        os._exit(0)


def _end_children() -> None:
    with suppress(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)  # raises if there are none, which spares the search
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                child.kill()


def _flush() -> None:
    sys.stdout.flush()
    sys.stderr.flush()
