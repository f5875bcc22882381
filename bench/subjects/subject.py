"""Whatever is under test: given a drive's signals, it returns alarms, scores and diagnostics."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol, runtime_checkable

from ...pipeline import Signal
from ...pipeline.detector import Needs
from ...pipeline.models.model import Training
from ...pipeline.stepping import Response
from ...synth import Drive
from ..drives.targets import Source
from ..workers import Workers

if TYPE_CHECKING:
    from rich.console import RenderableType

    from ...hil.units.file import Unit


@dataclass(frozen=True, kw_only=True)
class Profile:
    """What the bench must know about a subject before it drives."""

    channels: tuple[str, ...]
    optional_channels: tuple[str, ...]
    context_channels: tuple[str, ...] = ()  # optional ones that only say when the others count
    on_beats: "Profile | None" = None  # itself on a drive with beats and no PPG, if it can take the heart from those
    digest: str  # of its files and settings
    files: tuple[Path, ...] = ()  # those that the digest covers
    package: Path | None = None  # the folder of an installed detector, whose files are then its own and no library's
    trained_on: Training | None = None
    needs: Needs | None = None  # of a detector; a unit has none
    ready_when: Literal["it answers", "it scores", "started"] = "it answers"  # from when its silence means no alarm
    opaque: bool = False  # it can change in ways that no hash sees
    repeats: bool = True  # a drive gives the same answers every time, as it cannot in real time

    @property
    def first_block_s(self) -> float:
        """When a detector's window is first full."""
        return self.needs.end_s(self.needs.first_step) if self.needs else 0.0


class Subject(Protocol):
    """`load`, `profile` and `respond` run in a worker, as they may crash."""

    @property
    def name(self) -> str: ...

    @property
    def runs_users_code(self) -> bool:
        """In the worker's process. Then each drive gets a process of its own, and what it loads is recorded."""

    def load(self) -> None:
        """Import the user's code, and call none of it."""

    def prepare(self, sources: Sequence[Source], jobs: int | None, announce: Callable[[str], None]) -> int | None:
        """Refuse drives that this subject cannot take. Returns how many it takes at once; None for one a core."""

    def profile(self) -> Profile: ...

    def respond(self, drive: Drive) -> tuple[Response, dict[str, Signal]]:
        """What it said, and the signals as they reached it."""


@runtime_checkable
class OnWires(Protocol):
    """A subject whose drives go over wires."""

    def wiring(self) -> "Unit":
        """Its unit file, from whose clock a run's wall time is reckoned."""

    def keeping_in(self, folder: Path) -> Subject:
        """Itself for one play of one drive, which keeps its console and captures in this folder, not yet made."""


@runtime_checkable
class Dispatching(Protocol):
    """A subject on boards, which gives each drive to one that is free."""

    def dispatch(
        self, task: Callable[[Subject, Source], Any], sources: Mapping[int, Source], workers: Workers
    ) -> Iterator[tuple[int, Any]]:
        """Each source's key, and what `task` made of it with the subject on one board, or `Broken`."""


@runtime_checkable
class Watched(Protocol):
    """A subject that can show what it is doing."""

    def live_table(self, left: Sequence[Source]) -> "RenderableType | None":
        """Called in the run's own process, from the terminal's thread. `left` has the drives that have not ended."""


def named_files(values: Iterable[object]) -> list[Path]:
    """The files that these values name, such as weights."""
    files = []
    for value in values:
        if isinstance(value, list | tuple | dict):
            files += named_files(value.values() if isinstance(value, dict) else value)
        elif isinstance(value, str | Path) and os.path.isfile(value):  # noqa: PTH113 (Path raises on a long text)
            files.append(Path(value))
    return files
