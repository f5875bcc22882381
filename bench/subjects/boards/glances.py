"""How a worker tells the run's own process what its drive is doing. A datagram never makes the clock wait."""

import os
import socket
from contextlib import suppress
from dataclasses import dataclass

import psutil
from pydantic import TypeAdapter, ValidationError

from ....hil.units.status import DriveStatus, Stage
from ....pipeline.detector import State

_LOOPBACK = "127.0.0.1"


@dataclass(frozen=True, kw_only=True)
class Glance:
    """As much of a drive's status as the terminal shows."""

    stage: Stage
    time_s: float
    duration_s: float
    alarm: bool
    state: State | None = None
    sent_bytes: int
    dropped_bytes: int
    lateness_s: float
    understood_s: float | None  # the drive time of the last message that was understood


_AS_JSON = TypeAdapter(Glance)


@dataclass(frozen=True)
class GlanceSender:
    """It also ends the drive if the run's process was killed, as the next run needs the board."""

    port: int
    run_pid: int

    def __call__(self, status: DriveStatus) -> None:
        if not psutil.pid_exists(self.run_pid):
            raise SystemExit("the run has ended")
        glance = Glance(
            stage=status.stage,
            time_s=float(status.time_s),
            duration_s=float(status.duration_s),
            alarm=bool(status.alarm),
            state=status.state,
            sent_bytes=sum(link.sent_bytes for link in status.links.values()),
            dropped_bytes=int(sum(link.dropped_bytes for link in status.links.values())),
            lateness_s=float(status.lateness_s),
            understood_s=status.understood_s,
        )
        with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as sender:  # no drive breaks for its display
            sender.setblocking(False)
            sender.sendto(_AS_JSON.dump_json(glance), (_LOOPBACK, self.port))


class GlanceInbox:
    def __init__(self) -> None:
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        self._socket.bind((_LOOPBACK, 0))
        self._socket.setblocking(False)
        self.sender = GlanceSender(self._socket.getsockname()[1], os.getpid())

    def latest(self) -> Glance | None:
        """Of those that have come since the last call."""
        glance = None
        with suppress(BlockingIOError, ValidationError):
            while True:
                glance = _AS_JSON.validate_json(self._socket.recv(4096))
        return glance

    def close(self) -> None:
        self._socket.close()
