"""The two ways to play a drive's lines: in real time, on a SimPy timeline, and in lockstep."""

import gc
import time
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

import numpy as np
from simpy import Environment
from simpy.events import ProcessGenerator

from .wires.line import Line

TICK_S = 0.001  # of wall time: frames that are due within it of each other leave together
POLL_S = 0.002  # of wall time: how often the unit is listened to
_NEAR_S = 1e-9
_AHEAD_S = 60.0  # of drive time: how far lockstep encodes frames before they are due
_AHEAD_TICKS = 40  # the same in real time, where a long pause to encode would make a write late


class _PacedEnvironment(Environment):
    """Waits until each event is due. SimPy's own goes by time.monotonic, which on Windows is another, coarser clock."""

    def __init__(self, time_scale: float) -> None:
        super().__init__()
        self.time_scale = time_scale
        self.started_at = time.perf_counter()

    def step(self) -> None:
        due_at = self.started_at + self.peek() / self.time_scale
        while (early_s := due_at - time.perf_counter()) > 0:
            time.sleep(early_s)
        super().step()


class RealTime:
    """Paces on absolute deadlines, and measures how late each write is."""

    def __init__(self, time_scale: float) -> None:
        self.time_scale = time_scale
        self.lateness_s: list[float] = []  # of each write, in wall time
        self._env = _PacedEnvironment(time_scale)

    @property
    def now_s(self) -> float:
        """The drive time by the wall clock."""
        return (time.perf_counter() - self._env.started_at) * self.time_scale

    def play(
        self,
        lines: Sequence[Line],
        duration_s: float,
        send: Callable[[Line, bytes], None],
        poll: Callable[[], None],
        plug: Callable[[Line, bool], None] = Line.plug,
    ) -> None:
        for line in lines:
            self._env.process(self._transmit(line, send))
            self._env.process(self._unplug(line, duration_s, plug))
        self._env.process(self._listen(poll))
        gc.freeze()  # or a full collection would walk all that is loaded, and stall the drive for tenths of a second
        self._env.started_at = time.perf_counter()
        try:
            self._env.run(duration_s)
        except Exception as error:
            raise error.__cause__ or error from None  # SimPy raises a copy, which lacks the traceback
        finally:
            gc.unfreeze()

    def _transmit(self, line: Line, send: Callable[[Line, bytes], None]) -> ProcessGenerator:
        env, tick_s = self._env, TICK_S * self.time_scale
        byte_s = 0.0 if line.link.paced else line.byte_s
        taken_s = -tick_s
        while True:
            # Never far, as a command may change the device's rate.
            yield env.timeout(max(min(line.next_s - env.now, 100 * tick_s), taken_s + tick_s - env.now, 0))
            taken_s = env.now
            data = line.take(taken_s + _NEAR_S, _AHEAD_TICKS * tick_s)
            size = line.device.frame_bytes  # whole frames, so that a reply to a command falls between two
            piece = size * max(int(tick_s / byte_s / size), 1) if byte_s else len(data) + 1
            for start in range(0, len(data), piece):
                yield env.timeout(len(data[start : start + piece]) * byte_s)
                self.lateness_s.append((self.now_s - env.now) / self.time_scale)
                send(line, data[start : start + piece])

    def _unplug(self, line: Line, duration_s: float, plug: Callable[[Line, bool], None]) -> ProcessGenerator:
        unplugs = [fault for fault in line.faults if fault.kind == "unplug"]
        for edge_s in sorted({edge for fault in unplugs for edge in fault.span_s if edge < duration_s}):
            yield self._env.timeout(edge_s - self._env.now)
            plug(line, not any(fault.covers(edge_s) for fault in unplugs))

    def _listen(self, poll: Callable[[], None]) -> ProcessGenerator:
        while True:
            poll()
            yield self._env.timeout(POLL_S * self.time_scale)


def lockstep(lines: Sequence[Line], duration_s: float, step_s: float, exchange: Callable[..., None]) -> None:
    """Calls `exchange` with each step's number, its end, and the bytes of each line."""
    for number, end_s in enumerate(_ends_s(lines, duration_s, step_s), 1):
        exchange(number, end_s, [line.take(end_s - _NEAR_S, _AHEAD_S) for line in lines])


def _ends_s(lines: Sequence[Line], duration_s: float, step_s: float) -> Iterator[float]:
    """A step also ends where a device falls silent, which tells the unit what a real clock would."""
    step = Fraction(step_s).limit_denominator(10**6)
    regular_s = np.arange(1, int(duration_s / step_s + 1e-6) + 1) * step.numerator / step.denominator
    yield from np.unique(np.concatenate([regular_s, [duration_s], *(line.cuts_s() for line in lines)])).tolist()
