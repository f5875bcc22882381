"""On wires, drives that differ only in their faults share one play without them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from .targets import Generated, Source

WITHOUT_FAULTS = "-without-faults"  # after the name of a scenario or recording, for that play of it


class SharingDrive(Generated):
    """A drive with faults that is played once, as its play without faults stands by itself."""


class FaultFreePlay(Generated):
    """It is no drive of the run: only its alarms are kept, beside those of the drives with faults."""


@dataclass(frozen=True)
class Plays:
    """What is to be played. The drives have their places in the plan, and the fault-free plays the places after."""

    sources: dict[int, Source]  # in the order of playing
    fault_free: dict[int, int]  # for the place of each drive that shares such a play, the place of that


def as_planned(drives: Sequence[Source]) -> Plays:
    """Each drive with faults is played again without them, within its own trial."""
    return Plays(dict(enumerate(drives)), {})


def sharing_fault_free(drives: Sequence[Source], order: Sequence[int]) -> Plays:
    """The drives at the places in `order`, with each fault-free play before the first drive that needs it."""
    sources: dict[int, Source] = {}
    fault_free: dict[int, int] = {}
    places: dict[tuple[str, int], int] = {}
    for place in order:
        drive = drives[place]
        if isinstance(drive, Generated) and drive.faults:
            play = without_faults(drive)
            fault_free[place] = places.setdefault((play.digest, play.driver), len(drives) + len(places))
            sources.setdefault(fault_free[place], play)
            drive = SharingDrive(**vars(drive))
        sources[place] = drive
    return Plays(sources, fault_free)


def without_faults(drive: Generated) -> FaultFreePlay:
    scenario = drive.scenario.model_copy(update={"name": drive.name + WITHOUT_FAULTS, "faults": ()})
    return FaultFreePlay(**vars(replace(drive, scenario=scenario)))
