"""A run's hold on its output folder."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ...pipeline import DetectorInputError
from ...scenarios import InputError
from ..reports import claim_reports
from .journal import Journal


@contextmanager
def held(out: Path) -> Iterator[Journal]:
    """The folder's journal, for one run at a time. Until that is finished, the folder's results count as outdated."""
    claim_reports(out)
    is_new = not out.exists()
    out.mkdir(parents=True, exist_ok=True)
    lock = FileLock(out / ".lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"{out}: another run is writing there; wait for it, or choose another --out") from None
    try:
        journal = Journal(out)
        was_unfinished = journal.mark_unfinished()
        try:
            yield journal
        except (InputError, DetectorInputError):
            if not was_unfinished and journal.is_empty():  # a refused run leaves the folder as it was
                journal.finish()
            raise
    finally:
        with suppress(OSError):  # Windows removes it on release
            Path(lock.lock_file).unlink()
        lock.release()
        if is_new and not any(out.iterdir()):
            out.rmdir()


def refuse_own_baseline(baseline: str | Path | None, folders: Iterable[Path]) -> None:
    written = [path.resolve() for folder in folders for path in (folder, folder / "results.json")]
    if baseline and Path(baseline).resolve() in written:
        raise InputError(f"{baseline}: this run would overwrite its own baseline; choose another --out")
