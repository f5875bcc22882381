"""Which drives a model learns from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ....scenarios import InputError, load_worlds
from ....scenarios.world_files import ALL_WORLDS
from ...drives.targets import Generated, Source

PERSONAL_TAKES = (1, 2, 3)  # other days of the same driver; a run draws take 0


def other_days(sources: Sequence[Source], driver: int) -> list[Source]:
    """What a personal model learns from: recordings as they are, and for a scenario, drives that no run can draw."""
    days: list[Source] = []
    for source in sources:
        if isinstance(source, Generated):
            days += [replace(source, driver=driver, take=take) for take in PERSONAL_TAKES]
        elif source.driver is None:
            days.append(source)
        else:
            raise InputError(f"{source.path}: a run can draw this very drive; for --personal, name its scenario")
    return days


def with_a_driver_each(sources: Sequence[Source]) -> list[Source]:
    """Give each scenario drivers of its own. People differ more than their drives, so more people teach more."""
    counts = Counter(each.name for each in sources if isinstance(each, Generated))
    places, most = {name: place for place, name in enumerate(counts)}, max(counts.values(), default=0)
    return [
        replace(each, driver=places[each.name] * most + each.driver) if isinstance(each, Generated) else each
        for each in sources
    ]


def in_worlds(sources: Sequence[Source], worlds: Sequence[str]) -> list[Source]:
    """Deal these worlds out over the generated drives.

    Without any, the shipped ones are dealt out over the drives whose scenario names no world of its own.
    """
    dealt = load_worlds(worlds or [ALL_WORLDS])
    turns = np.random.default_rng(0).permutation(len(sources))  # in order, one world could fill a fold
    return [
        replace(each, world=dealt[turn % len(dealt)])
        if isinstance(each, Generated) and (worlds or each.scenario.world is None)
        else each
        for each, turn in zip(sources, turns.tolist(), strict=True)
    ]
