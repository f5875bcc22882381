"""A run's captures lie in its journal until its reports are written, so they are never found beside another's."""

import shutil
from pathlib import Path

from ..drives.captures import CAPTURES
from ..outputs import MADE_BY, claim, staged

_MARK = "README.txt"


def publish_captures(journal_folder: Path, out: Path, *, keep_copy: bool) -> None:
    """Put them in the place of an earlier run's. The journal keeps a copy if the run may yet be resumed."""
    drafts, final = journal_folder / CAPTURES, out / CAPTURES
    if not any(path.is_file() for path in drafts.rglob("*")):
        remove_captures(out)
        return
    claim_captures(out)
    (drafts / _MARK).write_text(f"Made by {MADE_BY}. The next run with this --out replaces this whole folder.\n")
    with staged(final) as draft:
        if keep_copy:
            shutil.copytree(drafts, draft)
        else:
            drafts.rename(draft)


def remove_captures(out: Path) -> None:
    """Those of an earlier run."""
    if _is_ours(out / CAPTURES):
        shutil.rmtree(out / CAPTURES)


def claim_captures(out: Path) -> None:
    """Refuse a folder of that name which the bench did not make."""
    if not _is_ours(out / CAPTURES):
        claim(out / CAPTURES)


def _is_ours(folder: Path) -> bool:
    mark = folder / _MARK
    return mark.is_file() and not folder.is_symlink() and mark.read_bytes().startswith(b"Made by drowsebench ")
