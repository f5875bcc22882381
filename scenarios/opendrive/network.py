"""One way through the linked roads of a file."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from xml.etree.ElementTree import Element

import numpy as np

from ..files import InputError
from .document import attribute
from .lanes import Carriageway, DrivenLane, driven_lane


def way_through(root: Element) -> dict[str, DrivenLane]:
    """The lanes by their road's id, in the order of driving.

    They are those of the longest road, and of the roads that lead to it and on from it. At a fork the way takes the
    road that bends least, and it takes no road twice.
    """
    both_ways = [Carriageway(road, forward) for road in root.iterfind("road") for forward in (True, False)]
    ways = {(way.road.get("id"), way.forward): way for way in both_ways if way.is_driven}
    if not ways:
        raise InputError("no road has a driving lane from end to end")
    after, before = defaultdict(list), defaultdict(list)
    for way, following in _links(root, ways):
        after[way].append(following)
        before[following].append(way)

    lane_of = cache(_named_lane)
    longest = max(ways.values(), key=_length_m)
    taken = {longest.road}

    def onward(neighbours: Mapping[Carriageway, list[Carriageway]]) -> list[Carriageway]:
        found = [longest]
        while choices := [way for way in neighbours[found[-1]] if way.road not in taken]:
            found.append(min(choices, key=lambda way: float(np.abs(lane_of(way).curvature_per_m).mean())))
            taken.add(found[-1].road)
        return found[1:]

    ahead, behind = onward(after), onward(before)
    return {way.road.get("id", ""): lane_of(way) for way in [*reversed(behind), longest, *ahead]}


def _links(
    root: Element, ways: Mapping[tuple[str | None, bool], Carriageway]
) -> Iterator[tuple[Carriageway, Carriageway]]:
    """Each pair of which the first leads into the second, directly or through a junction."""
    connections = defaultdict(list)
    for junction in root.iterfind("junction"):
        for each in junction.iterfind("connection"):
            entry = (each.get("connectingRoad", each.get("linkedRoad")), each.get("contactPoint") != "end")
            connections[junction.get("id"), each.get("incomingRoad")].append(entry)
    for (name, forward), way in ways.items():
        if (link := way.road.find("link/successor" if forward else "link/predecessor")) is None:
            continue
        if link.get("elementType") == "junction":
            entries = connections[link.get("elementId"), name]
        else:
            entries = [(link.get("elementId"), link.get("contactPoint") != "end")]
        yield from ((way, ways[entry]) for entry in entries if entry in ways)


def _length_m(way: Carriageway) -> float:
    return sum(attribute(piece, "length") for piece in way.road.iterfind("planView/geometry"))


def _named_lane(way: Carriageway) -> DrivenLane:
    """The driven lane, or an error that names its road."""
    try:
        return driven_lane(way)
    except InputError as error:
        raise InputError(f"road {way.road.get('id', ''):.40}: {error}") from None
