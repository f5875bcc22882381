"""Run an unmodified pygame script so that it sees the emulated wheel as a G29."""

import runpy
import sys
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from .devices.codec import Row, codec_for
from .devices.g29 import LEDS_OFF, REPORT
from .devices.sdl import AT_REST, VirtualWheel, import_pygame
from .reference.plug import Plug

FIRST_REPORT_S = 2.0  # the script starts with the wheel at rest if no report has come by then


def launch(port: str, script: Path, arguments: Sequence[str] = (), baud: int = 115200) -> None:
    """`port` gives raw reports. When it goes away and comes back, so does the joystick."""
    pygame = import_pygame()
    plug = Plug(port, baud, LEDS_OFF)  # as a driver does; the bench then knows that it is heard
    relay = _Relay(pygame, plug)
    deadline = time.perf_counter() + FIRST_REPORT_S
    while not relay.pass_on() and time.perf_counter() < deadline:
        pass
    for module in (pygame, pygame.joystick):
        for name in ("init", "quit"):
            setattr(module, name, relay.around(getattr(module, name), leaving=name == "quit"))
    thread = threading.Thread(target=relay.run, daemon=True)
    thread.start()
    sys.argv = [str(script), *arguments]
    sys.path.insert(0, str(script.absolute().parent))
    try:
        runpy.run_path(str(script), run_name="__main__")
    finally:
        relay.done.set()
        thread.join(5)
        plug.close()  # left to the end, Python 3.14 would bury the script's last words under an error of pyserial


class _Relay:
    """Keeps a virtual wheel attached while pygame's joystick module is up and the port is there."""

    def __init__(self, pygame: Any, plug: Plug) -> None:
        self.done = threading.Event()
        self._pygame = pygame
        self._plug = plug
        self._codec = codec_for(REPORT)
        self._lock = threading.RLock()
        self._report: Row = AT_REST
        self._wheel: VirtualWheel | None = None

    def run(self) -> None:
        while not self.done.is_set():
            self.pass_on()

    def pass_on(self) -> bool:
        """Whether a report came."""
        reports = self._codec.feed(self._plug.read(0.05))
        with self._lock:
            self._report = reports[-1] if reports else self._report
            self._attach(self._plug.connected and (bool(reports) or self._wheel is not None))
            if self._wheel:
                self._wheel.set(self._report)
        return bool(reports)

    def around(self, function: Callable[[], Any], leaving: bool) -> Callable[[], Any]:
        def wrapped() -> Any:
            with self._lock:
                if leaving:
                    self._attach(False)
                result = function()
                self._attach(self._plug.connected)
                return result

        return wrapped

    def _attach(self, wanted: bool) -> None:
        if wanted and not self._wheel and self._pygame.joystick.get_init():
            self._wheel = VirtualWheel(self._report)
        elif self._wheel and not wanted:
            self._wheel.detach()
            self._wheel = None


if __name__ == "__main__":
    launch(sys.argv[1], Path(sys.argv[2]), sys.argv[3:])
