"""Walk a detector through a drive's signals, block by block."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .detector import Block, Detector, Needs, as_decision
from .models import TrainedDetector
from .signals import CHANNELS, Flags, Floats, Signal


@dataclass(frozen=True, eq=False)
class Response:
    """What a subject said during a drive. Each alarm state and score holds from its time until the next."""

    time_s: Floats
    alarm: Flags
    score: Floats  # NaN where none was given
    diagnostics: dict[str, Any] = field(default_factory=dict)  # plain JSON values, kept in the results

    def alarms(self, end_s: float) -> Floats:
        """Rows of start and end, for a drive that ends at `end_s`."""
        edges = self.time_s[np.flatnonzero(np.diff(self.alarm, prepend=False))]
        if len(edges) % 2:  # still on at the end
            edges = np.append(edges, end_s)
        spans: Floats = np.minimum(edges, end_s).reshape(-1, 2)
        return spans[spans[:, 0] < spans[:, 1]]

    def score_at(self, time_s: Floats) -> Floats:
        return np.append(np.nan, self.score)[np.searchsorted(self.time_s, time_s, side="right")]


def cut(signals: Mapping[str, Signal], needs: Needs) -> tuple[Floats, dict[str, Floats]]:
    """The end of each block, and a view of each channel with a row for each block.

    Blocks end at multiples of the step, from the first at which the window is full.
    """
    sizes = {
        name: [round(s * CHANNELS[name].rate_hz) for s in (needs.step_s, needs.window_s)] for name in needs.channels
    }
    steps = int(min(signal.duration_s for signal in signals.values()) / needs.step_s + 1e-6)
    rows = {}
    for name, (step, window) in sizes.items():
        first = -(-window // step)
        values = signals[name].values[: steps * step] if name in signals else np.full(steps * step, np.nan)
        full = steps >= first
        rows[name] = (
            sliding_window_view(values, window)[first * step - window :: step] if full else np.empty((0, window))
        )
        time_s = np.arange(first, steps + 1, dtype=np.float64) * step / CHANNELS[name].rate_hz
    return time_s, rows


def blocks(signals: Mapping[str, Signal], needs: Needs) -> Iterator[Block]:
    time_s, rows = cut(signals, needs)
    for index, end_s in enumerate(time_s.tolist()):
        yield Block(end_s, {name: values[index].copy() for name, values in rows.items()})


def respond(detector: Detector, signals: Mapping[str, Signal], tick: Callable[[], None] = lambda: None) -> Response:
    """Each decision is stamped with the end of its block. `tick` is called before every step."""
    needs = Needs.of(detector)
    if type(detector) is TrainedDetector:
        return Response(*detector.push({name: rows.ravel() for name, rows in cut(signals, needs)[1].items()}))
    said = []
    for block in blocks(signals, needs):
        tick()
        end_s = block.time_s
        try:
            decision = as_decision(detector.update(block))
        except BaseException as error:
            error.add_note(f"at {end_s:g} s of the drive")
            raise
        if decision is not None:
            said.append((end_s, decision.alarm, np.nan if decision.score is None else decision.score))
    time_s, alarm, score = np.array(said, dtype=np.float64).reshape(-1, 3).T
    return Response(time_s, alarm > 0, score)
