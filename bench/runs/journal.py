"""The outcomes of a run that has not finished, a file for each drive, so that `--resume` can go on from them."""

import json
import shutil
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from ...scenarios import InputError
from ..drives.captures import CAPTURES
from ..hashing import hash_files
from ..outputs import MADE_BY, UNFINISHED, staged, write_texts
from ..scoring.outcome import Outcome
from ..scoring.run_record import Budget
from ..subjects.footprint import Footprint


class Journal:
    """A run's identity is all that decides its outcomes, in named parts. A journal of another run is never mixed in."""

    def __init__(self, out: Path, variant: str = "") -> None:
        """In a run side by side, each variant has a journal within that of the whole."""
        self._out = out
        self.folder = out / UNFINISHED.parent / variant
        self._head = self.folder / UNFINISHED.name

    def mark_unfinished(self) -> bool:
        """Returns whether the folder was marked already."""
        if self._head.exists():
            return True
        self._write_head({})
        return False

    def is_empty(self) -> bool:
        return not any(self.folder.rglob("drive-*.npz"))

    def start(self, identity: Mapping[str, object], loaded: Footprint, budget: Budget | None) -> None:
        self._write_head({})  # nothing can be resumed while the old files go
        self._clear()
        chosen = budget.model_dump() if budget else None
        self._write_head({"identity": _hashed(identity), "loaded": vars(loaded), "budget": chosen})

    def differences(self, identity: Mapping[str, object]) -> list[str]:
        """The parts of this identity that the journal's run did not have."""
        theirs = self._read_head().get("identity", {})
        return [name for name, digest in _hashed(identity).items() if theirs.get(name) != digest]

    def refusal(self, reason: str) -> InputError:
        return InputError(f"{self.folder}: that run differs in its {reason}; leave out --resume to start again")

    def loaded(self) -> Footprint:
        """What the subject had loaded before the first drive."""
        return Footprint(**self._read_head().get("loaded", {}))

    def budget(self) -> Budget | None:
        try:
            return Budget.model_validate(self._read_head().get("budget"))
        except ValidationError:
            return None

    def finished(self) -> dict[int, tuple[Outcome, Footprint]]:
        drives = {}
        for path in self.folder.glob("drive-*.npz"):
            try:
                with np.load(path) as stored:
                    arrays = dict(stored)
                values = json.loads(arrays.pop("rest").tobytes())
                footprint = Footprint(**values.pop("footprint"))
                drives[int(path.stem.removeprefix("drive-"))] = Outcome(**values, **arrays), footprint
            except (ValueError, KeyError, EOFError, zipfile.BadZipFile):
                continue  # lost in a power cut, so that drive is driven again
        return drives

    def add(self, index: int, outcome: Outcome, footprint: Footprint) -> None:
        arrays: dict[str, Any] = {name: each for name, each in vars(outcome).items() if isinstance(each, np.ndarray)}
        rest = {name: each for name, each in vars(outcome).items() if name not in arrays}
        text = json.dumps(rest | {"footprint": vars(footprint)})
        with staged(self.folder / f"drive-{index}.npz") as draft:
            np.savez(draft, rest=np.frombuffer(text.encode(), np.uint8), **arrays)

    def finish(self) -> None:
        self._clear()
        self._head.unlink()
        if not any(self.folder.iterdir()):
            self.folder.rmdir()

    def _clear(self) -> None:
        """Remove all that it holds but its head, with the journals of any variants."""
        for path in self.folder.glob("*drive-*.npz"):
            path.unlink()
        shutil.rmtree(self.folder / CAPTURES, ignore_errors=True)
        for head in list(self.folder.glob(f"*/{UNFINISHED.name}")):
            Journal(self._out, head.parent.name).finish()

    def _write_head(self, content: dict[str, object]) -> None:
        write_texts({self._head: json.dumps({"made_by": MADE_BY} | content)})

    def _read_head(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self._head.read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return {}


def _hashed(identity: Mapping[str, object]) -> dict[str, str]:
    return {name: hash_files([], repr(value)) for name, value in identity.items()}
