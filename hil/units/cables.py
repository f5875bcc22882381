"""The sections of a unit file: one for each cable, with what it carries."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from ...scenarios import InputError
from ...scenarios.files import Section, choices
from ...scenarios.quantities import Within, seconds
from ..answer import NamedState
from ..canbus.sender import Sender
from ..canbus.settings import AnswerSignals, BusSettings, require_distinct
from ..devices import g29, shimmer
from ..devices.device import Device
from ..devices.encoder import EncodedDevice
from ..devices.profile import load_profile, shipped_profiles
from ..devices.recorders import Recorders

LONGEST_WAIT_S = 3600
_SCHEMES = ("listen", "socket", "rfc2217", "loop", "hwgrep", "spy", "alt", "cp2110")
_PORTS = '"pty", a device such as /dev/ttyUSB0 or COM7, a pyserial URL, or "listen://127.0.0.1:0"'
_TEXT_KEYS = ("ready", "on", "off", "score", "time", "alive", "state")  # of [alarm]


def _listed(texts: object) -> object:
    return [texts] if isinstance(texts, str) else texts


Wait = Annotated[float, Within(0.001, LONGEST_WAIT_S, seconds, draws=False)]
Texts = Annotated[tuple[str, ...], BeforeValidator(_listed)]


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

    @property
    def users_code(self) -> tuple[str, ...]:
        """What its device runs of the user's, each as file.py:Name or module:Name."""
        return ()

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

    @model_validator(mode="after")
    def _has_channels_to_pick(self) -> Self:
        if self.users_code and self.channels:
            raise ValueError(f"channels: are for a profile or a shipped device; {self.device} names its own")
        return self

    @property
    def users_code(self) -> tuple[str, ...]:
        source, _, name = self.device.rpartition(":")
        return (self.device,) if source and name.isidentifier() else ()

    def build(self, folder: Path) -> Device:
        if self.users_code:
            is_file = self.device.rpartition(":")[0].endswith(".py")
            return EncodedDevice(str(folder / self.device) if is_file else self.device)
        if self.device not in (shipped := [*shipped_profiles(), "shimmer3"]) and not (folder / self.device).is_file():
            allowed = f"{choices(self.device, shipped)}, the path of a profile, or file.py:Class"
            raise InputError(f"device: got {self.device!r}; {allowed}")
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


class Can(BusSettings, Cable):
    """Without an interface, the bench is itself an slcan adapter on the port."""

    port: Annotated[str, BeforeValidator(_channel), AfterValidator(_port)]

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
    def users_code(self) -> tuple[str, ...]:
        return self.hooks

    def load(self, device: Device) -> float:
        assert isinstance(device, Sender)
        return device.load

    def require_bandwidth(self, name: str, device: Device, time_scale: float) -> None:
        if (load := self.load(device) * (time_scale if self.interface else 1)) > 1:
            raise InputError(f"{name}: bitrate: got {self.bitrate}; its frames need {load * self.bitrate:.0f} or more")

    def build(self, folder: Path) -> Sender:
        return Sender(self, folder)


class AlarmCable(Cable):
    port: Annotated[str, AfterValidator(_port)] = "stdout"
    ready: str = Field("READY", description="Empty for a unit that does not say so: the drive then starts after boot")
    on: str = Field("ALARM ON", min_length=1)
    off: str = Field("ALARM OFF", min_length=1)
    hold: Wait | None = Field(None, description="Drive time for which an announcement counts as an alarm")
    score: str | None = None
    time: str | None = Field(None, description="The drive time that an answer is about, for its response time")
    state: str | None = Field(None, description='Text such as "STATE {value}"; empty if the unit names no state')
    states: dict[NamedState, Texts] = Field({}, description="The unit's words for each state, if they are not ours")
    alive: str | None = Field(None, min_length=1, description="Text of a line that is only a sign of life")
    ignore: Texts = Field((), description="Lines that hold any of these texts are passed over")
    profile: str | None = None
    decoder: str | None = None
    signals: AnswerSignals | None = Field(None, description="On CAN")
    boot: Wait | None = Field(None, description="Wall time after the reset during which nothing said counts")
    silence: Wait | None = Field(
        None, description="A unit that is not understood for this long, in wall time, has died"
    )

    @property
    def describes_states(self) -> bool:
        return bool(self.state or self.states)

    @property
    def state_pattern(self) -> str:
        """Empty if no state is read. The default gives way to other keys that use its word."""
        if self.state is not None:
            return self.state
        if self.states:
            return "{value}"
        is_taken = any("state" in (getattr(self, name) or "").lower() for name in _TEXT_KEYS)
        return "" if is_taken else "STATE {value}"

    @model_validator(mode="after")
    def _can_tell_its_states(self) -> Self:
        if (self.state or self.states) and self.state_pattern.count("{value}") != 1:
            raise ValueError(f'state: got {self.state!r}; allowed: text with one {{value}}, such as "STATE {{value}}"')
        if self.states and not (self.states.get("none") or self.hold):
            raise ValueError("states.none: is missing, so no state would end; give its text, or hold")
        for name, words in self.states.items():
            if not words or not all(word.strip() and word.isprintable() for word in words):
                raise ValueError(f"states.{name}: got {list(words)}; allowed: plain text, without a line end")
            texts = [self.state_pattern.replace("{value}", word) for word in words]
            if hiding := [ignored for ignored in self.ignore if any(ignored in text for text in texts)]:
                raise ValueError(f"ignore: got {hiding[0]!r}, which would hide {name}; allowed: text of other lines")
        require_distinct(self.states, "states")
        return self

    @model_validator(mode="after")
    def _says_it_one_way(self) -> Self:
        given = self.model_fields_set
        if self.signals and not self.signals.ready and not self.ready:  # it speaks only when it has to
            given = given - {"ready"}
        text = sorted(given & {*_TEXT_KEYS, "states", "ignore"})[:1]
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
        for name in _TEXT_KEYS:
            if not (getattr(self, name) or "").replace("\t", " ").isprintable():
                raise ValueError(f"{name}: got {getattr(self, name)!r}; allowed: plain text, without a line end")
        for ignored in self.ignore:
            if not ignored.strip():
                raise ValueError(f"ignore: got {ignored!r}; allowed: text other than spaces")
            if hidden := [name for name in _TEXT_KEYS if ignored in (getattr(self, name) or "")]:
                raise ValueError(f"ignore: got {ignored!r}, which would hide {hidden[0]}; allowed: text of other lines")
        if self.decoder is not None and not self.decoder.rpartition(":")[0]:
            raise ValueError(f"decoder: got {self.decoder!r}; allowed: file.py:Class or module:Class")
        return self
