"""The files that a detector really loads. They belong to its identity, whether or not the user named them.

Python's audit hooks tell of each file that is opened or imported. Those go to a log, which outlives a crash.
"""

import json
import os
import site
import sys
import sysconfig
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path
from stat import S_ISREG
from typing import Any, Self

import psutil

from ..hashing import hash_files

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
_CHANGED = "changed while in use"
_OURS = [Path(__file__).parents[2] / layer for layer in ("scenarios", "pipeline", "synth", "hil", "bench")]
_PYTHONS = [Path(sysconfig.get_path("stdlib")), *map(Path, site.getsitepackages()), Path(site.getusersitepackages())]


@dataclass
class Footprint:
    own: dict[str, str] = field(default_factory=dict)  # the hash of each file that was read, by its path
    installed: dict[str, str] = field(default_factory=dict)  # for the files of libraries, their size and time
    written: list[str] = field(default_factory=list)
    # Databases and files opened with "a+", which may be weights, logs or state. Only driving again tells which.
    shared: dict[str, str] = field(default_factory=dict)
    opaque: bool = False  # it ran native code or another process, or read the environment

    @classmethod
    def from_log(cls, log: Path, own_package: Path | None = None) -> Self:
        """An installed file counts as the detector's own if it lies in `own_package`."""
        footprint = cls()
        for what, path, stamp in map(json.loads, log.read_text().splitlines()):
            if what == "opaque":
                footprint.opaque = True
            elif (now := _stamp(path)) is None:
                continue  # a temporary file
            elif what == "written":
                footprint.written.append(path)
            elif what == "shared":
                footprint.shared[path] = _content_hash(path, stamp) if stamp == now else _CHANGED
            elif is_installed(path) and not (own_package and Path(path).is_relative_to(own_package)):
                footprint.installed[path] = stamp
            else:
                footprint.own[path] = _content_hash(path, stamp) if stamp == now else _CHANGED
        return footprint

    def __or__(self, other: "Footprint") -> "Footprint":
        return Footprint(
            own=self.own | other.own,
            installed=self.installed | other.installed,
            written=self.written + other.written,
            shared=self.shared | other.shared,
            opaque=self.opaque or other.opaque,
        )

    def changed_since(self) -> list[str]:
        """The files that are no longer as they were read."""
        changed = [path for path, stamp in self.installed.items() if _stamp(path) != stamp]
        for path, digest in self.own.items():
            if (stamp := _stamp(path)) is None or _content_hash(path, stamp) != digest:
                changed.append(path)
        return changed


class Ledger:
    """What all the drives of a run have read and written. They must have met one and the same detector."""

    def __init__(self) -> None:
        self.own: dict[str, str] = {}
        self._installed: dict[str, str] = {}
        self._written: set[str] = set()
        self.shared: dict[str, str] = {}
        self.opaque = False

    def enter(self, footprint: Footprint) -> str | None:
        """Add a footprint, or return why it does not fit the others."""
        read, written = footprint.own.keys(), set(footprint.written)
        if shared := sorted((read & self._written) | (written & self.own.keys()) | (written & read)):
            return (
                f"the detector writes {shared[0]} during drives and reads it too, so one drive depends on another; "
                "keep a drive's state in the detector, and fill any cache on import"
            )
        for known, found in ((self.own, footprint.own), (self._installed, footprint.installed)):
            for path, version in found.items():
                if version == _CHANGED or known.get(path, version) != version:
                    return f"{path}, which the detector loads, changed during the run"
        self.own |= footprint.own
        self._installed |= footprint.installed
        self._written |= written
        for path, digest in footprint.shared.items():
            self.shared[path] = digest if self.shared.get(path, digest) == digest else _CHANGED
        self.opaque |= footprint.opaque or bool(footprint.shared)
        return None

    @property
    def contents(self) -> dict[str, str]:
        """The hash of each file that has only been read, apart from those of libraries."""
        return self.own | {path: digest for path, digest in self.shared.items() if digest != _CHANGED}


def is_installed(path: str) -> bool:
    """Whether the file belongs to Python, to a library or to the bench. The shipped models are detectors."""
    parents = set(Path(path).parents)
    if parents.intersection(_OURS):
        return not path.endswith(".json")
    return bool(parents.intersection(_PYTHONS))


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
        stamp = _stamp(path)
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


def _stamp(path: str) -> str | None:
    """Changes whenever the file does. None if it is no ordinary file."""
    try:
        status = Path(path).stat()
    except (OSError, ValueError):
        return None
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}" if S_ISREG(status.st_mode) else None


@cache
def _content_hash(path: str, stamp: str) -> str:
    """Large weights are hashed once for each stamp, and not for every drive."""
    try:
        return hash_files([Path(path)])
    except PermissionError:  # the detector could not read it either
        return stamp
