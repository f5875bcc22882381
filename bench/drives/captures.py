"""Where a run keeps what went over the wires in each drive."""

from pathlib import Path

from ...scenarios.world_files import CENTRAL
from ..outputs import file_name

CAPTURES = "captures"
RUN_BYTES = {"bytes": 2 * 10**9, "console": 10**9}  # the most that all drives of a run keep of each


def capture_folder(scenario: str, driver: int | None, world: str | None) -> Path:
    """The folder of one drive, from that of its run: captures/night/driver-3."""
    who = "recording" if driver is None else f"driver-{driver}"
    where = "" if world is None or world == CENTRAL.name else f"-in-{file_name(world)}"
    return Path(CAPTURES, file_name(scenario), who + where)
