"""Every byte between the bench and a unit passes here, is counted, and may be kept."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from ..canbus.bus import Bus
from ..captures.file import LinkEvent
from ..captures.writing import BytesWriter
from ..units.status import SAMPLE_BYTES, LinkStatus
from ..wires.links import Link


@dataclass
class _Flow:
    """One way of one link."""

    size: int = 0
    first: bytes = b""

    def add(self, data: bytes) -> None:
        if self.size < SAMPLE_BYTES:
            self.first += data[: SAMPLE_BYTES - self.size]
        self.size += len(data)


class Traffic:
    def __init__(self, timeout_s: float, check_program: Callable[[], None]) -> None:
        self.time_s = 0.0  # of the drive
        self.capture: BytesWriter | None = None
        self._timeout_s = timeout_s
        self._check_program = check_program
        self._sent: dict[str, _Flow] = defaultdict(_Flow)
        self._heard: dict[str, _Flow] = defaultdict(_Flow)

    def write(self, link: Link, data: bytes) -> None:
        """It is kept first, so that a capture has the bytes on which a unit stalled."""
        if not data:
            return
        self.note(LinkEvent.SENT, link, data)
        link.write(data, self._timeout_s, self._check_program)
        self._sent[link.name].add(data)

    def read(self, link: Link, wait_s: float = 0.0) -> bytes:
        self._hear(link, data := link.read(wait_s))
        return data

    def read_other_nodes(self, bus: Bus) -> bytes:
        """The frames on a real bus that `read` leaves out, as they are not the unit's answers."""
        text = b"".join(bus.passed_over.popleft()[1] for _ in range(len(bus.passed_over)))
        self._hear(bus, text)
        return text

    def note(self, event: LinkEvent, link: Link, data: bytes = b"") -> None:
        if self.capture:
            self.capture.add(self.time_s, event, link.name, data)

    def status(self, link: Link, dropped_bytes: int) -> LinkStatus:
        sent, heard = self._sent[link.name], self._heard[link.name]
        return LinkStatus(
            address=link.address,
            sent_bytes=sent.size,
            dropped_bytes=dropped_bytes,
            heard_bytes=heard.size,
            first_sent=sent.first,
            first_heard=heard.first,
        )

    def _hear(self, link: Link, data: bytes) -> None:
        if data:
            self._heard[link.name].add(data)
            self.note(LinkEvent.HEARD, link, data)
