"""The lane that is driven along one road, in one direction."""

from dataclasses import dataclass
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from ..files import InputError
from .document import Floats, attribute, in_order
from .reference_line import reference_line

STEP_M = 5.0
LEAST_WIDTH_M = 2.6  # the widest vehicle fits

_DRIVEN = {"driving", "entry", "exit", "onRamp", "offRamp", "connectingRamp", "mwyEntry", "mwyExit", "slipLane"}
_KMH_PER_UNIT = {"m/s": 3.6, "km/h": 1.0, "mph": 1.609344}
# Where a file gives no limit, by how the road's type begins.
_USUAL_KMH = {"motorway": 120.0, "town": 50.0, "lowSpeed": 30.0, "": 90.0}


class Carriageway(NamedTuple):
    """The lanes of a road that go one way."""

    road: Element
    forward: bool  # as the file measures the road

    @property
    def side(self) -> str:
        return "right" if self.forward == (self.road.get("rule") != "LHT") else "left"

    @property
    def is_driven(self) -> bool:
        """Whether it has a driving lane from end to end."""
        sections = self.road.findall("lanes/laneSection")
        types = [{lane.get("type") for lane in section.iterfind(f"{self.side}/lane")} for section in sections]
        return bool(types) and all(each & _DRIVEN for each in types)


@dataclass(frozen=True, kw_only=True, eq=False)
class DrivenLane:
    """Each array has a value for each short step along the lane's centre, in the order of driving."""

    step_m: Floats
    curvature_per_m: Floats
    speed_limit_kmh: Floats
    lane_width_m: Floats
    lanes: Floats


def driven_lane(way: Carriageway) -> DrivenLane:
    """The outermost driving lane that has its full width throughout its lane section."""
    line = reference_line(way.road)
    edges_m = np.linspace(0, line.length_m, int(line.length_m / STEP_M) + 2)
    s_m = (edges_m[:-1] + edges_m[1:]) / 2
    limit_kmh, width_m, lanes = np.full(len(s_m), _USUAL_KMH[""]), np.zeros(len(s_m)), np.zeros(len(s_m))
    for kind, part in _spans(in_order(way.road, "type"), "s", s_m):
        usual_kmh = next(kmh for start, kmh in _USUAL_KMH.items() if kind.get("type", "").startswith(start))
        limit_kmh[part] = _limit_kmh(kind.find("speed"), usual_kmh)

    left = _cubics(in_order(way.road, "lanes/laneOffset"), "s", s_m)
    sections = in_order(way.road, "lanes/laneSection")
    if (first_m := attribute(sections[0], "s")) > s_m[0]:
        raise InputError(f"has no lanes before s = {first_m:g}")
    for section, part in _spans(sections, "s", s_m):
        within_m = s_m[part] - attribute(section, "s")
        usable = _usable_lanes(section, way.side, within_m)
        lane, centre, width_m[part] = usable[-1]
        left[:, part] += centre if way.side == "left" else -centre
        lanes[part] = len(usable)
        for speed, signed in _spans(in_order(lane, "speed", "sOffset"), "sOffset", within_m):
            limit_kmh[part][signed] = _limit_kmh(speed, limit_kmh[part][signed][0])

    # A lane on the inside of a bend is shorter than the reference line, and so bends more.
    turn_rad = np.diff(np.interp(edges_m, line.s_m, line.heading_rad))
    step_m = np.diff(edges_m) - turn_rad * left[0]
    if step_m.min() <= 0:
        raise InputError(f"its lane folds over itself in the bend at s = {s_m[step_m.argmin()]:.0f}")
    direction = 1 if way.forward else -1
    return DrivenLane(
        step_m=step_m[::direction],
        curvature_per_m=direction * (turn_rad / step_m + left[1])[::direction],
        speed_limit_kmh=limit_kmh[::direction],
        lane_width_m=width_m[::direction],
        lanes=lanes[::direction],
    )


def _usable_lanes(section: Element, side: str, within_m: Floats) -> list[tuple[Element, Floats, Floats]]:
    """From the inside out: each lane, how far out its centre is (as `_cubics` gives that), and its width."""
    usable, inner = [], np.zeros((2, len(within_m)))
    for lane in sorted(section.iterfind(f"{side}/lane"), key=lambda each: abs(attribute(each, "id"))):
        if lane.find("width") is None and lane.find("border") is not None:
            raise InputError("gives its lanes by <border>; allowed: <width>")
        width = _cubics(in_order(lane, "width", "sOffset"), "sOffset", within_m)
        if lane.get("type") in _DRIVEN and width[0].min() >= LEAST_WIDTH_M:
            usable.append((lane, inner + width / 2, width[0]))
        inner = inner + width
    if not usable:
        raise InputError(f"has no driving lane of {LEAST_WIDTH_M} m or wider from s = {attribute(section, 's'):g}")
    return usable


def _spans(records: list[Element], start: str, s_m: Floats) -> list[tuple[Element, slice]]:
    """Each record that holds at any of these rising distances, and at which. It holds until the next starts."""
    firsts = [*np.searchsorted(s_m, [attribute(record, start) for record in records]).tolist(), len(s_m)]
    return [(record, slice(*firsts[n : n + 2])) for n, record in enumerate(records) if firsts[n] < firsts[n + 1]]


def _cubics(records: list[Element], start: str, s_m: Floats) -> Floats:
    """Two rows: the value of these cubic pieces, and its second derivative. Both are 0 before the first piece."""
    rows = np.zeros((2, len(s_m)))
    for record, part in _spans(records, start, s_m):
        cubic = np.polynomial.Polynomial([attribute(record, name) for name in "abcd"])
        within_m = s_m[part] - attribute(record, start)
        rows[:, part] = cubic(within_m), cubic.deriv(2)(within_m)
    return rows


def _limit_kmh(speed: Element | None, otherwise_kmh: float) -> float:
    if speed is None or speed.get("max") in ("no limit", "undefined"):
        return otherwise_kmh
    if (unit := speed.get("unit", "m/s")) not in _KMH_PER_UNIT:
        raise InputError(f"<speed> unit: got {unit!r:.40}; allowed: {', '.join(_KMH_PER_UNIT)}")
    return attribute(speed, "max") * _KMH_PER_UNIT[unit]
