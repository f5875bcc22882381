"""Changes of lane, whether given or to overtake, and the indicator that announces them and the turns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...pipeline.signals import Floats
from ...scenarios.world.journey import LaneChangeConstants, TrafficConstants
from ..drive import TrueEvent
from ..grid import GRID_HZ, samples_between
from ..random_streams import RandomStreams
from .junctions import Crossing
from .traffic import SlowerVehicle


@dataclass(frozen=True, kw_only=True)
class Excursion:
    """Out to the lane on the left, and back."""

    name: str  # keys its luck
    out_s: float
    back_s: float


@dataclass(frozen=True, kw_only=True)
class Announcement:
    """The time for which a careful driver would indicate one manoeuvre."""

    name: str  # keys its luck
    side: float  # 1 left, -1 right
    from_s: float
    to_s: float


@dataclass(frozen=True, kw_only=True, eq=False)
class PassingView:
    """What the driver weighs before overtaking, on the slow grid."""

    speed_mps: Floats
    limit_mps: Floats
    traffic: Floats
    lanes: Floats
    curvature_per_m: Floats
    busy: Floats  # over 0 while something else rules it out


def spans_s(level: Floats) -> list[tuple[float, float]]:
    """The start and the end of each time for which a level on the slow grid is over 0."""
    edges_s = np.flatnonzero(np.diff(level > 0, prepend=False, append=False)) / GRID_HZ
    return [(start_s, end_s) for start_s, end_s in edges_s.reshape(-1, 2).tolist()]


def overtakes(
    slower: Sequence[SlowerVehicle], view: PassingView, margin_s: float, constants: TrafficConstants
) -> list[Excursion]:
    """The slower vehicles that the driver passes. Nothing else may go on for `margin_s` before and after."""
    found: list[Excursion] = []
    for number, each in enumerate(slower):
        met = int(each.met_s * GRID_HZ)
        haste = view.speed_mps[met] / view.limit_mps[met]
        chance = constants.passing_share * view.traffic[met] * haste**constants.passing_power
        oncoming = view.lanes[met] == 1
        if each.reluctance >= chance * (constants.oncoming_share if oncoming else 1):
            continue
        out_s = each.met_s + (each.following_s if oncoming else each.waiting_s)
        back_s = out_s + (constants.oncoming_s if oncoming else each.passing_s)
        ticks = samples_between(out_s - margin_s, back_s + margin_s)
        if ticks.stop > len(view.busy) or (found and out_s < found[-1].back_s + margin_s):
            continue
        if oncoming:
            passing = samples_between(out_s, back_s + margin_s / 2)
            has_room = np.abs(view.curvature_per_m[passing]).max() < 1 / constants.oncoming_radius_m
        else:
            has_room = view.lanes[ticks].min() > 1
        if has_room and not view.busy[ticks].any() and view.speed_mps[ticks].min() > constants.passing_kmh / 3.6:
            found.append(Excursion(name=f"overtake {number}", out_s=out_s, back_s=back_s))
    return found


def as_event(overtake: Excursion) -> TrueEvent:
    return TrueEvent(kind="lane-change", start_s=overtake.out_s, end_s=overtake.back_s)


def change_lanes(
    excursions: Sequence[Excursion],
    speed_mps: Floats,
    slowness: float,
    constants: LaneChangeConstants,
    streams: RandomStreams,
) -> tuple[Floats, list[Announcement]]:
    """The lane that the driver wants at each tick, and when to indicate. `slowness` stretches a car's change."""
    size = len(speed_mps)
    if not excursions:
        return np.zeros(size), []
    time_s = np.arange(size) / GRID_HZ
    # A vehicle cannot move sideways on the spot, so a change runs by a clock that slows and stops with it.
    clock_s = np.cumsum(np.minimum(speed_mps * 3.6 / constants.full_speed_kmh, 1)) / GRID_HZ
    lane, announcements = np.zeros(size), []
    for each in excursions:
        change_s = slowness * _within(constants.change_s, streams.uniform(f"{each.name} time"))
        for side, start_s in ((1, each.out_s), (-1, each.back_s)):
            if start_s > time_s[-1]:
                continue
            name, began_s = f"{each.name} {side}", np.interp(start_s, time_s, clock_s)
            shares = np.array([0, constants.indicated_part, 1])
            first, indicated, last = np.searchsorted(clock_s, began_s + shares * change_s)
            done = (clock_s[first:last] - began_s) / change_s
            lane[first:last] += side * (done - np.sin(2 * np.pi * done) / (2 * np.pi))
            lane[last:] += side
            from_s = start_s - _within(constants.lead_s, streams.uniform(f"{name} lead"))
            announcements.append(Announcement(name=name, side=side, from_s=from_s, to_s=indicated / GRID_HZ))
    return np.clip(lane.round(12), 0, 1), announcements


def announce_turns(
    crossings: Sequence[Crossing], distance_m: Floats, constants: LaneChangeConstants, streams: RandomStreams
) -> list[Announcement]:
    announcements = []
    for each in crossings:
        places_m = (each.at_m - constants.turn_notice_m, each.at_m + constants.indicated_part * each.length_m)
        arrived, indicated = np.searchsorted(distance_m, places_m)
        if each.curvature_per_m and arrived < len(distance_m):
            name, side = f"turn {each.number}", np.sign(each.curvature_per_m)
            from_s = arrived / GRID_HZ - _within(constants.turn_lead_s, streams.uniform(f"{name} lead"))
            announcements.append(Announcement(name=name, side=side, from_s=from_s, to_s=indicated / GRID_HZ))
    return announcements


def indicator(announcements: Sequence[Announcement], signalling: float, size: int, streams: RandomStreams) -> Floats:
    """1 left, 0 or -1 right at each tick. The driver remembers the share `signalling`, however sleepy."""
    lever = np.zeros(size)
    for each in sorted(announcements, key=lambda each: each.from_s):
        if streams.uniform(f"{each.name} indicated") < signalling:
            lever[samples_between(each.from_s, each.to_s)] = each.side
    return lever


def _within(ends: tuple[float, float], share: float) -> float:
    return ends[0] + share * (ends[1] - ends[0])
