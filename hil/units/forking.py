"""Run a module of ours in a fork of this process, which spares it two seconds of imports."""

import faulthandler
import gc
import io
import os
import random
import runpy
import sys
import traceback
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NoReturn

from .file import Unit


class ForkedUnit(Unit):
    """Its command is `{python} -m MODULE ...`. The process that starts it may have called no code of a user's."""


def in_place_of_exec(command: Sequence[str]) -> Callable[[], NoReturn]:
    """For Popen's `preexec_fn`, which is called in the new process once its pipes are set up."""
    return partial(_run, command, random.getstate())


def _run(command: Sequence[str], random_state: tuple[Any, ...]) -> NoReturn:
    try:
        gc.freeze()  # what the parent left is never collected, so none of it closes a file of this process
        gc.enable()
        random.setstate(random_state)  # a fork seeds it anew
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(line_buffering=True)  # so that the console has each line at its drive time
        faulthandler.enable(2)
        os.closerange(3, os.sysconf("SC_OPEN_MAX"))  # as exec would; or the bench could not unplug a port
        os._exit(_exit_status_of(command))
    except BaseException:
        os.write(2, traceback.format_exc().encode(errors="replace"))
    finally:
        os._exit(1)


def _exit_status_of(command: Sequence[str]) -> int:
    """Once this has returned, the module's objects are freed, which flushes the files that they held."""
    _, _, module, *sys.argv[1:] = command
    try:
        runpy.run_module(module, run_name="__main__")
    except SystemExit as ending:
        if not isinstance(ending.code, int | None):
            raise
        return ending.code or 0
    return 0
