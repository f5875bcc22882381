"""Faults on the wires between the devices and the unit."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from .files import Section, check, read_toml
from .quantities import Time


class Fault(Section):
    at: Time = 0.0
    kind: str
    duration: Time | None = Field(None, description="To the end of the drive, unless given")
    seed: int | None = Field(None, ge=0, description="Drawn for each drive, unless given")


class _FaultFile(Section):
    format: Literal[1] = 1
    faults: tuple[Fault, ...] = Field(min_length=1)


def load_faults(path: Path) -> tuple[Fault, ...]:
    """A file that holds only [[faults]], to lay over any scenario or recording."""
    return check(_FaultFile, read_toml(path), path).faults
