"""Play a short piece as a run plays a drive, and stop as soon as the unit has shown enough."""

import sys
from dataclasses import dataclass, field
from pathlib import Path

from ..answer import Decoder
from ..canbus.decoder import CanDecoder
from ..devices.device import channels_of
from ..session import play
from ..units.decoders import StatusFrameDecoder
from ..units.file import Unit
from ..units.status import DriveError, DriveStatus
from ..wires.links import UnitError
from .backlog import unread_bytes
from .signals import plain_signals

LEAST_WALL_S = 4.0  # in real time, a unit must still be working after this long
QUIET_WALL_S = 11.0  # one that is expected to speak gets this much more
LOCKSTEP_S = 30.0  # of drive time
LEAST_REPORTS = 3  # of the unit's time, to tell its pace
_UNREAD_WALL_S = 2.0  # a backlog that lasts this long is no mere batch
_FULL_BYTES = 4000  # a pseudo-terminal shows no more than 4095


@dataclass
class Piece:
    """How the piece went. It is filled in while it plays."""

    unit: Unit
    folder: Path
    decoder: Decoder
    last: DriveStatus = field(default_factory=lambda: DriveStatus(stage="opening", duration_s=0))
    failure: str | None = None  # why a run would have broken off this drive
    reports: list[tuple[float, float]] = field(default_factory=list)  # when each new time arrived, and that time
    answered_s: float | None = None  # when it last told of the drive
    worst_lateness_s: float = 0.0  # of the bench, in wall time
    read_at_s: dict[str, float] = field(default_factory=dict)  # when each line that can tell last had no backlog

    @property
    def should_report_time(self) -> bool:
        in_frames = isinstance(self.decoder, StatusFrameDecoder) and self.decoder.profile.time
        return bool(self.unit.alarm.time or in_frames or self.reports)

    @property
    def should_keep_speaking(self) -> bool:
        alarm = self.unit.alarm
        is_cyclic = isinstance(self.decoder, CanDecoder) and self.decoder.cycle_s
        return bool(alarm.silence or alarm.alive or is_cyclic or self.should_report_time)

    @property
    def may_be_quiet(self) -> bool:
        """Its unit file allows a longer silence than the check has patience for."""
        return (self.unit.alarm.silence or 0) > QUIET_WALL_S

    @property
    def unread_lines(self) -> list[str]:
        allowed_s = _UNREAD_WALL_S * self.unit.time_scale if self.unit.clock == "realtime" else LOCKSTEP_S / 2
        return [name for name, read_at_s in self.read_at_s.items() if self.last.time_s - read_at_s > allowed_s]

    def note(self, status: DriveStatus) -> None:
        counted = "messages" if status.heard.get("unavailable") else "answers"  # it may say that it is learning
        if status.heard.get(counted, 0) > self.last.heard.get(counted, 0):
            self.answered_s = status.time_s
        if status.reported_time_s is not None and status.reported_time_s != self.last.reported_time_s:
            self.reports.append((status.time_s, status.reported_time_s))
        self.worst_lateness_s = max(self.worst_lateness_s, status.lateness_s)
        self.last = status
        for cable in self.unit.cables if status.stage in ("playing", "ending", "done") else ():
            link = status.links[cable.name]
            if link.sent_bytes and (unread := unread_bytes(cable, link.address)) is not None:
                self.read_at_s.setdefault(cable.name, 0.0)
                if unread < min(link.sent_bytes / 2, _FULL_BYTES):
                    self.read_at_s[cable.name] = status.time_s

    def has_shown_enough(self, least_s: float) -> bool:
        """Whether the unit worked after this drive time, or never will be seen to."""
        if self.last.time_s < least_s:
            return False
        if self.unread_lines:
            return True
        if any(read_at_s < self.last.time_s for read_at_s in self.read_at_s.values()):
            return False
        if self.should_report_time:
            return len(self.reports) >= LEAST_REPORTS and self.reports[-1][0] >= least_s
        if self.answered_s is None:
            return not self.should_keep_speaking
        return self.answered_s >= least_s


class _EnoughError(Exception):
    """Ends the piece early."""


def play_piece(unit: Unit, folder: Path, decoder: Decoder, least_s: float) -> Piece:
    """This machine's lateness is noted, and breaks nothing."""
    piece = Piece(unit, folder, decoder)
    in_real_time = unit.clock == "realtime"
    least_s = max(least_s, LEAST_WALL_S * unit.time_scale if in_real_time else LOCKSTEP_S)
    longest_s = least_s + (QUIET_WALL_S * unit.time_scale if in_real_time else 0)
    channels = [name for device in unit.devices(folder) for name in channels_of(device)]

    def watch(status: DriveStatus) -> None:
        piece.note(status)
        has_failed = isinstance(sys.exception(), UnitError)  # the last call comes while that is being handled
        if in_real_time and status.stage == "playing" and not has_failed and piece.has_shown_enough(least_s):
            raise _EnoughError

    patient = unit.model_copy(update={"max_lateness": 3600.0})
    try:
        play(patient, folder, plain_signals(channels, longest_s), (), decoder=decoder, watch=watch)
    except _EnoughError:
        pass
    except DriveError as error:
        piece.last, piece.failure = error.status, str(error)
    return piece
