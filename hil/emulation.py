"""Only play the devices, for whoever cares to connect."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ..pipeline.signals import Signal
from ..scenarios.faults import Fault
from . import health
from .clocks import POLL_S, RealTime
from .samples import idle_faults
from .units.file import Rig
from .wires.line import Line
from .wires.links import Port, UnitError
from .wiring import wire


def emulate(
    rig: Rig,
    folder: Path,
    signals: Mapping[str, Signal],
    faults: Sequence[Fault],
    announce: Callable[[str], None],
    wait_s: float = 0.0,
) -> dict[str, Any]:
    """Plays in real time, `wait_s` after saying where. What nobody reads is dropped. Returns how it went."""
    duration_s = min(signal.duration_s for signal in signals.values())
    with ExitStack() as stack:
        lines = wire(rig, folder, signals, faults, stack)
        for line in lines:
            if isinstance(line.link, Port) and not line.link.connect():
                raise UnitError(f"cannot open {line.link}: {line.link.refusal}")
            announce(f"{line.link.name:10}{line.link.address}  ({', '.join(line.channels)})")
        carried = [line.channels for line in lines]
        for notice in idle_faults(faults, set(signals) & set().union(*carried), carried, duration_s):
            announce(f"Note: {notice.text}")
        announce(f"Playing for {duration_s / rig.time_scale:.0f} s" + (f", in {wait_s:g} s" if wait_s else ""))

        def serve() -> None:
            for line in lines:
                if (data := line.link.read()) and (reply := line.hear(data)):
                    line.link.offer(reply, 0)

        start_at = time.perf_counter() + wait_s
        while time.perf_counter() < start_at:
            serve()
            time.sleep(POLL_S)
        clock = RealTime(rig.time_scale)
        clock.play(lines, duration_s, _offer, serve)
    for notice in health.line_notices(lines):
        announce(f"Note: {notice.text}")
    return {"lines": health.traffic(lines), "lateness_ms": health.spread_ms(clock.lateness_s), **health.wheel(lines)}


def _offer(line: Line, data: bytes) -> None:
    sent = line.link.offer(data, 0) if line.plugged else 0
    line.sent_bytes += sent
    line.dropped_bytes += len(data) - sent
