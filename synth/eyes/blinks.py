"""Each time that the lid falls and rises again: blinks, long blinks and microsleeps.

They are a short table, from which the true closures follow without any samples.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...pipeline.signals import Flags, Floats, kernel
from ...scenarios import KINDS
from ...scenarios.world.eyes import BlinkConstants
from ..drive import SHORTEST_CLOSURE_S, TrueEvent
from ..events import event_level
from .spells import spell_times_s
from .state import EyeState

SHUT = 0.2  # an eye is shut while its opening is under this share of the driver's own


class Blinks(NamedTuple):
    """One value for each blink. The lid falls from `start_s`, stays at its `floor`, and rises."""

    start_s: Floats
    closing_s: Floats
    down_s: Floats
    opening_s: Floats
    floor: Floats

    @property
    def end_s(self) -> Floats:
        return self.start_s + self.closing_s + self.down_s + self.opening_s

    def where(self, chosen: Flags) -> "Blinks":
        return Blinks._make(column[chosen] for column in self)

    def shut_s(self, skew: float) -> tuple[Floats, Floats]:
        """How long after its start each blink shuts the eye, and for how long. A partial blink does so for 0 s."""
        depth = np.minimum((1 - SHUT) / (1 - self.floor), 1)
        part_shut = np.arccos(np.sqrt(depth)) * 2 / np.pi
        length_s = self.closing_s * part_shut + self.down_s + self.opening_s * part_shut ** (1 / skew)
        return self.closing_s * (1 - part_shut), np.where(self.floor < SHUT, length_s, 0)

    def shut_for(self, length_s: Floats, skew: float) -> "Blinks":
        """These blinks, shut for just so long: they stay down for longer, or are quicker throughout."""
        now_s = self.shut_s(skew)[1]
        scale = np.divide(length_s, now_s, out=np.ones(len(now_s)), where=length_s < now_s)
        down_s = self.down_s * scale + np.maximum(length_s - now_s, 0)
        return self._replace(closing_s=self.closing_s * scale, down_s=down_s, opening_s=self.opening_s * scale)


def all_blinks(state: EyeState, events: Sequence[TrueEvent]) -> Blinks:
    """Those of the events, and those by chance that touch neither an event's nor each other."""
    constants = state.constants.blinks
    spans_s = np.array([(each.start_s, each.end_s) for each in events if KINDS[each.kind].shuts_eyes]).reshape(-1, 2)
    blinks = _closures(spans_s[:, 0], spans_s[:, 1] - spans_s[:, 0], state.traits["blink_s"], constants)
    for by_chance in (_long_blinks(state), _ordinary_blinks(state, events)):
        blinks = Blinks._make(map(np.concatenate, zip(blinks, _clear_of(by_chance, blinks), strict=True)))
    return blinks


def closures_s(blinks: Blinks, skew: float, duration_s: int) -> Floats:
    """Rows of start and end: each time that the eyes are shut for `SHORTEST_CLOSURE_S` or more within the drive."""
    delay_s, length_s = blinks.shut_s(skew)
    order = np.argsort(blinks.start_s + delay_s)
    starts_s = (blinks.start_s + delay_s)[order]
    ends_s = np.maximum.accumulate(starts_s + length_s[order])
    starts_s, ends_s = (times_s.clip(0, duration_s).round(9) for times_s in (starts_s, ends_s))
    is_first = starts_s > np.append(-1, ends_s[:-1])  # events may overlap, and are then one closure
    rows = np.column_stack([starts_s[is_first], ends_s[np.roll(is_first, -1)]])
    return np.asarray(rows[(rows[:, 1] - rows[:, 0]).round(6) >= SHORTEST_CLOSURE_S])


