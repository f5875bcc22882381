"""The outcomes of a run that has not finished, a file for each drive, so that `--resume` can go on from them."""

import hashlib
import json
import zipfile
from dataclasses import fields
from pathlib import Path

import numpy as np

from ...scenarios import InputError
from ..outputs import MADE_BY, staged, write_texts
from ..scoring.outcome import Outcome


class Journal:
    """`identity` is all that decides the outcomes. A journal of another run is never mixed in."""

    def __init__(self, out: Path, identity: dict[str, object]) -> None:
        self._folder, self._head = out / "unfinished", out / "unfinished" / "run.json"
        self._identity = {key: hashlib.sha256(repr(value).encode()).hexdigest() for key, value in identity.items()}

    def start(self) -> None:
        write_texts({self._head: json.dumps({"made_by": MADE_BY})})  # nothing can be resumed while the old files go
        for path in self._folder.glob("drive-*.npz"):
            path.unlink()
        write_texts({self._head: json.dumps({"made_by": MADE_BY} | self._identity)})

    def resume(self) -> dict[int, Outcome]:
        if not self._head.exists():
            self.start()
            return {}
        try:
            theirs = dict(json.loads(self._head.read_bytes()))
        except (ValueError, TypeError):
            theirs = {}
        if changed := [key for key, value in self._identity.items() if theirs.get(key) != value]:
            raise InputError(f"{self._folder}: that run differs in its {changed[0]}; leave out --resume to start again")
        outcomes = {}
        for path in self._folder.glob("drive-*.npz"):
            try:
                with np.load(path) as stored:
                    arrays = dict(stored)
                outcomes[int(path.stem.removeprefix("drive-"))] = Outcome(
                    **json.loads(arrays.pop("rest").tobytes()), **arrays
                )
            except (ValueError, KeyError, EOFError, zipfile.BadZipFile):
                continue  # lost in a power cut, so that drive is driven again
        return outcomes

    def add(self, index: int, outcome: Outcome) -> None:
        values = {field.name: getattr(outcome, field.name) for field in fields(outcome)}
        arrays = {name: values.pop(name) for name in list(values) if isinstance(values[name], np.ndarray)}
        with staged(self._folder / f"drive-{index}.npz") as draft:
            np.savez(draft, rest=np.frombuffer(json.dumps(values).encode(), np.uint8), **arrays)

    def finish(self) -> None:
        for path in [*self._folder.glob("*drive-*.npz"), self._head]:
            path.unlink()
        if not any(self._folder.iterdir()):
            self._folder.rmdir()
