"""A drive in lockstep: announce a step, send its bytes, and wait for the unit's acknowledgement."""

import time

from ..clocks import lockstep
from .connection import Connection
from .timing import Timing


def play_in_lockstep(connection: Connection, duration_s: float) -> Timing:
    timing = Timing()

    def exchange(number: int, time_s: float, parts: list[bytes]) -> None:
        started_at = time.perf_counter()
        connection.transcript.ack = None
        connection.traffic.time_s = time_s
        sizes = " ".join(str(len(part)) for part in parts)
        connection.traffic.write(connection.alarm_link, f"STEP {number} {time_s!r} {sizes}\n".encode())
        for line, part in zip(connection.lines, parts, strict=True):
            connection.send(line, part)
        await_ack(connection, number)
        timing.responses_s.append(time.perf_counter() - started_at)
        connection.serve_devices()  # the commands that it sent before its acknowledgement

    lockstep(connection.lines, duration_s, connection.unit.step, exchange)
    return timing


def await_ack(connection: Connection, number: int) -> None:
    transcript, time_s = connection.transcript, connection.traffic.time_s
    connection.wait(
        lambda: transcript.ack is not None and (transcript.ack - number) % 256 == 0,
        f"the unit did not acknowledge step {number}, at {time_s:g} s, on {connection.alarm_link}",
        connection.unit.timeout,
        lambda: connection.listen(time_s, wait_s=0.05),
    )
