"""Ways to part a run's drivers in two by one trait."""

import math
from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np

from ...pipeline.signals import Flags, Floats
from .cases import Labels

_MOST_CUTS = 25  # of one trait
_SMALLEST_GROUP = 3  # drivers


class TraitSplit(NamedTuple):
    name: str
    side: Literal["under", "over"]
    limit: float

    def holds(self, values: Floats) -> Flags:
        return values < self.limit if self.side == "under" else values > self.limit


def trait_splits(values: Mapping[str, Floats], drivers: Labels) -> dict[TraitSplit, Flags]:
    """Each with the drivers for whom it holds. `values` has each trait in each drive, and `drivers` who drove it.

    A scenario or a world may set a trait, so a driver has the median of their drives.
    """
    if not values:
        return {}
    table = np.array(list(values.values()))
    medians = np.array([np.median(table[:, drivers == driver], axis=1) for driver in range(drivers.max() + 1)])
    splits = {}
    for name, usual in zip(values, medians.T, strict=True):
        ordered = np.sort(usual[~np.isnan(usual)])
        between = (ordered[1:] + ordered[:-1]) / 2
        cuts = between[_SMALLEST_GROUP - 1 : 1 - _SMALLEST_GROUP]
        for cut in cuts[:: max(math.ceil(len(cuts) / _MOST_CUTS), 1)]:
            limit = float(f"{cut:.3g}")
            for split in (TraitSplit(name, "under", limit), TraitSplit(name, "over", limit)):
                if _SMALLEST_GROUP <= np.count_nonzero(group := split.holds(usual)) <= len(ordered) - _SMALLEST_GROUP:
                    splits[split] = group
    return splits
