"""A detector in a process that lives for one drive, for a reference unit that serves many."""

import multiprocessing
import signal
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection

from ...pipeline import Block, Decision, Detector
from ...pipeline.detector import Needs, as_decision, closed_after
from ..workers import BenchError, Broken
from ..workers.local import guarded

_CLOSING_S = 10.0


class OneDriveDetector:
    """The process ends when this object is closed or dropped, and takes all of the detector's state with it."""

    def __init__(self, load: Callable[[], Callable[[], Detector]]) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_answer_blocks, args=(load, theirs), daemon=True)
        self._process.start()
        theirs.close()
        needs = self._receive()
        assert isinstance(needs, Needs)
        self.channels, self.optional_channels = needs.channels, needs.optional_channels
        self.step_s, self.window_s = needs.step_s, needs.window_s

    def update(self, block: Block) -> Decision | None:
        self._pipe.send(block)
        return as_decision(self._receive())

    def close(self) -> None:
        """Gives the detector's own `close()` some time."""
        self._pipe.close()
        self._process.join(_CLOSING_S)
        self._process.kill()

    def _receive(self) -> object:
        try:
            answer = self._pipe.recv()
        except EOFError:
            raise BenchError("the detector's process died") from None
        if isinstance(answer, Broken):
            raise answer.as_error()
        if isinstance(answer, Exception):
            raise answer
        return answer


def _answer_blocks(load: Callable[[], Callable[[], Detector]], pipe: Connection) -> None:
    def serve(pipe: Connection) -> None:
        with closed_after(load()()) as detector:
            pipe.send(Needs.of(detector))
            while True:
                pipe.send(as_decision(detector.update(pipe.recv())))

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent
    with suppress(OSError):  # the drive is over, and nobody listens
        try:
            pipe.send(guarded(serve, pipe))
        except ValueError as bad_input:
            pipe.send(bad_input)
