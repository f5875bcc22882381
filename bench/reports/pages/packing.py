"""Timelines as compressed text, no finer than the page has room for. The browser unpacks one when it is opened."""

import base64
import math
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic_core import to_json

from ....pipeline.signals import Floats
from ...scoring.spans import joined
from .timelines import DriveTimeline

TIMELINE_BYTES = 5_000_000  # of all timelines together, without their signals
SIGNAL_BYTES = 2_500_000
_MOST_SCORES = 2_000_000  # about as many as fit, which spares trying finer steps
_LARGEST = 1e100  # or rounding could overflow


def as_json(value: object) -> bytes:
    """Dataclasses become objects, arrays lists, and numbers that are not finite null."""
    return to_json(value, inf_nan_mode="null", fallback=lambda array: array.tolist())


def packed_timelines(timelines: Sequence[DriveTimeline]) -> list[str]:
    scores = sum(len(track.scores) for each in timelines for track in each.tracks if track.scores is not None)
    finest_s = max(math.ceil(scores / _MOST_SCORES), 1)
    return [_packed_within(each, TIMELINE_BYTES // len(timelines), finest_s) for each in timelines]


def packed_signals(timelines: Sequence[DriveTimeline], wanted: Sequence[int]) -> dict[int, str]:
    """The signals of the timelines at these places, in this order until there is no more room."""
    found, room = {}, SIGNAL_BYTES
    for place in wanted:
        if signals := timelines[place].signals:
            text = _packed([vars(each) | {"values": _rounded(each.values)} for each in signals])
            if (room := room - len(text)) < 0:
                break
            found[place] = text
    return found


def _packed_within(timeline: DriveTimeline, most_bytes: int, step_s: int) -> str:
    """In steps that double until it fits."""
    while len(text := _packed(_in_steps(timeline, step_s))) > most_bytes and step_s < timeline.duration_s / 100:
        step_s *= 2
    return text


def _in_steps(timeline: DriveTimeline, step_s: int) -> dict[str, Any]:
    def spans(rows: Floats) -> Floats:
        return (joined(rows, step_s) if step_s > 1 else rows).round(2)

    tracks = [
        vars(track)
        | {
            "alarms": spans(track.alarms),
            "false_alarms": spans(track.false_alarms),
            "states": {state: spans(rows) for state, rows in track.states.items()},
            "false_states": {state: spans(rows) for state, rows in track.false_states.items()},
            "scores": None if track.scores is None else _rounded(_highest(track.scores, step_s)),
        }
        for track in timeline.tracks
    ]
    lanes = [vars(lane) | {"spans": spans(lane.spans)} for lane in timeline.lanes]
    return vars(timeline) | {"step_s": step_s, "tracks": tracks, "lanes": lanes, "signals": []}


def _highest(scores: Floats, step_s: int) -> Floats:
    """Of each step, so that the peak behind an alarm is never lost."""
    return np.fmax.reduceat(scores, np.arange(0, len(scores), step_s))


def _rounded(values: NDArray[np.floating]) -> Floats:
    """To a thousandth or so of their usual spread, which an outlier does not widen."""
    exact = np.where(np.isfinite(values), values.astype(np.float64).clip(-_LARGEST, _LARGEST), np.nan)
    known = np.sort(exact[np.isfinite(exact)])
    if not len(known):
        return exact
    tail = len(known) // 20
    spread = known[-1 - tail] - known[tail] or known[-1] - known[0] or abs(known[0]) or 1.0
    return exact.round(min(3 - round(math.log10(spread)), 20))


def _packed(value: object) -> str:
    return base64.b64encode(zlib.compress(as_json(value), zlib.Z_BEST_SPEED)).decode()
