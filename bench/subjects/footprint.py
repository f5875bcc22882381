"""The files that a detector really loads. They belong to its identity, whether or not the user named them.

That covers its source, late imports, weights and shared libraries. A file that changes during a run makes errors of the
drives that met the new content. A detector that uses SQLite or a file opened with `a+` could carry state unseen, so two
of its drives are driven again at the end, and must give the same answers.
"""

import json
import site
import sysconfig
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from stat import S_ISREG
from typing import Self

from ..hashing import hash_files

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
            elif (now := stamp_of(path)) is None:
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
        changed = [path for path, stamp in self.installed.items() if stamp_of(path) != stamp]
        for path, digest in self.own.items():
            if (stamp := stamp_of(path)) is None or _content_hash(path, stamp) != digest:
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


def stamp_of(path: str) -> str | None:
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
