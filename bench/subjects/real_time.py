"""How long a run in real time will take."""

from collections.abc import Callable, Sequence

from loky import cpu_count

from ...hil.units.file import Unit
from ..drives.targets import Generated, Source


def plays_s(sources: Sequence[Source]) -> list[list[float]]:
    """For each drive, the longest that each of its plays may last. One with faults is played again without them."""
    plays = []
    for source in sources:
        if isinstance(source, Generated):
            duration_s, faults = source.scenario.drive_bounds_s[1], source.faults
        else:
            drive = source.load()
            duration_s, faults = drive.duration_s, drive.faults
        plays.append([duration_s, duration_s] if faults else [duration_s])
    return plays


def announce_duration(unit: Unit, sources: Sequence[Source], jobs: int | None, announce: Callable[[str], None]) -> None:
    """Says nothing in lockstep, whose speed is that of the unit."""
    if unit.clock != "realtime":
        return
    plays = plays_s(sources)
    workers = max(min(jobs or cpu_count(), len(sources)), 1)
    busy_s = [0.0] * workers
    for durations_s in plays:
        busy_s[busy_s.index(min(busy_s))] += sum(durations_s) / unit.time_scale
    drives = "1 drive" if len(sources) == 1 else f"{len(sources)} drives"
    if replayed := sum(len(durations_s) > 1 for durations_s in plays):
        drives += f", {replayed} again without faults"
    announce(
        f"In real time this will take about {_rounded(max(busy_s))} "
        f"({drives}, {workers} at a time, at {unit.time_scale:g}x)."
    )


def _rounded(duration_s: float) -> str:
    if duration_s < 120:
        return f"{duration_s:.0f} s"
    if duration_s < 7200:
        return f"{duration_s / 60:.0f} min"
    return f"{duration_s / 3600:.1f} h"
