"""Python's audit hooks tell of each file that is opened or imported. Those go to a log, which outlives a crash."""

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

import psutil

from .footprint import stamp_of

# After one of these, the detector may depend on something that no hash covers.
_OPAQUE_EVENTS = {
    "subprocess.Popen",
    "os.system",
    "os.posix_spawn",
    "os.fork",
    "os.getenv",
    "socket.connect",
}
_EVENTS = _OPAQUE_EVENTS | {"open", "os.rename", "import", "ctypes.dlopen", "sqlite3.connect"}
_NOT_FILES = ("/proc/", "/sys/", "/dev/")
_NUMBA_CACHES = (".nbi", ".nbc")


class _Recorder:
    def __init__(self, log: Path) -> None:
        self.log = log
        self.mapped_before_native_code: set[str] | None = None
        self._file, self._started_ns = log.open("a", buffering=1), time.time_ns()
        self._seen: set[tuple[str, str]] = set()

    def hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            path, _, flags = arguments
            if flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
                self.note("written", path)
            else:
                self.note("shared" if flags & os.O_APPEND else "read", path)
        elif event == "sqlite3.connect":
            self.note("shared", arguments[0])
            self._write("opaque")
        elif event == "os.rename":
            self.note("written", arguments[1])
        elif event in _OPAQUE_EVENTS:
            self._write("opaque")
        elif library := arguments[1 if event == "import" else 0]:  # only an extension module comes with its file
            self.note("read", library)
            if not Path(os.fsdecode(library)).parent.match("lib-dynload"):
                self._write("opaque")
                if self.mapped_before_native_code is None:
                    self.mapped_before_native_code = _mapped_files()

    def note(self, what: str, name: object) -> None:
        if not isinstance(name, str | bytes | os.PathLike):
            return  # a file that is open already
        path = os.path.abspath(os.fsdecode(name))  # noqa: PTH100 (a link may be pointed elsewhere, so it must stay)
        if path.endswith(_NUMBA_CACHES) or path.startswith(_NOT_FILES) or ("written", path) in self._seen:
            return
        if "__pycache__" in path:
            if what == "written" or not path.endswith(".pyc"):
                return
            with suppress(ValueError):
                path = source_from_cache(path)
        stamp = stamp_of(path)
        if what == "read" and stamp:
            status = Path(path).stat()
            if not status.st_size and not path.endswith(".py"):
                return  # it holds nothing, as a lock does
            if self._started_ns < status.st_mtime_ns <= time.time_ns():
                what = "written"  # just now, by native code or another process
        if stamp or what != "read":
            self._write(what, path, stamp)

    def close(self) -> None:
        self._file.close()

    def _write(self, what: str, path: str = "", stamp: str | None = None) -> None:
        if (what, path) not in self._seen:
            self._seen.add((what, path))
            print(json.dumps([what, path, stamp]), file=self._file)


_recorder: _Recorder | None = None


@contextmanager
def recording(log: Path) -> Iterator[None]:
    recorder = start_recording(log)
    try:
        yield
        if recorder.mapped_before_native_code is not None:
            # The libraries that the native code needs in turn, and any weights that it has mapped.
            for path in _mapped_files() - recorder.mapped_before_native_code:
                recorder.note("read", path)
    finally:
        _set_recorder(None)
        recorder.close()


def start_recording(log: Path) -> _Recorder:
    """For as long as this process lives."""
    _install_hook()
    _set_recorder(recorder := _Recorder(log))
    return recorder


def current_log() -> Path | None:
    return _recorder.log if _recorder else None


@contextmanager
def handed_over() -> Iterator[Path | None]:
    """The log, for another process to write. This one records nothing meanwhile, and nor does a fork of it at first."""
    recorder, log = _recorder, current_log()
    _set_recorder(None)
    try:
        yield log
    finally:
        _set_recorder(recorder)


def _set_recorder(recorder: _Recorder | None) -> None:
    global _recorder
    _recorder = recorder


@cache
def _install_hook() -> None:
    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _EVENTS and _recorder:
            _recorder.hear(event, arguments)

    class AuditedEnvironment(type(os.environ)):  # type: ignore[misc]
        def __getitem__(self, name: str) -> str:
            hook("os.getenv", (name,))  # Python has no such event
            return str(super().__getitem__(name))

    sys.addaudithook(hook)
    os.environ.__class__ = AuditedEnvironment


def _mapped_files() -> set[str]:
    if not psutil.LINUX:
        return set()
    return {line.split(maxsplit=5)[-1] for line in Path("/proc/self/maps").read_text().splitlines() if " /" in line}
