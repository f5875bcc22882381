"""The frames that went over a link, for people and for python-can's log files."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from ...scenarios import InputError
from .dbc import Dbc, Identifier
from .slcan import Frame, Reader

if TYPE_CHECKING:
    import can
    from cantools.database.can import Message


def as_message(frame: Frame, time_s: float = 0.0, received: bool = False) -> "can.Message":
    import can

    return can.Message(
        timestamp=time_s,
        arbitration_id=frame.identifier,
        is_extended_id=frame.extended,
        data=frame.data,
        is_fd=frame.fd,
        bitrate_switch=frame.bitrate_switch,
        is_rx=received,
    )


def as_messages(chunks: Iterable[tuple[float, bytes]], received: bool) -> Iterator["can.Message"]:
    """The frames in one direction's text, however it is cut. Each has the time of the chunk that ends it."""
    reader = Reader()
    return (as_message(frame, time_s, received) for time_s, text in chunks for frame in reader.feed(text))


def hex_identifier(identifier: Identifier) -> str:
    number, extended = identifier
    return f"0x{number:0{8 if extended else 3}X}"


def describe(frame: Frame, dbc: Dbc, known: Mapping[Identifier, "Message"]) -> str:
    """Its signals, or its bytes if the DBC cannot decode it. `known` may have other identifiers than in the DBC."""
    from cantools.database import DecodeError

    identifier = frame.identifier, frame.extended
    name = known[identifier].name if identifier in known else dbc.name_of(identifier)
    undecoded = f"{name or hex_identifier(identifier)}: bytes {frame.data.hex(' ').upper()}"
    if name is None:
        return undecoded
    try:
        message = dbc.message(name, "dbc")
        values = message.decode_simple(frame.data)
    except (DecodeError, InputError):
        return undecoded
    texts = []
    for signal, value in values.items():
        unit = message.get_signal_by_name(signal).unit or ""
        texts.append(
            f"{signal} = {value:.10g} {unit}".strip() if isinstance(value, int | float) else f"{signal} = {value}"
        )
    return f"{name}: {', '.join(texts)}"
