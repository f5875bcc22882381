"""Know a drive by its samples, under any name and in any format.

A copy is known if it is cut short, lacks channels or is finely rounded. It is not if it is filtered, rescaled, cut at
its start by another tool, or rounded by more than TOLERANCE. Models of version 0.1 hold no probes, so they do not know
a file that was taken out of an export's folder.
"""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ....pipeline.models.model import Probes, Stretch
from ....pipeline.signals import Floats
from ....synth import Drive
from .pauses import is_waveform

# The seconds at which a channel is probed: 14 in its first five minutes, 31 in an hour. Models store the probes.
PROBE_S = np.arange(111) + np.arange(111) ** 3 // 8
LEAST_VALUES = 6  # a channel with fewer different ones could be the same in drives that have nothing in common
TOLERANCE = 0.01  # of the usual difference between probes: more than rounding moves one, as EDF's 16 bits do
LEAST_TOLERANCES = {"steering": 0.02}  # those bits are coarse for a calm wheel that is also turned from lock to lock


@dataclass(frozen=True, kw_only=True)
class Fingerprint:
    """Of the waveforms of a drive. Flat channels, states and speed have no part in it."""

    hashes: tuple[str, ...] = ()  # of all the samples of each channel, which know an exact copy
    probes: Probes  # a few samples of each channel, which know a copy that was rounded or cut short

    @classmethod
    def of(cls, drive: Drive) -> Self:
        hashes = []
        probes = {}
        for name, signal in drive.signals.items():
            each_second = signal.values[:: round(signal.rate_hz)]
            if _tells_drives_apart(name) and _varies(each_second):
                hashes.append(hashlib.sha256(signal.values.tobytes()).hexdigest())
                probed = each_second[PROBE_S[: np.searchsorted(PROBE_S, len(each_second))]]
                if _varies(probed):
                    probes[name] = tuple(None if np.isnan(each) else float(f"{each:.7g}") for each in probed)
        return cls(hashes=tuple(hashes), probes=probes)

    @classmethod
    def stored_in(cls, stretch: Stretch) -> Self:
        return cls(hashes=stretch.hashes, probes=stretch.probes)

    def matches(self, other: Self) -> bool:
        """Whether the two drives share a waveform. No two people do."""
        if not set(self.hashes).isdisjoint(other.hashes):
            return True
        return any(self._agrees(name, other) for name in self.probes if name in other.probes)

    def _agrees(self, channel: str, other: Self) -> bool:
        tolerance = min(self._tolerances[channel], other._tolerances[channel])
        agreed = set()
        for ours, theirs in zip(self.probes[channel], other.probes[channel], strict=False):
            if ours is not None and theirs is not None:
                if abs(ours - theirs) > tolerance:
                    return False
                agreed.add(ours)
        return len(agreed) >= LEAST_VALUES

    @cached_property
    def _tolerances(self) -> dict[str, float]:
        tolerances = {}
        for name, values in self.probes.items():
            differences = np.abs(np.diff([each for each in values if each is not None]))
            usual = float(np.median(differences[differences > 0])) if differences.any() else 0.0
            tolerances[name] = max(TOLERANCE * usual, LEAST_TOLERANCES.get(name, 0.0))
        return tolerances


def whole_stretch(drive: Drive) -> Stretch:
    """All of this drive, known by its fingerprint."""
    fingerprint = Fingerprint.of(drive)
    return Stretch(
        name=drive.name, hashes=fingerprint.hashes, probes=fingerprint.probes, start_s=0, end_s=drive.duration_s
    )


def first_probes(probes: tuple[float | None, ...], count: int) -> tuple[float | None, ...]:
    """So many of a channel's probes, or more where a sensor's steps leave too few different values for a match."""
    while count < len(probes) and len(set(probes[:count]) - {None}) < LEAST_VALUES:
        count += 1
    return probes[:count]


def share_time(first: Stretch, second: Stretch) -> bool:
    """Whether two stretches of one recording overlap, by more than the rounding of its length."""
    return max(first.start_s, second.start_s) < min(first.end_s, second.end_s) - 0.1


def _tells_drives_apart(channel: str) -> bool:
    """An eyelid is flat while it is shut, but no two drives have the same one."""
    return is_waveform(channel) or channel == "eyelid"


def _varies(values: Floats) -> bool:
    """Whether there are enough different values. Single precision hides the ripple of a filtered constant."""
    return len(np.unique(values[~np.isnan(values)].astype(np.float32))) >= LEAST_VALUES
