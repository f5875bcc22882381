"""Whatever is under test: given a drive's signals, it returns alarms, scores and diagnostics."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from ...pipeline import Signal
from ...pipeline.models.model import Training
from ...pipeline.stepping import Response
from ...synth import Drive
from ..drives.targets import Source


@dataclass(frozen=True)
class Profile:
    """What the bench must know about a subject before it drives."""

    channels: tuple[str, ...]
    optional_channels: tuple[str, ...]
    digest: str
    trained_on: Training | None = None
    files: tuple[Path, ...] = ()  # those that the digest covers


class Subject(Protocol):
    """`profile` and `respond` run in a worker, as they may crash."""

    @property
    def name(self) -> str: ...

    def prepare(self, sources: Sequence[Source], jobs: int | None, announce: Callable[[str], None]) -> int | None:
        """Refuse drives that this subject cannot take. Returns how many it takes at once; None for one a core."""

    def profile(self) -> Profile: ...

    def respond(self, drive: Drive) -> tuple[Response, dict[str, Signal]]:
        """What it said, and the signals as they reached it."""


def named_files(values: Iterable[object]) -> list[Path]:
    """The files that these values name, such as weights."""
    files = []
    for value in values:
        if isinstance(value, list | tuple | dict):
            files += named_files(value.values() if isinstance(value, dict) else value)
        elif isinstance(value, str | Path) and os.path.isfile(value):  # noqa: PTH113 (Path raises on a long text)
            files.append(Path(value))
    return files
