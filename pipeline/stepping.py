"""Walk a detector through a drive's signals, block by block."""

from array import array
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from .detector import Block, Detector, Needs, as_decision, depth_of
from .models import TrainedDetector
from .signals import CHANNELS, Flags, Floats, Signal


@dataclass(frozen=True, eq=False)
class Response:
    """What a subject said during a drive. Each alarm state and score holds from its time until the next."""

    time_s: Floats
    alarm: Flags
    score: Floats  # NaN where none was given
    diagnostics: dict[str, Any] = field(default_factory=dict)  # plain JSON values, kept in the results
    depth: NDArray[np.int8] | None = None  # the `depth_of` each state; None if the subject never named one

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
    needs.require_whole_samples("step_s")
    sizes = {
        name: [round(s * CHANNELS[name].rate_hz) for s in (needs.step_s, needs.window_s)] for name in needs.channels
    }
    steps = _whole_steps(signals, needs)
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
    """As `cut`, but a step need not be whole samples: a block holds those that were taken before its end."""
    steps = _whole_steps(signals, needs)
    values = _samples_of_steps(signals, needs, steps)
    for step in range(needs.first_step, steps + 1):
        samples = {name: each[slice(*needs.span(step, name))].copy() for name, each in values.items()}
        yield Block(needs.end_s(step), samples)


def _samples_of_steps(signals: Mapping[str, Signal], needs: Needs, steps: int) -> dict[str, Floats]:
    """Each channel's samples in the first so many steps; NaN for a channel that is absent."""
    counts = {name: needs.samples_by(steps, name) for name in needs.channels}
    return {name: signals[name].values[:n] if name in signals else np.full(n, np.nan) for name, n in counts.items()}


def _whole_steps(signals: Mapping[str, Signal], needs: Needs) -> int:
    return int(min(signal.duration_s for signal in signals.values()) / needs.end_s(1) + 1e-6)


def respond(detector: Detector, signals: Mapping[str, Signal], tick: Callable[[], None] = lambda: None) -> Response:
    """Each decision is stamped with the end of its block. `tick` is called before every step."""
    needs = Needs.of(detector)
    if type(detector) is TrainedDetector:
        return _respond_at_once(detector, _samples_of_steps(signals, needs, _whole_steps(signals, needs)))
    said = array("d")  # a list of short steps would take five times the memory
    for block in blocks(signals, needs):
        tick()
        end_s = block.time_s
        try:
            decision = as_decision(detector.update(block))
        except BaseException as error:
            error.add_note(f"at {end_s:g} s of the drive")
            raise
        if decision is not None:
            given_score = np.nan if decision.score is None else decision.score
            said.extend((end_s, bool(decision.alarm), given_score, depth_of(decision.state)))
    time_s, alarm, score, depth = np.frombuffer(said).reshape(-1, 4).T
    return Response(time_s, alarm > 0, score, depth=depth.astype(np.int8) if depth.any() else None)


def _respond_at_once(detector: TrainedDetector, samples: Mapping[str, Floats]) -> Response:
    time_s, alarm, score, depth = detector.decide(samples)
    return Response(time_s, alarm, score, depth=depth if depth.any() else None)
