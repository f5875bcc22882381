"""How long a run in real time will take."""

import heapq
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ...synth.simulation import drive_length_s
from ..drives.plays import FaultFreePlay, SharingDrive
from ..drives.targets import Generated, Source


@dataclass(frozen=True, kw_only=True)
class Pace:
    """What decides the wall time of drives in real time."""

    at_once: int  # boards or jobs
    time_scale: float
    start_s: float  # the longest that a reset and a start may take


def plays_s(sources: Iterable[Source]) -> list[list[float]]:
    """For each drive, how long each of its plays lasts. One with faults has two, unless it shares the second."""
    plays = []
    for source in sources:
        if isinstance(source, Generated):
            duration_s = float(drive_length_s(source.scenario, source.driver, source.seed, source.split, source.take))
            faults = source.faults
        else:
            drive = source.load()
            duration_s, faults = drive.duration_s, drive.faults
        plays.append([duration_s, duration_s] if faults and not isinstance(source, SharingDrive) else [duration_s])
    return plays


def busy_after(busy_s: Sequence[float], tasks_s: Iterable[float]) -> list[float]:
    """Until when each board is busy, once each of these tasks has gone to the first that is free."""
    busy_s = sorted(busy_s)
    for task_s in tasks_s:
        heapq.heapreplace(busy_s, busy_s[0] + task_s)
    return busy_s


def estimate(turns: Sequence[tuple[Sequence[Source], Pace]]) -> str:
    """In a sentence, how long it will take subjects that play these in turn, each at its pace."""
    wall_s, details = 0.0, []
    for sources, pace in turns:
        plays, at_once = plays_s(sources), min(pace.at_once, len(sources))
        wall_s += max(busy_after([0.0] * at_once, (sum(each) / pace.time_scale for each in plays)))
        count = sum(not isinstance(source, FaultFreePlay) for source in sources)
        drives = "1 drive" if count == 1 else f"{count} drives"
        if replayed := sum(map(len, plays)) - count:
            drives += f", {replayed} again without faults"
        details.append(f"{drives}, {at_once} at a time, at {pace.time_scale:g}x")
    return f"In real time this will take about {rounded(wall_s)} ({'; then '.join(details)})."


def rounded(duration_s: float) -> str:
    if duration_s < 120:
        return f"{duration_s:.0f} s"
    if duration_s < 7200:
        return f"{duration_s / 60:.0f} min"
    return f"{duration_s / 3600:.1f} h"
