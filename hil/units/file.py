"""Unit files: how a program or a board is wired to the bench."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, PlainValidator, model_validator

from ...scenarios import InputError
from ...scenarios.files import Section, check, choices, read_toml
from ...scenarios.quantities import Within, seconds
from ..canbus import slcan
from ..devices.device import Device, channels_of
from ..devices.layout import as_bytes
from .cables import AlarmCable, Cable, Can, Sensor, Wait, Wheel

PLACEHOLDER = re.compile(r"(?<!\$)\{([A-Za-z][\w-]*)(\.port)?\}")

TimeScale = Annotated[float, Within(0.01, 1000, draws=False)]
Reset = Literal["dtr", "rts", "none"] | bytes | tuple[str, ...]


def _reset(value: object) -> object:
    if value in ("dtr", "rts", "none"):
        return value
    if isinstance(value, list | tuple) and value and all(isinstance(word, str) for word in value):
        return tuple(value)
    try:
        return as_bytes(value or None)
    except ValueError:
        allowed = '"dtr", "rts", "none", bytes as "52 0A" or { text = "R\\n" }, or a command as a list'
        raise ValueError(f"got {value!r}; allowed: {allowed}") from None


class Rig(Section):
    """The devices, and their ports."""

    format: Literal[1] = 1
    time_scale: TimeScale = 1.0
    timeout: Wait = 10.0
    sensor: tuple[Sensor, ...] = ()
    can: Can | None = None
    wheel: Wheel | None = None

    @model_validator(mode="after")
    def _is_wired(self) -> Self:
        if not (self.sensor or self.wheel or (self.can and self.can.send)):
            raise ValueError("has no device; give a [[sensor]], a [wheel] or [can.send]")
        names = ["wheel", "can", "alarm", "python", "pty", "stdout"]
        for index, sensor in enumerate(self.sensor):
            if sensor.name in names:
                raise ValueError(f"sensor[{index}].name: got {sensor.name!r}, which is taken; give it its own")
            names.append(sensor.name)
            sensor.require_port(f"sensor[{index}]")
        if self.wheel:
            self.wheel.require_port("wheel", "sdl", "uinput")
        return self

    @property
    def cables(self) -> list[Sensor | Can | Wheel]:
        return [*self.sensor, *(cable for cable in (self.can, self.wheel) if cable)]

    def devices(self, folder: Path) -> list[Device]:
        """One for each cable, as at power-up."""
        devices = []
        channels: list[str] = []
        for cable in self.cables:
            try:
                devices.append(device := cable.build(folder))
            except InputError as error:
                raise InputError(f"{cable.name}: {error}") from None
            channels += channels_of(device)
            if twice := [name for name in channels if channels.count(name) > 1]:
                raise InputError(f"{cable.name}: channels: another device sends {twice[0]} too; say which sends what")
        return devices

    def require_bandwidth(self, folder: Path) -> None:
        for cable, device in zip(self.cables, self.devices(folder), strict=True):
            cable.require_bandwidth(cable.name, device, self.time_scale)


class Unit(Rig):
    command: tuple[str, ...] | None = Field(None, min_length=1)
    reset: Annotated[Reset, PlainValidator(_reset)] | None = None
    clock: Literal["realtime", "lockstep"] = "realtime"
    step: Annotated[float, Within(0.001, 2, seconds, draws=False)] = Field(0.25, description="Of lockstep")
    max_lateness: Wait | None = Field(None, description="Wall time: how late the bench may be in real time")
    alarm: AlarmCable

    @model_validator(mode="after")
    def _can_be_driven(self) -> Self:
        self._check_can()
        self.alarm.require_port("alarm", "stdout", *(cable.name for cable in self.cables if cable is not self.wheel))
        cables = self.own_cables
        fixed = [cable.port for cable in cables.values() if not cable.made_anew]
        for name, cable in cables.items():
            if cable.made_anew and not self.command:
                raise ValueError(f"{name}.port: got {cable.port!r}, which needs a command that starts the unit")
            if fixed.count(cable.port) > 1:
                raise ValueError(
                    f"{name}.port: got {cable.port!r} twice; to share a line, give [alarm] a sensor's name"
                )
        for word in [*(self.command or ()), *(self.reset if isinstance(self.reset, tuple) else ())]:
            for name, number in PLACEHOLDER.findall(word):
                if name != "python" and name not in cables:
                    raise ValueError(f"command: got {{{name}}}; {choices(name, [*cables, 'python'])}")
                if number and (name == "python" or not cables[name].port.startswith(("listen://", "socket://"))):
                    raise ValueError(f"command: got {{{name}.port}}; only a socket has a port number")
        if self.reset in ("dtr", "rts") and not cables.get(self.alarm.port, self.alarm).is_serial:
            raise ValueError(f"reset: got {self.reset!r}; the alarm's port has no modem lines")
        if self.clock == "lockstep":
            if "alarm" not in cables or (self.wheel and self.wheel.is_joystick):
                raise ValueError("clock: lockstep needs an alarm port of its own, and raw reports, not a joystick")
            if self.time_scale != 1:
                raise ValueError(
                    f"time_scale: got {self.time_scale:g}; lockstep runs as fast as the unit, and takes none"
                )
        return self

    def _check_can(self) -> None:
        if self.alarm.signals and not self.can:
            raise ValueError("can: is missing, and [alarm.signals] needs its port and its DBC file")
        if self.can and not (self.can.send or self.alarm.signals):
            raise ValueError("can: carries nothing; give [can.send] or [alarm.signals]")
        if self.can and self.clock == "lockstep":
            raise ValueError('clock: got "lockstep"; CAN needs real time, which time_scale can speed up')
        if self.alarm.signals and isinstance(self.reset, bytes):
            *lines, rest = self.reset.split(b"\r")
            if rest or not all(map(slcan.parse, lines)):
                raise ValueError(
                    f'reset: got {self.reset!r}; allowed on CAN: frames such as {{ text = "t7E021101\\r" }}'
                )

    @property
    def own_cables(self) -> dict[str, Cable]:
        """By name, with the alarm's unless it shares a sensor's."""
        cables: dict[str, Cable] = {cable.name: cable for cable in self.cables}
        return cables if self.alarm.port in cables else cables | {"alarm": self.alarm}


def load_unit(path: Path, changes: dict[str, object] | None = None) -> Unit:
    """A unit file, after checking the profiles that it names. `changes` take the place of its own top-level keys."""
    unit = check(Unit, read_toml(path) | (changes or {}), path)
    try:
        unit.devices(path.parent)
        if unit.clock == "realtime":
            unit.require_bandwidth(path.parent)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return unit
