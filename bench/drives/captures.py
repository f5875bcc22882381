"""Where a run keeps what went over the wires in each drive."""

from pathlib import Path

from ...scenarios.world_files import CENTRAL
from ..outputs import file_name

CAPTURES = "captures"


def capture_folder(scenario: str, driver: int | None, world: str | None) -> Path:
    """The folder of one drive, from that of its run: captures/night/driver-3."""
    who = "recording" if driver is None else f"driver-{driver}"
    where = "" if world is None or world == CENTRAL.name else f"-in-{file_name(world)}"
    return Path(CAPTURES, file_name(scenario), who + where)
