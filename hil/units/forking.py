"""Run a module of ours in a fork of this process, which spares it two seconds of imports."""

import faulthandler
import gc
import os
import runpy
import sys
import traceback
from collections.abc import Sequence
from typing import NoReturn

from .file import Unit


class ForkedUnit(Unit):
    """Its command is `{python} -m MODULE ...`. No code of a user's may have run in the process that starts it."""


def run_in_place(command: Sequence[str]) -> NoReturn:
    """For Popen's `preexec_fn`: in the new process, with its pipes set up, this takes the place of exec."""
    try:
        gc.freeze()  # what the parent left is never collected, so none of it closes a file of this process
        gc.enable()
        faulthandler.enable(2)
        os.closerange(3, os.sysconf("SC_OPEN_MAX"))  # as exec would; or the bench could not unplug a port
        _, _, module, *sys.argv[1:] = command
        runpy.run_module(module, run_name="__main__")
        os._exit(0)
    except BaseException:
        os.write(2, traceback.format_exc().encode(errors="replace"))
    finally:
        os._exit(1)