def _ordinary_blinks(state: EyeState, events: Sequence[TrueEvent]) -> Blinks:
    constants, usual_s = state.constants.blinks, state.traits["blink_s"]
    start_s = _blink_times_s(state, events)
    own_length, own_closing, own_opening, own_floor = state.streams.stream("blinks").normal(size=(len(start_s), 4)).T
    stretch = state.factor("blink_length")[start_s.astype(np.int64)] * np.exp(constants.length_sigma * own_length)
    stroke_s = usual_s * stretch**constants.slowing
    closing_s = constants.closing * stroke_s * np.exp(constants.stroke_sigma * own_closing)
    opening_s = constants.opening * stroke_s * np.exp(constants.stroke_sigma * own_opening)
    half_shut_s = closing_s / 2 + opening_s * 0.5 ** (1 / constants.opening_skew)
    blinks = Blinks(
        start_s=start_s,
        closing_s=closing_s,
        down_s=np.maximum(usual_s * stretch - half_shut_s, 0),
        opening_s=opening_s,
        floor=np.minimum(constants.floor * np.exp(constants.floor_sigma * own_floor), constants.highest_floor),
    )
    shut_s = np.minimum(blinks.shut_s(constants.opening_skew)[1], constants.longest_shut_s)
    return blinks.shut_for(shut_s, constants.opening_skew)


def _blink_times_s(state: EyeState, events: Sequence[TrueEvent]) -> Floats:
    """Uneven intervals on a clock that runs at the blink rate. The drive begins at no particular point of one."""
    constants = state.constants.blinks
    talking = np.exp(constants.talking * np.minimum(event_level(events, "talking", state.duration_s, 1), 1))
    due = np.append(0, np.cumsum(state.traits["blinks_per_min"] / 60 * state.factor("blink_rate") * talking))
    sigma, run_in = constants.interval_sigma, 20
    intervals = state.streams.stream("blink intervals").lognormal(-(sigma**2) / 2, sigma, int(2 * due[-1]) + 100)
    counts = np.cumsum(intervals) - run_in
    return np.asarray(np.interp(counts[(counts > 0) & (counts < due[-1])], due, np.arange(len(due))))


def _long_blinks(state: EyeState) -> Blinks:
    constants = state.constants.blinks
    per_min = state.traits["long_blinks"] * (constants.long_alert_per_min + constants.long_drowsy_per_min * state.signs)
    at_s, length_s = spell_times_s("long-blink", per_min, constants.long, state.duration_s, state.streams)
    return _closures(at_s, length_s, state.traits["blink_s"], constants)


def _closures(at_s: Floats, length_s: Floats, blink_s: float, constants: BlinkConstants) -> Blinks:
    """Slow blinks that shut the eyes exactly at these times, and for these lengths."""
    stroke_s = np.full(len(at_s), blink_s * constants.long_slowing)
    blinks = Blinks(
        start_s=at_s,
        closing_s=constants.closing * stroke_s,
        down_s=np.zeros(len(at_s)),
        opening_s=constants.opening * stroke_s,
        floor=np.full(len(at_s), float(constants.floor)),
    ).shut_for(length_s, constants.opening_skew)
    return blinks._replace(start_s=at_s - blinks.shut_s(constants.opening_skew)[0])


def _clear_of(blinks: Blinks, others: Blinks) -> Blinks:
    """Of blinks in the order of time, those that overlap neither an earlier one nor any of the others."""
    start_s, end_s = blinks.start_s, blinks.end_s
    overlapped = np.searchsorted(np.sort(others.start_s), end_s) - np.searchsorted(np.sort(others.end_s), start_s)
    return blinks.where((overlapped == 0) & (start_s > np.maximum.accumulate(np.append(-np.inf, end_s))[:-1]))


@kernel
def blink_in_place(opening: Floats, blinks: Blinks, skew: float, rate_hz: int) -> Floats:
    """Lower an opening, which is over `SHUT` throughout, by each blink. How far it was open moves no closure."""
    before = opening.copy()
    for index in range(len(blinks.start_s)):
        start_s, closing_s, opening_s = blinks.start_s[index], blinks.closing_s[index], blinks.opening_s[index]
        rise_s = start_s + closing_s + blinks.down_s[index]
        for n in range(max(int(start_s * rate_hz), 0), min(int((rise_s + opening_s) * rate_hz) + 1, len(opening))):
            to_fall = min(max(1 - (n / rate_hz - start_s) / closing_s, 0.0), 1.0)
            risen = min(max((n / rate_hz - rise_s) / opening_s, 0.0), 1.0) ** skew
            lid = 1 - (1 - blinks.floor[index]) * np.cos(np.pi / 2 * max(to_fall, risen)) ** 2
            if lid > SHUT:
                lid = SHUT + (lid - SHUT) * (before[n] - SHUT) / (1 - SHUT)
            opening[n] = min(opening[n], lid)
    return opening
