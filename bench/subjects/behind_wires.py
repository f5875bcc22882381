"""The subject of `--via hil`: a detector inside the reference unit, on wires."""

import math
import sys
import tempfile
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import cloudpickle  # type: ignore[import-untyped]

from ...hil.devices.sdl import import_pygame
from ...hil.devices.shipped import USUAL_LINES, require_carried, usual_devices
from ...hil.reference.closing import require_closed_well
from ...hil.reference.unit import load_kernels
from ...hil.session import play
from ...hil.units.file import Unit
from ...hil.units.forking import ForkedUnit
from ...hil.wires.links import OWN_PORT
from ...pipeline import Signal
from ...pipeline.detector import Needs
from ...pipeline.models import TrainedDetector
from ...pipeline.stepping import Response
from ...scenarios import InputError
from ...scenarios.files import check
from ...synth import Drive
from ..drives.targets import Source
from ..workers.fresh import CAN_FORK
from . import recorder
from .direct import IMPORT_TIMEOUT_S, Direct, recorded_maker
from .keeping import Keeping
from .options import SubjectOptions
from .subject import Profile

_SHORTEST_STEP_S, _LONGEST_STEP_S = 0.005, 2  # a unit may send only so many lines a second


@dataclass(frozen=True)
class DetectorBehindWires:
    """A detector in the reference unit, which is a process of its own."""

    direct: Direct
    settings: dict[str, Any]  # keys of its unit file
    keeping: Keeping = field(default_factory=Keeping)
    preloaded_needs: Needs | None = None  # of a user's detector whose loaded code survives a fork

    @classmethod
    def of(cls, options: SubjectOptions) -> Self:
        direct, clock, time_scale = Direct.of(options), options.clock or "lockstep", options.time_scale
        if time_scale is not None and clock == "lockstep":
            raise InputError("--time-scale: needs --clock realtime; lockstep runs as fast as the detector")
        scale = {} if time_scale is None else {"time_scale": time_scale}
        settings = {"clock": clock, "timeout": min(direct.timeout_s, 3600), **scale}
        return cls(direct, settings, Keeping(always_bytes=options.capture))

    @property
    def name(self) -> str:
        return self.direct.name

    @property
    def runs_users_code(self) -> bool:
        return self.direct.runs_users_code

    def load(self) -> None:
        self.direct.load()

    def prepare(self, sources: Sequence[Source], jobs: int | None, announce: Callable[[str], None]) -> int | None:
        self.wiring()  # which refuses a bad time scale
        return jobs

    def wiring(self) -> Unit:
        """Only its clock matters here, so any channel will do."""
        return self._unit(Needs(("steering",)), ["steering"], Path())

    def keeping_in(self, folder: Path) -> Self:
        return replace(self, keeping=replace(self.keeping, folder=folder))

    def profile(self) -> Profile:
        return replace(self.direct.profile(), on_beats=None, repeats=self.settings["clock"] == "lockstep")

    def respond(self, drive: Drive) -> tuple[Response, dict[str, Signal]]:
        needs = self.preloaded_needs or self.direct.needs()
        signals = {name: signal for name, signal in drive.signals.items() if name in needs.channels}
        scratch = tempfile.TemporaryDirectory(prefix="drowsebench-", ignore_cleanup_errors=True)
        with scratch as folder, recorder.handed_over() as log:
            if self._forks:
                self._warm_up(needs)
            unit = self._unit(needs, signals, setup := Path(folder, "setup"))
            devices = [sensor.device for sensor in unit.sensor]
            loader = partial(recorded_maker, self.direct, log)
            parts = (sys.path, (loader, devices, unit.clock == "lockstep", unit.time_scale))
            setup.write_bytes(b"".join(map(cloudpickle.dumps, parts)))
            keep_in = self.keeping.folder
            response, received = play(unit, Path(), signals, drive.faults, IMPORT_TIMEOUT_S, keep_in=keep_in)
            require_closed_well(Path(folder))
        notices = [*response.diagnostics["notices"], *(notice.text for notice in self.direct.notices(received))]
        response = replace(response, diagnostics=response.diagnostics | {"notices": notices})
        return self.keeping.went_well(response), received

    @property
    def _forks(self) -> bool:
        """Only a process that has called none of the user's code may be forked: that may have started threads."""
        return CAN_FORK and (not self.runs_users_code or self.preloaded_needs is not None)

    def _warm_up(self, needs: Needs) -> None:
        """What this process has loaded, no fork of it needs to."""
        if not self.runs_users_code and isinstance(spare := self.direct.make(), TrainedDetector):
            load_kernels(spare)
        if "steering" in needs.channels:
            import_pygame()

    def _unit(self, needs: Needs, sent: Collection[str], setup: Path) -> Unit:
        """Only the devices that have something to send are wired, or each block would wait for the silent ones."""
        require_carried(needs.channels, usual_devices(), "--via hil")
        if needs.step_s < _SHORTEST_STEP_S:
            raise InputError(f"--via hil: the detector's step is {needs.step_s} s; allowed: from {_SHORTEST_STEP_S} s")
        devices = [name for name, channels in USUAL_LINES.items() if set(channels) & set(sent)]
        wheel = {"wheel": {"port": OWN_PORT}} if "steering" in sent else {}
        ports = [f"{{{name}}}" for name in ("alarm", *devices, *wheel)]
        quiet_s = (needs.window_s + needs.step_s) / (self.settings.get("time_scale") or 1)
        silence_s = min(self.settings["timeout"] + abs(quiet_s), 3600)
        file = {
            "command": ["{python}", "-m", "drowsebench.hil.reference", str(setup), *ports],
            "step": needs.step_s / math.ceil(needs.step_s / _LONGEST_STEP_S),
            "sensor": [{"name": name, "device": name, "port": OWN_PORT} for name in devices],
            "alarm": {"port": OWN_PORT, "score": "SCORE {value}", "time": "TIME {value}", "silence": silence_s},
        }
        return check(ForkedUnit if self._forks else Unit, file | wheel | self.settings, "--via hil")
