"""What every frame of a sent message shares: its identifier, its length, and whether it is CAN FD."""

from typing import TYPE_CHECKING

from ...scenarios import InputError
from . import j1939
from .settings import MessageSettings
from .slcan import Frame

if TYPE_CHECKING:
    from cantools.database.can import Message


def blank_frame(
    message: "Message", settings: MessageSettings, key: str, *, is_j1939: bool, switches_bitrate: bool
) -> Frame:
    is_long = message.length > 8
    fd = (message.is_fd or is_long) if settings.fd is None else settings.fd
    if message.length > 64 or (is_long and not fd):
        raise InputError(f"{key}: has {message.length} bytes; a frame holds up to 8, or 64 with CAN FD")
    if is_j1939 and is_long and not (message.is_fd or settings.fd):
        raise InputError(f"{key}: has {message.length} bytes; the bench lacks J1939's transport protocol")
    if settings.bitrate_switch and not (fd and switches_bitrate):
        raise InputError(f"{key}.bitrate_switch: needs a frame of CAN FD, and data_bitrate in [can]")
    switch = _may_switch_bitrate(message) if settings.bitrate_switch is None else settings.bitrate_switch
    identifier = _identifier(message, settings, key, is_j1939)
    return Frame(identifier, message.is_extended_frame, bytes(message.length), fd, fd and switches_bitrate and switch)


def _identifier(message: "Message", settings: MessageSettings, key: str, is_j1939: bool) -> int:
    source, destination = settings.source_address, settings.destination_address
    if (source, destination) != (None, None) and not is_j1939:
        raise InputError(f"{key}: has an address, but is no J1939 message; see j1939 in [can]")
    if destination is not None and not j1939.has_destination(message.frame_id):
        raise InputError(f"{key}.destination_address: does not apply, as {message.name} goes to all")
    return j1939.addressed(message.frame_id, source, destination)


def _may_switch_bitrate(message: "Message") -> bool:
    attribute = message.dbc.attributes.get("CANFD_BRS") if message.dbc and message.dbc.attributes else None
    return attribute is None or str(attribute.value) != "0"
