"""What results.json holds of how a run was made, which is what reproduces it."""

import platform
from importlib.metadata import version
from itertools import pairwise
from typing import Any

from pydantic import Field

from ...scenarios import Scoring
from ...synth import GENERATOR_VERSION
from ..outputs import command_line
from .drive_results import DriveName
from .record import Record


class Budget(Record):
    """What `--budget` made of the drives that were asked for."""

    allowed_s: float  # of wall time
    planned_s: float  # that the chosen drives take, at most
    at_once: int  # boards or jobs
    left_out: list[DriveName]


class Run(Record):
    detector: str
    detector_hash: str | None = None
    overrides: list[str] = Field(default_factory=list)
    params: dict[str, Any] = Field(default_factory=dict)
    seed: int | None
    scoring: Scoring
    versions: dict[str, str]
    spec: dict[str, Any] = Field(default_factory=dict)  # every option, as it was given
    replay: list[str] = Field(default_factory=list)  # the arguments of `run` that decide what happens on a drive
    world_hashes: dict[str, str] = Field(default_factory=dict)  # of each world that a drive was in, by name
    # If every drive was driven in several worlds: what `--world` takes for each.
    world_options: dict[str, str] = Field(default_factory=dict)
    budget: Budget | None = None

    @property
    def conditions(self) -> dict[str, object]:
        """What two runs must share to be compared, besides their drives."""
        rules = {f"scoring rule {name}": value for name, value in self.scoring}
        return {"seed": self.seed, **rules}

    def replay_command(self, drive: DriveName) -> str:
        """The command that drives this one drive again, quoted for the shell. Empty if there is none."""
        if not self.replay:
            return ""
        words = self.replay
        if drive.world in self.world_options:
            words = [word for before, word in pairwise(["", *words]) if "--world" not in (before, word)]
            words += ["--world", self.world_options[drive.world]]
        words = ["drowsebench", "run", *words, "--only", drive.scenario]
        if drive.driver is not None:
            words += ["--driver", str(drive.driver)]
        words += ["--out", "out/replay"]
        return command_line(words)


def versions() -> dict[str, str]:
    packages = {name: version(name) for name in ("drowsebench", "numpy", "numba", "scipy")}
    return packages | {"generator": str(GENERATOR_VERSION), "python": platform.python_version()}
