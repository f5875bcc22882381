"""Unit files: how a program or a board is wired to the bench."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, model_validator

from ...scenarios import InputError
from ...scenarios.files import Section, check, choices, read_toml
from ...scenarios.quantities import Within, seconds
from ..canbus import slcan
from ..canbus.bus import require_interface
from ..canbus.dbc import Dbc
from ..canbus.sender import Sender
from ..canbus.settings import Said, Sent
from ..devices import g29, shimmer
from ..devices.device import Device
from ..devices.layout import as_bytes
from ..devices.profile import load_profile, shipped_profiles
from ..devices.recorders import Recorders

PLACEHOLDER = re.compile(r"(?<!\$)\{([A-Za-z][\w-]*)(\.port)?\}")
_SCHEMES = ("listen", "socket", "rfc2217", "loop", "hwgrep", "spy", "alt", "cp2110")
_PORTS = '"pty", a device such as /dev/ttyUSB0 or COM7, a pyserial URL, or "listen://127.0.0.1:0"'

Wait = Annotated[float, Within(0.001, 3600, seconds, draws=False)]
TimeScale = Annotated[float, Within(0.01, 1000, draws=False)]
Reset = Literal["dtr", "rts", "none"] | bytes | tuple[str, ...]


def _port(port: str) -> str:
    if port == "pty" and os.name != "posix":
        raise ValueError('got "pty", which this system lacks; use "listen://127.0.0.1:0"')
    if "://" in port:
        url = urlsplit(port)
        if url.scheme not in _SCHEMES or (url.scheme in _SCHEMES[:3] and url.port is None):
            raise ValueError(f"got {port!r}; allowed: {_PORTS}")
    return port


def _channel(port: object) -> object:
    """Some CAN adapters number their channels."""
    return str(port) if type(port) is int else port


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


class Cable(Section):
    port: Annotated[str, AfterValidator(_port)]
    baud: int = Field(115200, ge=50, le=100_000_000)
    parity: Literal["none", "even", "odd"] = "none"

    @property
    def byte_s(self) -> float:
        return (10 if self.parity == "none" else 11) / self.baud

    @property
    def made_anew(self) -> bool:
        """The bench makes the port for each drive, under an address that nobody knows beforehand."""
        return self.port in ("pty", "sdl", "stdout") or (self.port.startswith("listen") and self.port.endswith(":0"))

    @property
    def is_serial(self) -> bool:
        return self.port not in ("pty", "sdl", "stdout") and not self.port.startswith(("listen://", "socket://"))

    def load(self, device: Device) -> float:
        """The share of the time that the device's frames take."""
        return sum(stream.rate_hz for stream in device.streams) * device.frame_bytes * self.byte_s

    def require_bandwidth(self, name: str, device: Device, time_scale: float) -> None:
        if (load := self.load(device) * (time_scale if self.is_serial else 1)) > 1:
            raise InputError(f"{name}: baud: got {self.baud}; its frames need {load * self.baud:.0f} or more")

    def require_port(self, where: str, *others: str) -> None:
        if self.port not in ("pty", *others) and not re.search(r"[/\\]|^COM\d+$", self.port, re.IGNORECASE):
            raise ValueError(f"{where}.port: got {self.port!r}; allowed: {', '.join([*map(repr, others), _PORTS])}")


class Sensor(Cable):
    name: str = Field("body", pattern=r"^[A-Za-z][\w-]{0,39}$")
    device: str = "kingfar"
    channels: tuple[str, ...] | None = Field(None, min_length=1, description="All of the device's, unless given")

    def build(self, folder: Path) -> Device:
        if self.device not in (shipped := [*shipped_profiles(), "shimmer3"]) and not (folder / self.device).is_file():
            raise InputError(f"device: got {self.device!r}; {choices(self.device, shipped)}, or the path of a profile")
        profile = None if self.device == "shimmer3" else load_profile(self.device, folder)
        offered = profile.channels if profile else list(shimmer.INPUTS)
        for name in self.channels or ():
            if name not in offered:
                raise InputError(f"channels: got {name!r} for {self.device}; {choices(name, offered)}")
        channels = self.channels or offered
        return Recorders(profile, channels) if profile else shimmer.Shimmer(channels)


class Wheel(Cable):
    range_deg: int = Field(g29.FULL_RANGE_DEG, ge=g29.LEAST_RANGE_DEG, le=g29.FULL_RANGE_DEG)
    report_hz: float = Field(60, ge=1, le=500)

    @model_validator(mode="after")
    def _fits_its_port(self) -> Self:
        if self.is_gadget and os.name != "posix":
            raise ValueError(f"port: got {self.port!r}, a USB gadget, which needs Linux")
        if self.is_joystick and (given := sorted(self.model_fields_set & {"baud", "parity"})):
            raise ValueError(f"{given[0]}: is for a serial port, and {self.port!r} is none")
        return self

    @property
    def name(self) -> str:
        return "wheel"

    @property
    def is_gadget(self) -> bool:
        return bool(re.search(r"/hidg\d+$", self.port))

    @property
    def is_joystick(self) -> bool:
        """The unit gets a joystick, not bytes."""
        return self.port in ("sdl", "uinput") or self.is_gadget

    @property
    def is_serial(self) -> bool:
        return super().is_serial and not self.is_joystick

    def build(self, folder: Path) -> Device:
        return g29.G29(self.range_deg, self.report_hz)


