"""A unit that is a program: started for one drive, and ended with all that it started."""

import os
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO
from urllib.parse import urlsplit

from ...scenarios import InputError
from ..wires.links import CHUNK_BYTES, Link
from .file import PLACEHOLDER
from .forking import in_place_of_exec

TAIL_BYTES = 600
_GRACE_S = 1.0


def fill_placeholders(command: Sequence[str], addresses: Mapping[str, str]) -> list[str]:
    """The command with {name} and {name.port} filled in."""
    known = {"python": sys.executable, **addresses}
    return [
        PLACEHOLDER.sub(lambda found: str(urlsplit(known[found[1]]).port) if found[2] else known[found[1]], word)
        for word in command
    ]


def under_launcher(command: Sequence[str], address: str) -> list[str]:
    """The command of a Python script, changed so that the script's pygame sees the wheel at `address`."""
    python, *rest = [sys.executable, *command] if command[0].endswith(".py") else command
    script = next((index for index, word in enumerate(rest) if word.endswith(".py")), None)
    if script is None or "python" not in Path(python).name.lower():
        raise InputError(f'command: got {list(command)}; a wheel on "sdl" needs a script: ["{{python}}", "unit.py"]')
    return [python, *rest[:script], "-m", "drowsebench.hil.launcher", address, *rest[script:]]


class Program(Link):
    """As a link, it is the program's standard input and output. Threads serve them: Windows cannot poll a pipe."""

    address = "stdout"

    def __init__(
        self,
        command: Sequence[str],
        folder: Path,
        answers: bool = False,
        log: Callable[[bytes], None] | None = None,
        forked: bool = False,
    ) -> None:
        """`log` gets its output, except for its answers, in another thread."""
        super().__init__("alarm")
        self._log = log
        self.tail = b""  # the last of its output, except for its answers
        self._from_program: queue.Queue[bytes] = queue.Queue(64)
        self._to_program: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._closed = False
        beside = folder / command[0]
        try:
            self._process = process = subprocess.Popen(
                [str(beside.absolute()) if beside.is_file() else command[0], *command[1:]],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE if answers else subprocess.STDOUT,
                cwd=folder,
                env=os.environ | {"PYTHONUNBUFFERED": "1", "PWD": str(folder.absolute())},
                start_new_session=True,
                preexec_fn=in_place_of_exec(command) if forked else None,
            )
        except OSError as error:
            raise InputError(f"command: cannot start {command[0]!r} in {folder.absolute()}: {error.strerror}") from None
        sinks = {process.stdout: self._pass_on if answers else self._keep, process.stderr: self._keep}
        self._readers = [threading.Thread(target=_pump, args=pair, daemon=True) for pair in sinks.items() if pair[0]]
        for thread in [*self._readers, threading.Thread(target=self._feed, args=(process.stdin,), daemon=True)]:
            thread.start()

    def exit_status(self, wait_s: float = 0.0) -> int | None:
        """None while it runs. Once it has ended, its last output is in."""
        with suppress(subprocess.TimeoutExpired):
            if wait_s:
                self._process.wait(wait_s)
        if (status := self._process.poll()) is not None:
            for thread in self._readers:
                thread.join(_GRACE_S)
        return status

    def read(self, wait_s: float = 0.0) -> bytes:
        try:
            return self._from_program.get(timeout=wait_s)
        except queue.Empty:
            return b""

    def offer(self, data: bytes, wait_s: float) -> int:
        if data:
            self._to_program.put(data)
        return len(data)

    def close(self) -> None:
        self._closed = True
        self._to_program.put(b"")
        if sys.platform == "win32":
            _kill_with_children(self._process.pid)
        else:
            for how in (signal.SIGTERM, signal.SIGKILL):
                with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
                    os.killpg(self._process.pid, how)
                    self._process.wait(_GRACE_S)
        self._process.poll()

    def _keep(self, data: bytes) -> None:
        self.tail = (self.tail + data)[-TAIL_BYTES:]
        if self._log:
            self._log(data)

    def _pass_on(self, data: bytes) -> None:
        while not self._closed:
            with suppress(queue.Full):
                return self._from_program.put(data, timeout=0.1)

    def _feed(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            for data in iter(self._to_program.get, b""):
                pipe.write(data)


def _kill_with_children(pid: int) -> None:
    """Windows has no process groups. It frees a process's files and ports only once that has gone, so this waits."""
    import psutil

    family = []
    with suppress(psutil.Error):
        family = [psutil.Process(pid)]
        family += family[0].children(recursive=True)
    for process in family:
        with suppress(psutil.Error):
            process.kill()
    psutil.wait_procs(family, timeout=_GRACE_S)


def _pump(pipe: IO[bytes], sink: Callable[[bytes], None]) -> None:
    with pipe:
        while data := pipe.read(CHUNK_BYTES):
            sink(data)
