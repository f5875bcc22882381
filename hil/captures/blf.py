"""The CAN frames of a capture as a BLF file, which CANalyzer and python-can read."""

import heapq
from operator import attrgetter
from pathlib import Path

from ..canbus.traffic import as_messages
from .file import Capture, LinkEvent

CAN_LINK = "can"


def write_blf(capture: Capture, path: Path) -> None:
    """Times are those of the drive. The unit's frames, and those of other nodes, are marked as received."""
    import can

    capture.require_link(CAN_LINK)

    def texts(event: LinkEvent) -> list[tuple[float, bytes]]:
        return [(each.time_s, each.data) for each in capture.chunks if each.event == event and each.link == CAN_LINK]

    both_ways = as_messages(texts(LinkEvent.SENT), received=False), as_messages(texts(LinkEvent.HEARD), received=True)
    with can.BLFWriter(path) as writer:
        writer.start_timestamp = 0.0  # or time would start with the first frame
        for message in heapq.merge(*both_ways, key=attrgetter("timestamp")):
            writer.on_message_received(message)
