"""The parts of a J1939 identifier: three bits of priority, the parameter group, and the source address."""

NULL_ADDRESS = 0xFE  # of a node that has none. Standard DBC files have it in place of the sender's.
WITHOUT_PRIORITY = 0x3FFFFFF
_FIRST_BROADCAST_FORMAT = 0xF0


def has_destination(identifier: int) -> bool:
    return identifier >> 16 & 0xFF < _FIRST_BROADCAST_FORMAT


def group(identifier: int) -> int:
    """Its parameter group, with any destination."""
    return identifier >> 8 & 0x3FFFF


def is_same(identifier: int, other: int) -> bool:
    """Whether they differ in no more than their priority."""
    return identifier & WITHOUT_PRIORITY == other & WITHOUT_PRIORITY


def parameter_group(identifier: int) -> int:
    """Without a destination."""
    return group(identifier) & ~0xFF if has_destination(identifier) else group(identifier)


def addressed(identifier: int, source: int | None, destination: int | None) -> int:
    if source is not None:
        identifier = identifier & ~0xFF | source
    if destination is not None:
        identifier = identifier & ~0xFF00 | destination << 8
    return identifier


def at_each_priority(identifier: int) -> list[int]:
    return [identifier & WITHOUT_PRIORITY | priority << 26 for priority in range(8)]
