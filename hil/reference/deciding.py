"""One drive of the reference unit, apart from its ports: frames in, lines of text out."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ...pipeline.detector import Block, Detector, Needs, as_decision
from ...pipeline.models import TrainedDetector
from ..devices.device import Stream
from ..devices.recorders import Batch
from .timeline import Timeline, common_hold_up_s


class Decider:
    """Gives the detector the blocks of a direct run. A block waits for frames that may only be late."""

    def __init__(self, detector: Detector, streams: Sequence[Sequence[Stream]], patience_s: float) -> None:
        self._timelines_by_input = [[Timeline(stream, patience_s) for stream in each] for each in streams]
        self._timelines = [timeline for each in self._timelines_by_input for timeline in each]
        self._detector = detector
        self._needs = Needs.of(detector)
        self._patience_s = patience_s
        self._windows = {name: np.empty(0) for name in self._needs.channels}
        self._steps = 0
        self._names_states = False
        self._gives_scores = isinstance(detector, TrainedDetector)  # nan throughout tells the bench of a bad wire

    def add(self, batches: Sequence[Mapping[int, Batch]], now_s: float) -> None:
        """Take the frames that have come by now: for each input, by stream."""
        arrivals = [
            (timelines[stream], batch)
            for timelines, found in zip(self._timelines_by_input, batches, strict=True)
            for stream, batch in found.items()
        ]
        for timeline, batch in arrivals:
            if timeline.counted:
                timeline.add(batch, now_s, hold_up_s=0.0)
        for timeline, batch in arrivals:
            if not timeline.counted:
                timeline.add(batch, now_s, common_hold_up_s(self._timelines, now_s, self._patience_s))

    def answers(self, now_s: float) -> Iterator[str]:
        """A line for each decision on the blocks that have ended by now."""
        timelines, needs = self._timelines, self._needs
        while (end_s := needs.end_s(self._steps + 1)) <= now_s + 1e-9:
            hold_up_s = common_hold_up_s(timelines, now_s, self._patience_s)
            if any(timeline.is_awaited(end_s, now_s, hold_up_s) for timeline in timelines):
                return
            self._steps = step = self._steps + 1
            start_s = needs.end_s(step - 1)
            new = {name: values for timeline in timelines for name, values in timeline.take(start_s, end_s).items()}
            for name, window in self._windows.items():
                count = needs.samples_by(step, name) - needs.samples_by(step - 1, name)
                values = np.concatenate([window, new[name] if name in new else np.full(count, np.nan)])
                first, stop = needs.span(step, name)
                self._windows[name] = values[max(len(values) - (stop - first), 0) :]
            if step >= needs.first_step:
                yield from self._decide(end_s)

    def _decide(self, end_s: float) -> Iterator[str]:
        block = Block(end_s, {name: window.copy() for name, window in self._windows.items()})
        try:
            decision = as_decision(self._detector.update(block))
        except BaseException as error:
            error.add_note(f"at {end_s:g} s of the drive")
            raise
        if decision is None:
            yield f"TIME {end_s!r}\n"  # still alive
            return
        words = ["ALARM ON" if decision.alarm else "ALARM OFF"]
        self._names_states |= decision.state is not None
        if self._names_states:
            words.append(f"STATE {decision.state or 'none'}")
        self._gives_scores |= decision.score is not None
        if self._gives_scores:
            words.append(f"SCORE {math.nan if decision.score is None else float(decision.score)!r}")
        yield f"{' '.join(words)} TIME {end_s!r}\n"
