"""The commands of a Shimmer3's firmware, LogAndStream. Only its first byte tells how long a command is."""

from enum import IntEnum

ACKNOWLEDGED = b"\xff"


class Command(IntEnum):
    INQUIRY = 0x01
    GET_RATE = 0x03
    SET_RATE = 0x05
    TOGGLE_LED = 0x06
    START = 0x07
    SET_SENSORS = 0x08
    SET_SETUP = 0x0E
    STOP = 0x20
    SET_GSR_RANGE = 0x21
    GET_GSR_RANGE = 0x23
    GET_DEVICE_VERSION_AS_SHIMMER2 = 0x24
    GET_FIRMWARE_VERSION = 0x2E
    GET_BUFFER_SIZE = 0x36
    GET_DEVICE_VERSION = 0x3F
    START_WITH_LOGGING = 0x70
    GET_STATUS = 0x72
    SET_CRC = 0x8B
    PING = 0x96
    STOP_WITH_LOGGING = 0x97
    SET_STATUS_ACK = 0xA3


STARTS = (Command.START, Command.START_WITH_LOGGING)
STOPS = (Command.STOP, Command.STOP_WITH_LOGGING)
ONLY_ACKNOWLEDGED = (Command.TOGGLE_LED, Command.PING, Command.SET_STATUS_ACK)

# Settings by the command that sets each, with its bytes. The command two higher asks for it, and the reply starts
# with the byte in between.
_SETTINGS: dict[int, int] = {
    **dict.fromkeys((0x09, 0x37, 0x3A, 0x40, 0x43, 0x46, 0x49, 0x4C, 0x4F, 0x52), 1),  # of motion and pressure sensors
    **dict.fromkeys((0x11, 0x14, 0x17, 0x1A), 21),  # their calibrations
    **dict.fromkeys((0x30, 0x5E, 0x6A, 0x7F, 0x82), 1),  # LED, expansion power, baud rate, own number, group size
    **dict.fromkeys((0x76, 0x79, 0x7C, 0x85), 1),  # texts: the centre's name, its own, the trial's, a time
    Command.SET_SETUP: 4,
    0x6D: 8,  # derived channels
    0x73: 3,  # the trial's flags
    0x8F: 8,  # the clock
}
_ARGUMENT_BYTES: dict[int, int] = {
    **_SETTINGS,
    Command.SET_GSR_RANGE: 1,
    Command.SET_CRC: 1,
    Command.SET_STATUS_ACK: 1,
    Command.SET_RATE: 2,
    Command.SET_SENSORS: 3,
    **dict.fromkeys((0x61, 0x63, 0x67, 0x69, 0x8C, 0x8E, 0x98, 0x9A), 3),  # to write and read registers and memories
    **dict.fromkeys((0x64, 0x66, 0xB7), 2),  # the expansion board's identity, and optional features
    **dict.fromkeys((0xA4, 0xA8, 0xAC, 0xB2), 1),  # tests, and the rates of further motion sensors
    **dict.fromkeys((0xA9, 0xAF), 21),  # the calibrations of those
}
# After these commands' arguments come as many more bytes as the byte at this place says.
_LENGTH_AT = {0x61: 3, **dict.fromkeys((0x64, 0x67, 0x76, 0x79, 0x7C, 0x85, 0x8C, 0x98), 1)}


def size_of(heard: bytes) -> int:
    """The bytes of the command that starts here, as far as those so far tell."""
    size = 1 + _ARGUMENT_BYTES.get(heard[0], 0)
    if heard[0] in _LENGTH_AT and len(heard) >= size:
        size += heard[_LENGTH_AT[heard[0]]]
    return size


def blank_settings() -> dict[int, bytes]:
    return {setter: bytes(size) for setter, size in _SETTINGS.items()}
