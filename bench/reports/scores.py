"""scores.npz: the subject's score in each second of each drive, which would make results.json too large."""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...pipeline.signals import Floats
from ...scenarios import InputError
from ..outputs import MADE_BY, claim, staged
from ..scoring.assessment import Driven
from ..scoring.outcome import Outcome

SCORES_FILE = "scores.npz"
_HEADER_BYTES = 256  # of an array, at most


def write_scores(results_file: Path, drives: Sequence[Driven]) -> None:
    """Beside the results: `drive-N` has the scores of their Nth drive, and is empty if it has none."""
    path = results_file.with_name(SCORES_FILE)
    claim(path)
    arrays: dict[str, Any] = {f"made by {MADE_BY}": np.empty(0), _mark(results_file): np.empty(0)}
    with np.errstate(over="ignore"):
        for place, drive in enumerate(drives):
            scores = drive.outcome.scores if isinstance(drive.outcome, Outcome) else None
            arrays[f"drive-{place}"] = np.asarray(() if scores is None else scores, np.float32)
    with staged(path) as draft:
        np.savez_compressed(draft, **arrays)


def read_scores(results_file: Path, place: int, seconds: int) -> Floats:
    """Those of the drive at this place in the results, with NaN where there was none. Another run's are refused."""
    path, name = results_file.with_name(SCORES_FILE), f"drive-{place}.npy"
    try:
        with zipfile.ZipFile(path) as archive:
            if f"{_mark(results_file)}.npy" not in archive.namelist():
                raise InputError(f"{path}: was not written with {results_file.name} as that is now")
            with archive.open(name) as member:
                scores = np.load(io.BytesIO(member.read(4 * seconds + _HEADER_BYTES)))
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError, MemoryError, RuntimeError):
        raise InputError(f"{path}: is damaged") from None
    if scores.shape == (0,):
        return np.full(seconds, np.nan)
    if scores.shape != (seconds,) or scores.dtype != np.float32:
        raise InputError(f"{path}: is damaged")
    return np.asarray(scores, np.float64)


def _mark(results_file: Path) -> str:
    """Read as text, so that other line ends make no other run."""
    text = results_file.read_text(encoding="utf-8-sig", errors="replace")
    return f"for results {hashlib.sha256(text.encode()).hexdigest()}"
