"""A CAN log for a unit on CAN: read by the unit file's own DBC, and played as it was logged."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...hil.canbus.logged import LoggedFrames
from ...hil.canbus.playback import Playback
from ...hil.canbus.sender import Sender
from ...scenarios import InputError
from ...synth import Drive
from ..drives.recordings import Reading, find_recordings, names_recordings
from ..drives.recordings.dbc_options import DbcOption, split_bus
from ..drives.recordings.formats.can.files import has_bus_frames, log_kind, read_frames
from ..drives.targets import Target


def reading_for_unit(unit_file: Path, targets: Sequence[Target], reading: Reading | None) -> Reading | None:
    """With the unit file as --dbc: where a CAN log has none, and in place of the unit's own DBC file."""
    given = reading or Reading()
    with suppress(InputError):  # whatever is wrong with a file is said where it is used
        own = DbcOption.of_unit_file(unit_file)
        if not own.settings.send:
            return reading
        if given.dbc:
            return replace(given, dbc=tuple(_in_place_of(text, own, unit_file) for text in given.dbc))
        if any(_has_a_can_log(target) for target in targets):
            return replace(given, dbc=(str(unit_file),))
    return reading


def playback_for(unit_file: Path, drive: Drive) -> Playback | None:
    """None unless the drive is a CAN log that was read as this unit reads it.

    The bus with most of its channels is played whole. Of other buses, only the messages with channels are.
    """
    if not (logged := drive.bus_log) or logged.mapping != (own := DbcOption.of_unit_file(unit_file)).digest:
        return None
    buses = list(logged.buses.values())
    main_bus = max(buses, key=buses.count)
    sender = Sender(own.settings, own.folder)

    def is_played(frames: LoggedFrames) -> bool:
        message = sender.message_for(frames.identifier)
        own_buses = [
            logged.buses[name] for name in (message.stream.channels if message else ()) if name in logged.buses
        ]
        return frames.bus == next(iter(own_buses), main_bus)

    played = filter(is_played, read_frames(logged.path, logged.encoding).frames)
    return Playback([each.since(logged.start_s) for each in played], logged.buses)


def _in_place_of(text: str, own: DbcOption, unit_file: Path) -> str:
    bus, name = split_bus(text)
    if name.lower().endswith(".toml") or DbcOption.parse(text).dbc_digest != own.dbc_digest:
        return text
    return f"{bus}={unit_file}" if bus else str(unit_file)


def _has_a_can_log(target: Target) -> bool:
    if not (isinstance(target, str | Path) and names_recordings(path := Path(target).expanduser())):
        return False
    paths = [each for recording in find_recordings(path) for each in (recording.path, *recording.others)]
    return any(log_kind(each) or has_bus_frames(each) for each in paths)
