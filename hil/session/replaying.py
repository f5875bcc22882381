"""Play a capture to a unit again, byte for byte."""

import math
import time
from collections.abc import Callable, Sequence
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ...pipeline.signals import CHANNELS, Signal
from ...scenarios import InputError
from ..answer import Decoder
from ..captures.file import Capture, Chunk, LinkEvent, read_capture
from ..clocks import POLL_S
from ..devices.device import channels_of
from ..units.file import Unit
from .connection import Connection
from .ending import finish_line
from .lockstep import await_ack
from .opening import connected
from .starting import start

_LINGER_S = 0.5  # of wall time, for the answers to the last bytes


def replay(capture: Capture, unit: Unit, folder: Path, decoder: Decoder | None, echo: Callable[[str], None]) -> Capture:
    """The unit is reset and started as for any drive, and gets all that was sent from then on. Returns the new capture.

    `echo` gets each line of its console. The devices obey no command then, as their replies are in the capture.
    """
    if not capture.drive:
        raise InputError("the capture has nothing to play: its unit failed before the drive began")
    if set(capture.header.links) != set(unit.own_cables):
        given, needed = (", ".join(sorted(names)) for names in (unit.own_cables, capture.header.links))
        raise InputError(f"--unit: has the links {given}; allowed: those of the capture, {needed}")
    with TemporaryDirectory(prefix="drowsebench-") as name:
        signals = _no_readings(unit, folder, capture.end_s)
        with connected(unit, folder, signals, decoder=decoder, keep_in=Path(name), echo=echo) as connection:
            start(connection, unit.timeout, first_report=_first_report(capture))
            connection.begin_drive()
            connection.devices_reply = False
            (_in_lockstep if unit.clock == "lockstep" else _in_real_time)(connection, capture.drive)
            finish_line(connection, capture.end_s)
        return read_capture(name)


def first_difference(before: Capture, after: Capture) -> tuple[float, str, str] | None:
    """The drive time at which the answers of two plays in lockstep first differ, and both of them."""
    for old, new in zip_longest(before.answers(), after.answers()):
        if old != new:
            time_s = min(each[0] for each in (old, new) if each)
            was, now = (each[1].decode(errors="replace") if each and each[0] == time_s else "" for each in (old, new))
            return time_s, was, now
    return None


def _no_readings(unit: Unit, folder: Path, duration_s: float) -> dict[str, Signal]:
    """The devices serve only to answer the unit's commands while it starts."""
    channels = [CHANNELS[name] for device in unit.devices(folder) for name in channels_of(device)]
    return {
        each.name: Signal(np.full(round(math.ceil(max(duration_s, 1)) * each.rate_hz), np.nan), each.rate_hz)
        for each in channels
    }


def _first_report(capture: Capture) -> bytes:
    before = capture.chunks[: -len(capture.drive)]
    return b"".join(chunk.data for chunk in before if chunk.event == LinkEvent.SENT and chunk.link == "wheel")


def _in_lockstep(connection: Connection, chunks: Sequence[Chunk]) -> None:
    step = 0
    for chunk in chunks:
        if chunk.event != LinkEvent.SENT:
            continue
        if chunk.link == connection.alarm_link.name:  # the line that announces a step
            if step:
                await_ack(connection, step)
            step += 1
            connection.transcript.ack = None
            connection.traffic.time_s = chunk.time_s
        connection.traffic.write(connection.links[chunk.link], chunk.data)
    if step:
        await_ack(connection, step)


def _in_real_time(connection: Connection, chunks: Sequence[Chunk]) -> None:
    time_scale, started_at = connection.unit.time_scale, time.perf_counter()

    def listen_until(time_s: float) -> None:
        while True:
            connection.traffic.time_s = now_s = (time.perf_counter() - started_at) * time_scale
            connection.listen(now_s, wait_s=min(max(time_s - now_s, 0) / time_scale, POLL_S))
            if now_s >= time_s:
                return

    for chunk in chunks:
        link = connection.links[chunk.link]
        if chunk.event == LinkEvent.SENT:
            listen_until(chunk.time_s)
            connection.traffic.write(link, chunk.data)
        elif chunk.event in (LinkEvent.UNPLUGGED, LinkEvent.PLUGGED):
            listen_until(chunk.time_s)
            link.plug(chunk.event == LinkEvent.PLUGGED)
    listen_until(chunks[-1].time_s + _LINGER_S * time_scale)
