"""Unit files: how a program or a board is wired to the bench."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from ...scenarios import InputError
from ...scenarios.files import Section, check, choices, read_toml
from ...scenarios.quantities import Within, seconds
from ..canbus import slcan
from ..devices.device import Device, channels_of
from .cables import AlarmCable, Cable, Can, Sensor, Wait, Wheel
from .pool import Board, BoardList, Reset, port_identity

PLACEHOLDER = re.compile(r"(?<!\$)\{([A-Za-z][\w-]*)(\.port)?\}")

TimeScale = Annotated[float, Within(0.01, 1000, draws=False)]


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

    @property
    def users_code(self) -> list[str]:
        """What its devices run of the user's, each as file.py:Name or module:Name."""
        return [spec for cable in self.cables for spec in cable.users_code]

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
    """One program or board."""

    command: tuple[str, ...] | None = Field(None, min_length=1)
    reset: Reset | None = None
    clock: Literal["realtime", "lockstep"] = "realtime"
    step: Annotated[float, Within(0.001, 2, seconds, draws=False)] = Field(0.25, description="Of lockstep")
    max_lateness: Wait | None = Field(None, description="Wall time: how late the bench may be in real time")
    version: str | None = Field(None, description='Finds it in what the unit says up to ready: "firmware {value}"')
    alarm: AlarmCable
    board: Board | None = Field(None, description="Its own entry, if the file lists a pool")

    @field_validator("version")
    @classmethod
    def _has_a_place_for_the_version(cls, pattern: str | None) -> str | None:
        if pattern is not None and (pattern.count("{value}") != 1 or pattern.strip() == "{value}"):
            raise ValueError(f'got {pattern!r}; allowed: text with one {{value}}, such as "firmware {{value}}"')
        return pattern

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

    def require_devices(self, folder: Path) -> None:
        """That they can be built, and in real time that their lines are fast enough."""
        self.devices(folder)
        if self.clock == "realtime":
            self.require_bandwidth(folder)

    def _check_can(self) -> None:
        if self.alarm.signals and not self.can:
            raise ValueError("can: is missing, and [alarm.signals] needs its port and its DBC file")
        if self.can and not (self.can.send or self.can.messages or self.alarm.signals):
            raise ValueError("can: carries nothing; give [can.send], [can.messages] or [alarm.signals]")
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

    @property
    def board_name(self) -> str | None:
        return self.board.name if self.board else None

    def version_in(self, banner: str) -> str | None:
        """Each version in what the unit said up to ready: one word, or all up to the text that follows {value}."""
        if self.version is None:
            return None
        before, after = map(re.escape, self.version.split("{value}"))
        value = r"[ \t]*(\S[^\r\n]{0,200}?)" if after else r"[ \t]*(\S+)"
        versions = re.findall(before + value + after, banner)
        return ", ".join(dict.fromkeys(versions))[:200] or None


def load_unit(path: Path, changes: dict[str, object] | None = None, board: str | None = None) -> Unit:
    """The unit of a unit file. Of a pool, that is the board of this name, or else the first."""
    return load_boards(path, changes, board)[0]


def load_boards(path: Path, changes: dict[str, object] | None = None, only: str | None = None) -> tuple[Unit, ...]:
    """Each board of a unit file, or `only` one, after checking the profiles that it names. Without a pool there is one.

    `changes` take the place of the file's own top-level keys.
    """
    keys = read_toml(path) | (changes or {})
    if "board" in keys:
        boards = _boards(keys, path)
        sources = {board.name: f"{path}: board {board.name}" for board in boards}
        units = [check(Unit, board.laid_over(keys, sources[board.name]), sources[board.name]) for board in boards]
    else:
        units = [check(Unit, keys, path)]
    names = [unit.board.name for unit in units if unit.board]
    if only is not None and only not in names:
        raise InputError(f"--board: got {only!r}; {choices(only, names) if names else f'{path} lists no [[board]]'}")
    chosen = tuple(unit for unit in units if only in (None, unit.board_name))
    try:
        _require_apart(units, path.parent)
        for unit in chosen:
            if not unit.users_code:  # which runs only in a worker, and is checked there
                unit.require_devices(path.parent)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return chosen


def board_names(path: Path) -> list[str]:
    """Of the pool in a unit file. There are none without one."""
    keys = read_toml(path)
    return [board.name for board in _boards(keys, path)] if "board" in keys else []


def _boards(keys: dict[str, object], path: Path) -> tuple[Board, ...]:
    return check(BoardList, {"board": keys["board"]}, path).board


def _require_apart(units: Sequence[Unit], folder: Path) -> None:
    """Two boards on one port, or with one reset command, would spoil each other's drives."""
    owners: dict[object, str] = {}
    for unit in units:
        if unit.board is None:
            return
        name = unit.board.name
        for cable_name, cable in unit.own_cables.items():
            if not cable.made_anew and (owner := owners.setdefault(port_identity(cable.port, folder), name)) != name:
                raise InputError(
                    f"board {name}: ports.{cable_name}: got {cable.port!r}, which board {owner} has too; "
                    "give each board its own"
                )
        if isinstance(unit.reset, tuple):
            ports = [unit.own_cables.get(found[0]) for found in PLACEHOLDER.findall(" ".join(unit.reset))]
            if not any(ports) and (owner := owners.setdefault(unit.reset, name)) != name:
                raise InputError(
                    f"board {name}: reset: is the same command as for board {owner}, so it would reset the wrong one; "
                    "give each board its own, or put {board} or a port such as {alarm} in it"
                )
