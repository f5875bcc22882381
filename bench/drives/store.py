"""Drives that are made once and met by several subjects."""

import pickle
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from ...synth import Drive
from ..hashing import hash_files
from ..outputs import staged
from .targets import Generated, Source


@dataclass(frozen=True)
class DriveStore:
    """A private temporary folder. Whoever first asks for a drive makes it, and each later one gets a copy."""

    folder: Path
    channels: frozenset[str]  # all that any of the subjects reads

    def load(self, source: Source, channels: Collection[str]) -> Drive:
        """The drive with the signals that `source.load(channels)` gives."""
        path = self.folder / hash_files([], repr((source.name, source.driver, source.world_name, source.digest)))
        if path.exists():
            drive: Drive = pickle.loads(path.read_bytes())
        else:
            drive = source.load(self.channels)
            with staged(path) as draft:
                draft.write_bytes(pickle.dumps(drive, pickle.HIGHEST_PROTOCOL))
        if isinstance(source, Generated):
            return replace(drive, signals={name: each for name, each in drive.signals.items() if name in channels})
        return drive
