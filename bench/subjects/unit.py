"""The subject that a unit file describes: a program or a board of the user's, on wires."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Self

from ...hil.answer import Decoder, Message
from ...hil.canbus.dbc_text import dbc_files
from ...hil.devices.device import channels_of
from ...hil.devices.encoder import EncodedDevice
from ...hil.devices.watch import watching
from ...hil.session import play
from ...hil.units.cables import LONGEST_WAIT_S
from ...hil.units.decoders import StatusFrameDecoder, decoder_for
from ...hil.units.file import Unit, load_unit
from ...hil.units.status import Watcher
from ...pipeline import Signal
from ...pipeline.stepping import Response
from ...scenarios import InputError
from ...synth import Drive
from ..drives.targets import Source
from ..hashing import hash_files
from ..workers import watchdog
from .keeping import Keeping
from .logged_drives import playback_for
from .options import SubjectOptions
from .real_time import plays_s
from .subject import Profile, named_files


@dataclass(frozen=True)
class OutsideUnit:
    """A program or a board, as its unit file describes it."""

    path: Path
    unit: Unit
    watch: Watcher | None = None
    keeping: Keeping = field(default_factory=Keeping)

    @classmethod
    def of(cls, options: SubjectOptions) -> Self:
        if options.unit is None:
            raise InputError("--against: compares a unit with a detector; give --unit too")
        if options.detector is not None or (options.params and options.against is None) or options.via == "hil":
            raise InputError("--unit: takes the place of --detector, --param and --via")
        path, clock, time_scale, timeout_s = Path(options.unit), options.clock, options.time_scale, options.timeout_s
        if timeout_s and timeout_s > LONGEST_WAIT_S:
            raise InputError(f"--timeout: got {timeout_s:g} s; allowed for a unit: up to 1h")
        changes: dict[str, object] = {key: value for key, value in (("clock", clock), ("timeout", timeout_s)) if value}
        if time_scale is not None or clock == "lockstep":  # the file's time scale goes with the file's clock
            changes["time_scale"] = 1.0 if time_scale is None else time_scale
        unit = load_unit(path, changes, options.board)
        try:
            frames = None if unit.alarm.decoder else decoder_for(unit.alarm, path.parent, unit.can)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        if isinstance(frames, StatusFrameDecoder) and unit.clock == "lockstep" and not frames.profile.ack:
            raise InputError(f"{path}: alarm.profile: {unit.alarm.profile} has no ack, which lockstep needs")
        return cls(path, unit, keeping=Keeping(always_bytes=options.capture))

    @property
    def name(self) -> str:
        return str(self.path)

    @property
    def runs_users_code(self) -> bool:
        return bool(self.unit.alarm.decoder or self.unit.users_code)

    def load(self) -> None:
        """A decoder or an encoder is small, and is loaded anew for each drive."""

    def prepare(self, sources: Sequence[Source], jobs: int | None, announce: Callable[[str], None]) -> int | None:
        unit = self.unit
        if shared := [cable.port for cable in unit.own_cables.values() if not cable.made_anew]:
            if jobs not in (None, 1):
                raise InputError(f"--jobs: got {jobs}; allowed: 1, as {shared[0]} takes one drive at a time")
            jobs = 1
        if not unit.command and unit.reset is None and (plays := sum(map(len, plays_s(sources)))) > 1:
            raise InputError(
                f"{self.path}: reset: is missing, and the board would carry its state through {plays} drives; "
                'allowed: "dtr", "rts", bytes, a command or "none"'
            )
        return jobs

    def profile(self) -> Profile:
        unit, folder = self.unit, self.path.parent
        decoder_for(unit.alarm, folder, unit.can)
        with self.watching_users_code():
            try:
                unit.require_devices(folder)
                if unit.can:
                    unit.can.build(folder).prepare({})
            except InputError as error:
                raise InputError(f"{self.path}: {error}") from None
            sent = [name for device in unit.devices(folder) for name in channels_of(device)]
        for_pedals = ("speed",) if unit.wheel and "speed" not in sent else ()
        named = [*(unit.command or ()), *(sensor.device for sensor in unit.sensor), unit.alarm.profile or ""]
        named += [(unit.alarm.decoder or "").rpartition(":")[0], *(unit.reset if isinstance(unit.reset, tuple) else ())]
        named += [spec.rpartition(":")[0] for spec in unit.users_code]
        files = [self.path, *named_files([folder / name for name in named])]
        files += dbc_files(unit.can.dbc, folder) if unit.can else []
        return Profile(
            channels=(*sent, *for_pedals),
            optional_channels=for_pedals,
            digest=hash_files(files),
            files=tuple(files),
            ready_when="it scores" if unit.alarm.score else "started",
            opaque=True,
            repeats=unit.clock == "lockstep",
        )

    def respond(self, drive: Drive) -> tuple[Response, dict[str, Signal]]:
        unit, folder = self.unit, self.path.parent
        with self.watching_users_code():
            response, received = play(
                unit,
                folder,
                drive.signals,
                drive.faults,
                decoder=self.decoder(),
                watch=self.watch,
                keep_in=self.keeping.folder,
                playback=playback_for(self.path, drive) if unit.can else None,
            )
        return self.keeping.went_well(response), received

    def watching_users_code(self) -> AbstractContextManager[None]:
        """Within this, a device's call of the user's code ends the process if it hangs."""
        return watching(partial(watchdog, self.unit.timeout))

    def hides_its_rounding(self) -> bool:
        """Whether a class of the user's makes frames, and does not say what values the unit reads from them."""
        with self.watching_users_code():
            devices = [sensor.build(self.path.parent) for sensor in self.unit.sensor if sensor.users_code]
        return any(isinstance(device, EncodedDevice) and not device.states_its_rounding for device in devices)

    def decoder(self) -> Decoder:
        """A new one, for one drive."""
        decoder = decoder_for(self.unit.alarm, self.path.parent, self.unit.can)
        return _WatchedDecoder(decoder, self.unit.timeout) if self.unit.alarm.decoder else decoder

    def watched_by(self, watch: Watcher) -> Self:
        return replace(self, watch=watch)

    def wiring(self) -> Unit:
        return self.unit

    def keeping_in(self, folder: Path) -> Self:
        return replace(self, keeping=replace(self.keeping, folder=folder))


@dataclass(frozen=True)
class _WatchedDecoder:
    """A user's decoder, which may hang."""

    decoder: Decoder
    timeout_s: float

    def feed(self, data: bytes) -> list[Message]:
        with watchdog(self.timeout_s):
            return list(self.decoder.feed(data) or ())
