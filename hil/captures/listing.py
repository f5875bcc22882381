"""A capture as text, for a person to read."""

import math
from collections.abc import Iterator

from .file import Capture, Chunk, LinkEvent

_WORDS = {
    LinkEvent.STARTED: "the drive begins",
    LinkEvent.UNPLUGGED: "unplugged",
    LinkEvent.PLUGGED: "plugged in again",
}
_TEXT = bytes([*range(0x20, 0x7F), *b"\t\r\n"])


def listing(
    capture: Capture, link: str | None = None, start_s: float = 0.0, end_s: float = math.inf, width: int = 16
) -> Iterator[str]:
    """Lines of drive time, link, direction and data. `>` went to the unit, and `<` came from it.

    A direction of a link that carried mostly text is shown as text, and any other as `width` bytes in a row.
    """
    if link is not None:
        capture.require_link(link)
    is_text = {
        (name, event): _is_text(data)
        for name in capture.header.links
        for event, data in ((LinkEvent.SENT, capture.sent(name)), (LinkEvent.HEARD, capture.heard(name)))
    }
    for chunk in capture.chunks:
        if link in (None, chunk.link) and start_s <= chunk.time_s <= end_s:
            for row in _rows(chunk, is_text.get((chunk.link, chunk.event), False), width):
                yield f"{chunk.time_s:10.3f}  {chunk.link:7} {row}"


def _is_text(data: bytes) -> bool:
    return len(data.translate(None, _TEXT)) <= len(data) / 20


def _rows(chunk: Chunk, as_text: bool, width: int) -> list[str]:
    if chunk.event in _WORDS:
        return [f"- {_WORDS[chunk.event]}"]
    arrow, data = ">" if chunk.event == LinkEvent.SENT else "<", chunk.data
    if as_text:
        lines = data.splitlines(keepends=True)
        return [f"{arrow} {line.decode('latin-1').encode('unicode_escape').decode()}" for line in lines]
    return [f"{arrow} {data[start : start + width].hex(' ').upper()}" for start in range(0, len(data), width)]
