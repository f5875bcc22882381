"""How much of what the bench has sent still waits for the unit. Only a port within this machine can tell."""

import os
import struct
from pathlib import Path
from urllib.parse import urlsplit

from ..units.cables import Cable

_SOCKETS = Path("/proc/net/tcp")  # Linux lists each socket here, with its queues
_LOOPBACK, _ESTABLISHED = "0100007F", "01"


def unread_bytes(cable: Cable, address: str) -> int | None:
    """None where that cannot be known, as behind a UART."""
    if cable.port == "pty":
        return _in_terminal(address)
    url = urlsplit(address)
    if url.scheme != "socket" or url.hostname not in ("127.0.0.1", "localhost") or not _SOCKETS.exists():
        return None
    unit_listens = cable.port.startswith("socket://")
    for row in _SOCKETS.read_text(encoding="ascii").splitlines()[1:]:
        _, local, remote, state, queues, *_ = row.split()
        if state == _ESTABLISHED and (local if unit_listens else remote) == f"{_LOOPBACK}:{url.port:04X}":
            return int(queues.partition(":")[2], 16)
    return None


def _in_terminal(path: str) -> int:
    import fcntl
    import termios

    end = os.open(path, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
    try:
        return int(struct.unpack("i", fcntl.ioctl(end, termios.FIONREAD, bytes(4)))[0])
    finally:
        os.close(end)
