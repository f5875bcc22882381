"""The subjects that get a drive over wires: an outside unit, and a detector inside the reference unit."""

import math
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import cloudpickle  # type: ignore[import-untyped]
from loky import cpu_count

from ...hil.samples import USUAL_LINES
from ...hil.session import play
from ...hil.units.answers import Answer, Decoder, StatusFrames, decoder_for
from ...hil.units.file import Unit, load_unit
from ...hil.wires.links import OWN_PORT
from ...pipeline import CHANNELS, Signal
from ...pipeline.detector import Needs
from ...pipeline.stepping import Response
from ...scenarios import InputError
from ...scenarios.files import check
from ...scenarios.quantities import bounds
from ...synth import Drive
from ..drives.targets import Generated, Source
from ..hashing import hash_files
from ..workers import watchdog
from .direct import IMPORT_TIMEOUT_S, Direct
from .subject import Profile, named_files

_LONGEST_STEP_S = 2


@dataclass(frozen=True)
class Outside:
    """A program or a board, as its unit file describes it."""

    path: Path
    unit: Unit

    @classmethod
    def load(cls, path: Path, clock: str | None, time_scale: float | None, timeout_s: float | None = None) -> Self:
        changes: dict[str, object] = {key: value for key, value in (("clock", clock), ("timeout", timeout_s)) if value}
        if time_scale is not None or clock == "lockstep":  # the file's time scale goes with the file's clock
            changes["time_scale"] = 1.0 if time_scale is None else time_scale
        unit = load_unit(path, changes)
        try:
            frames = None if unit.alarm.decoder else decoder_for(unit.alarm, path.parent, unit.can)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        if isinstance(frames, StatusFrames) and unit.clock == "lockstep" and not frames.profile.ack:
            raise InputError(f"{path}: alarm.profile: {unit.alarm.profile} has no ack, which lockstep needs")
        return cls(path, unit)

    @property
    def name(self) -> str:
        return str(self.path)

    def prepare(self, sources: Sequence[Source], jobs: int | None, announce: Callable[[str], None]) -> int | None:
        unit = self.unit
        if shared := [cable.port for cable in unit.own_cables.values() if not cable.made_anew]:
            if jobs not in (None, 1):
                raise InputError(f"--jobs: got {jobs}; allowed: 1, as {shared[0]} takes one drive at a time")
            jobs = 1
        if not unit.command and unit.reset is None and (plays := sum(map(len, _plays_s(sources)))) > 1:
            raise InputError(
                f"{self.path}: reset: is missing, and the board would carry its state through {plays} drives; "
                'allowed: "dtr", "rts", bytes, a command or "none"'
            )
        _announce(unit, sources, jobs, announce)
        return jobs

    def profile(self) -> Profile:
        unit, folder = self.unit, self.path.parent
        decoder_for(unit.alarm, folder, unit.can)
        sent = [name for device in unit.devices(folder) for stream in device.streams for name in stream.channels]
        for_pedals = ("speed",) if unit.wheel and "speed" not in sent else ()
        named = [*(unit.command or ()), *(sensor.device for sensor in unit.sensor), unit.alarm.profile or ""]
        named += [(unit.alarm.decoder or "").rpartition(":")[0], *(unit.reset if isinstance(unit.reset, tuple) else ())]
        named += [unit.can.dbc] if unit.can else []
        files = [self.path, *named_files([folder / name for name in named])]
        return Profile((*sent, *for_pedals), for_pedals, hash_files(files))

    def respond(self, drive: Drive) -> tuple[Response, dict[str, Signal]]:
        unit, folder = self.unit, self.path.parent
        theirs = _Watched(decoder_for(unit.alarm, folder), unit.timeout) if unit.alarm.decoder else None
        return play(unit, folder, drive.signals, drive.faults, decoder=theirs)


@dataclass(frozen=True)
class _Watched:
    """A user's decoder, which may hang."""

    decoder: Decoder
    timeout_s: float

    def feed(self, data: bytes) -> list[Answer]:
        with watchdog(self.timeout_s):
            return list(self.decoder.feed(data) or ())