class Can(Cable):
    """Without an interface, the bench is itself an slcan adapter on the port."""

    port: Annotated[str, BeforeValidator(_channel), AfterValidator(_port)]
    interface: str | None = Field(None, description="One of python-can's; the port is then its channel")
    bitrate: int = Field(500_000, ge=10_000, le=1_000_000)
    options: dict[str, bool | int | float | str] = Field({}, description="Further arguments of python-can's Bus")
    dbc: str
    send: dict[str, Sent] = Field({}, description="By channel")
    constants: dict[str, float | str] = Field({}, description="For other signals of the messages that are sent")
    counters: tuple[str, ...] = Field((), description="Signals that count the frames of their message")

    @model_validator(mode="after")
    def _fits_its_port(self) -> Self:
        if given := sorted(self.model_fields_set & {"baud", "parity"}):
            raise ValueError(f"{given[0]}: is for a serial port; a bus has a bitrate, and an adapter takes options")
        is_stream = self.port == "pty" or self.port.startswith(("listen://", "socket://"))
        if self.interface is None and not is_stream:
            raise ValueError(
                f'port: got {self.port!r}; allowed: "pty", "listen://127.0.0.1:0", or an adapter\'s channel with an '
                'interface such as "socketcan" or "slcan"'
            )
        if self.interface is None and self.options:
            raise ValueError("options: are for python-can, and need an interface")
        if self.interface is not None and (self.port == "pty" or self.port.startswith("listen://")):
            raise ValueError(
                f"interface: got {self.interface!r}; on {self.port!r} the bench is the adapter, so give none"
            )
        return self

    @property
    def name(self) -> str:
        return "can"

    @property
    def is_serial(self) -> bool:
        return False

    @property
    def byte_s(self) -> float:
        """Of slcan's text: a frame of eight bytes is 22 characters, and up to 135 bits on the bus."""
        return 135 / 22 / self.bitrate

    def require_bandwidth(self, name: str, device: Device, time_scale: float) -> None:
        if (load := self.load(device) * (time_scale if self.interface else 1)) > 1:
            raise InputError(f"{name}: bitrate: got {self.bitrate}; its frames need {load * self.bitrate:.0f} or more")

    def build(self, folder: Path) -> Sender:
        if self.interface is not None:
            require_interface(self.interface)
        return Sender(Dbc(folder / self.dbc), self.send, self.constants, self.counters)


class Alarm(Cable):
    port: Annotated[str, AfterValidator(_port)] = "stdout"
    ready: str = Field("READY", description="Empty for a unit that does not say so: the drive then starts after boot")
    on: str = Field("ALARM ON", min_length=1)
    off: str = Field("ALARM OFF", min_length=1)
    hold: Wait | None = Field(None, description="Drive time for which an announcement counts as an alarm")
    score: str | None = None
    time: str | None = Field(None, description="The drive time that an answer is about, for its response time")
    profile: str | None = None
    decoder: str | None = None
    signals: Said | None = Field(None, description="On CAN")
    boot: Wait | None = Field(None, description="Wall time after the reset during which nothing said counts")
    silence: Wait | None = Field(None, description="A unit that says nothing for this long, in wall time, has died")

    @model_validator(mode="after")
    def _says_it_one_way(self) -> Self:
        given = self.model_fields_set
        if self.signals and not self.signals.ready and not self.ready:  # it speaks only when it has to
            given = given - {"ready"}
        text = sorted(given & {"ready", "on", "off", "score", "time"})[:1]
        if len(ways := text + sorted(given & {"profile", "decoder", "signals"})) > 1:
            raise ValueError(f"got {' and '.join(ways)}; allowed: one of text, a profile, a decoder and CAN signals")
        if (self.port == "can") != (self.signals is not None):
            raise ValueError('port = "can" and [alarm.signals] need each other')
        if {"off", "hold"} <= given:
            raise ValueError("got off and hold; allowed: one of them")
        if len({self.ready, self.on, self.off}) < 3:
            raise ValueError("ready, on and off must differ")
        if not self.ready and self.boot is None:
            raise ValueError('ready is empty, so boot must say how long the unit takes to start, such as "2s"')
        for name in ("score", "time"):
            if (pattern := getattr(self, name)) is not None and pattern.count("{value}") != 1:
                raise ValueError(
                    f'{name}: got {pattern!r}; allowed: text with one {{value}}, such as "SCORE {{value}}"'
                )
        for name in ("ready", "on", "off", "score", "time"):
            if not (getattr(self, name) or "").replace("\t", " ").isprintable():
                raise ValueError(f"{name}: got {getattr(self, name)!r}; allowed: plain text, without a line end")
        if self.decoder is not None and not self.decoder.rpartition(":")[0]:
            raise ValueError(f"decoder: got {self.decoder!r}; allowed: file.py:Class or module:Class")
        return self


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
        devices, channels = [], []
        for cable in self.cables:
            try:
                devices.append(device := cable.build(folder))
            except InputError as error:
                raise InputError(f"{cable.name}: {error}") from None
            channels += [name for stream in device.streams for name in stream.channels]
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
    alarm: Alarm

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
