"""A run's captures lie in its journal until its reports are written, so they are never found beside another's."""

import shutil
from dataclasses import replace
from pathlib import Path

from ...hil.captures.file import BYTES_FILE, CAN_FILE, CONSOLE_FILE
from ..drives.captures import CAPTURES, RUN_BYTES, capture_folder
from ..drives.plays import WITHOUT_FAULTS
from ..drives.targets import Source
from ..outputs import MADE_BY, claim
from ..scoring.outcome import Outcome
from ..workers import Broken

_MARK = "README.txt"
_FILES = {"bytes": (BYTES_FILE, CAN_FILE), "console": (CONSOLE_FILE,)}


class CaptureRoom:
    """Bounds what a whole run keeps. The drives that end first get the room."""

    def __init__(self, journal_folder: Path) -> None:
        self._folder = journal_folder
        self._sizes: dict[str, dict[Path, int]] = {}  # for each kind, by the drive's folder

    def admit(self, source: Source, outcome: Outcome | Broken) -> Outcome | Broken:
        """Remove what this drive has left, as far as there is no room for it, and note that in its diagnostics."""
        names = source.name, source.name + WITHOUT_FAULTS
        own, fault_free = (self._folder / capture_folder(name, source.driver, source.world_name) for name in names)
        removed = [kind for kind in _FILES if not self._keeps(own, kind)]
        for kind in _FILES:
            self._keeps(fault_free, kind)
        if not (removed and (capture := outcome.diagnostics.get("capture"))):
            return outcome
        has_bytes = capture["has_bytes"] and "bytes" not in removed
        note = {"capture": capture | {"has_bytes": has_bytes, "no_room_for": removed}}
        if isinstance(outcome, Broken):
            return replace(outcome, details=outcome.details | note)
        return replace(outcome, diagnostics=outcome.diagnostics | note)

    def _keeps(self, drive: Path, kind: str) -> bool:
        if kind not in self._sizes:  # a run that resumes has some already
            self._sizes[kind] = {each: _size(each, kind) for each in (self._folder / CAPTURES).glob("*/*")}
        sizes = self._sizes[kind]
        sizes[drive] = _size(drive, kind)
        if not sizes[drive] or sum(sizes.values()) <= RUN_BYTES[kind]:
            return True
        for name in _FILES[kind]:
            (drive / name).unlink(missing_ok=True)
        del sizes[drive]
        return False


def _size(drive: Path, kind: str) -> int:
    return sum(path.stat().st_size for name in _FILES[kind] if (path := drive / name).exists())


def publish_captures(journal_folder: Path, out: Path, *, keep_copy: bool) -> None:
    """Put them in the place of an earlier run's. The journal keeps a copy if the run may yet be resumed."""
    drafts, final = journal_folder / CAPTURES, out / CAPTURES
    remove_captures(out)
    if not (files := _captured(drafts)):
        return
    claim_captures(out)
    final.mkdir(parents=True, exist_ok=True)
    heading = f"Made by {MADE_BY}. The next run with this --out removes these files:"
    (final / _MARK).write_text("\n".join([heading, *files, ""]), encoding="utf-8")
    for file in files:
        path = final / file
        path.parent.mkdir(parents=True, exist_ok=True)
        (shutil.copyfile if keep_copy else shutil.move)(drafts / file, path)


def remove_captures(out: Path) -> None:
    """Those of an earlier run. What a user has put among them stays, and so does a folder under a new name."""
    folder = out / CAPTURES
    if not _is_ours(folder):
        return
    listed = (folder / _MARK).read_text(encoding="utf-8", errors="replace").splitlines()
    for file in set(_captured(folder)) & set(listed):
        (folder / file).unlink()
    for inner in (*folder.glob("*/*/"), *folder.glob("*/")):
        if not (inner.is_symlink() or any(inner.iterdir())):
            inner.rmdir()
    if list(folder.iterdir()) == [folder / _MARK]:
        shutil.rmtree(folder)


def claim_captures(out: Path) -> None:
    """Refuse a folder of that name which the bench did not make."""
    if not _is_ours(out / CAPTURES):
        claim(out / CAPTURES)


def _captured(folder: Path) -> list[str]:
    """The paths within it that are named as captures are."""
    paths = (path for names in _FILES.values() for name in names for path in folder.glob(f"*/*/{name}"))
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def _is_ours(folder: Path) -> bool:
    mark = folder / _MARK
    return mark.is_file() and not folder.is_symlink() and mark.read_bytes().startswith(b"Made by drowsebench ")