@dataclass(frozen=True)
class BehindWires:
    """A detector in the reference unit, which is a process of its own."""

    direct: Direct
    settings: dict[str, Any]  # keys of its unit file

    @classmethod
    def around(cls, direct: Direct, clock: str, time_scale: float | None) -> Self:
        if time_scale is not None and clock == "lockstep":
            raise InputError("--time-scale: needs --clock realtime; lockstep runs as fast as the detector")
        scale = {} if time_scale is None else {"time_scale": time_scale}
        return cls(direct, {"clock": clock, "timeout": min(direct.timeout_s, 3600), **scale})

    @property
    def name(self) -> str:
        return self.direct.name

    def prepare(self, sources: Sequence[Source], jobs: int | None, announce: Callable[[str], None]) -> int | None:
        _announce(self._unit(Needs(tuple(CHANNELS)), Path()), sources, jobs, announce)
        return jobs

    def profile(self) -> Profile:
        return self.direct.profile()

    def respond(self, drive: Drive) -> tuple[Response, dict[str, Signal]]:
        needs = Needs.of(self.direct.make())
        signals = {name: signal for name, signal in drive.signals.items() if name in needs.channels}
        with tempfile.TemporaryDirectory(prefix="drowsebench-") as folder:
            unit = self._unit(needs, setup := Path(folder, "setup"))
            devices = [sensor.device for sensor in unit.sensor]
            parts = (sys.path, (self.direct.loader, devices, unit.clock == "lockstep", unit.time_scale))
            setup.write_bytes(b"".join(map(cloudpickle.dumps, parts)))
            return play(unit, Path(), signals, drive.faults, IMPORT_TIMEOUT_S)

    def _unit(self, needs: Needs, setup: Path) -> Unit:
        devices = [name for name, channels in USUAL_LINES.items() if set(channels) & set(needs.channels)]
        wheel = {"wheel": {"port": OWN_PORT}} if "steering" in needs.channels else {}
        ports = [f"{{{name}}}" for name in ("alarm", *devices, *wheel)]
        quiet_s = (needs.window_s + needs.step_s) / (self.settings.get("time_scale") or 1)
        silence_s = min(self.settings["timeout"] + abs(quiet_s), 3600)
        file = {
            "command": ["{python}", "-m", "drowsebench.hil.reference", str(setup), *ports],
            "step": needs.step_s / math.ceil(needs.step_s / _LONGEST_STEP_S),
            "sensor": [{"name": name, "device": name, "port": OWN_PORT} for name in devices],
            "alarm": {"port": OWN_PORT, "score": "SCORE {value}", "time": "TIME {value}", "silence": silence_s},
        }
        return check(Unit, file | wheel | self.settings, "--via hil")


def _plays_s(sources: Sequence[Source]) -> list[list[float]]:
    """For each drive, how long it lasts at most; twice if it is played again without its faults."""
    plays = []
    for source in sources:
        if isinstance(source, Generated):
            duration_s, faults = bounds(source.scenario.duration)[1], source.faults
        else:
            drive = source.load()
            duration_s, faults = drive.duration_s, drive.faults
        plays.append([duration_s] * (2 if faults else 1))
    return plays


def _announce(unit: Unit, sources: Sequence[Source], jobs: int | None, announce: Callable[[str], None]) -> None:
    if unit.clock != "realtime":
        return
    plays_s, lanes_s = _plays_s(sources), [0.0] * max(min(jobs or cpu_count(), len(sources)), 1)
    for each in plays_s:
        lanes_s[lanes_s.index(min(lanes_s))] += sum(each) / unit.time_scale
    total_s, again = max(lanes_s), sum(len(each) > 1 for each in plays_s)
    took = (
        f"{total_s:.0f} s"
        if total_s < 120
        else f"{total_s / 60:.0f} min"
        if total_s < 7200
        else f"{total_s / 3600:.1f} h"
    )
    drives = f"{len(sources)} drive" + "s" * (len(sources) != 1) + (f", {again} again without faults" if again else "")
    announce(f"In real time this will take about {took} ({drives}, {len(lanes_s)} at a time, at {unit.time_scale:g}x).")
