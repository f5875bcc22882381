"""The vehicle's side of the bus: its channels as the signals that a DBC file names, and its other messages."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ...pipeline.loading import load_class
from ...pipeline.signals import CHANNELS, Floats, Signal
from ...scenarios import InputError
from ...scenarios.files import choices
from ..devices.device import Integers
from ..devices.watch import watched
from . import j1939
from .bus import require_fd, require_interface
from .carriers import Codes, Measure, carrier_for
from .dbc import Dbc, DbcSignal, Identifier
from .message import SentMessage
from .settings import BusSettings, MessageSettings, SentSignal

if TYPE_CHECKING:
    from cantools.database.can import Message


class Sender:
    """A stream for each message. Making one runs none of the user's code: `prepare` does."""

    streaming = True

    def __init__(self, settings: BusSettings, folder: Path) -> None:
        self._settings = settings
        self._folder = folder
        if settings.interface is not None:
            require_interface(settings.interface)
        self.dbc = Dbc(settings.dbc, folder, settings.ranges)
        self._by_name: dict[str, SentMessage] = {}
        self._carriers = {channel: self._carry(channel, targets) for channel, targets in settings.send.items()}
        for name in settings.messages:
            self._sent(self.dbc.message(name, "messages"))
        for name, value in settings.constants.items():
            slot = self.dbc.find(name, "constants")
            self._sent_already(slot, "constants").hold(slot, value, "constants")
        for name in settings.counters:
            slot = self.dbc.find(name, "counters")
            self._sent_already(slot, "counters").count(slot, "counters")
        self.messages = list(self._by_name.values())
        for message in self.messages:
            message.complete()
        if settings.data_bitrate:
            require_fd(settings, "data_bitrate:")
        self.require_carried([message.name for message in self.messages if message.blank.fd])
        self.streams = tuple(message.stream for message in self.messages)
        self.identifiers = {message.blank[:2] for message in self.messages}
        self.frame_bytes = max((len(message.blank.text) for message in self.messages), default=1)

    @property
    def load(self) -> float:
        """The share of the bus's time that its frames take at most."""
        rates = self._settings.bitrate, self._settings.data_bitrate
        return sum(message.stream.rate_hz * message.blank.duration_s(*rates) for message in self.messages)

    @property
    def byte_s(self) -> float:
        """The bus's mean time for a character of slcan's text."""
        return self.load / (sum(message.stream.rate_hz * len(message.blank.text) for message in self.messages) or 1)

    def summary(self) -> list[str]:
        """A line for each message."""
        return [message.summary() for message in self.messages]

    def is_j1939(self, message: "Message") -> bool:
        by_the_dbc = self.dbc.is_j1939 or message.protocol == "j1939"
        return message.is_extended_frame and (by_the_dbc if self._settings.j1939 is None else self._settings.j1939)

    def message_for(self, identifier: Identifier) -> SentMessage | None:
        """That of its messages which a logged frame is. On J1939 the priority is no part of that."""
        for message in self.messages:
            own = message.blank[:2]
            if own == identifier or (message.is_j1939 and identifier[1] and j1939.is_same(own[0], identifier[0])):
                return message
        return None

    def frames(self, stream: int, numbers: Integers, samples: Mapping[str, Floats]) -> list[bytes]:
        return self.messages[stream].frames(numbers, samples) if len(numbers) else []

    def hear(self, data: bytes) -> bytes:
        return b""

    def quantise(self, channel: str, values: Floats) -> Floats:
        return next(filter(_is_whole, self._carriers[channel])).quantise(values)

    def require_carried(self, fd_names: Sequence[str]) -> None:
        """Refuse these messages of CAN FD if the adapter cannot carry them."""
        for name in fd_names:
            require_fd(self._settings, f"interface: {name}")

    def prepare(self, signals: Mapping[str, Signal]) -> None:
        """Refuse what the unit would throw away and a drive that a signal would cut off, and load the hooks."""
        for message in self.messages:
            message.require_acceptable()
        for channel, carriers in self._carriers.items():
            for carrier in carriers if channel in signals else ():
                if isinstance(carrier, Measure) and not carrier.is_derivative:  # which saturates, as a sensor's does
                    _require_room(channel, carrier, signals[channel].values)
        hooks = {spec: self._load_hook(spec) for spec in self._settings.hooks}
        for message in self.messages:
            message.hook = hooks.get(message.settings.hook or "")

    def _load_hook(self, spec: str) -> Any:
        source = spec.rpartition(":")[0]
        if source.endswith(".py") and not (self._folder / source).is_file():
            raise InputError(f"can: hook: {self._folder / source}: no such file")
        with watched():
            return load_class(str(self._folder / spec) if source.endswith(".py") else spec)

    def _carry(self, channel: str, targets: Sequence[SentSignal]) -> list[Measure | Codes]:
        allowed = [name for name, each in CHANNELS.items() if each.group != "body"]  # those come from recorders
        if channel not in allowed:
            raise InputError(f"send: got {channel!r}; {choices(channel, allowed)}")
        key = f"send.{channel}"
        carriers = []
        for sent in targets:
            slots = [self.dbc.find(name, key) for name in sent.signals]
            message = self._sent(slots[0].message)
            carriers.append(carrier := carrier_for(CHANNELS[channel], sent, slots, key))
            message.carry(channel, carrier, slots, key)
            if sent.rate_hz and message.rate_hz not in (None, sent.rate_hz):
                raise InputError(f"{key}.rate_hz: got {sent.rate_hz:g}; {message.name} has {message.rate_hz:g} already")
            message.rate_hz = message.rate_hz or sent.rate_hz
        if not any(map(_is_whole, carriers)):
            raise InputError(f"{key}: got only a derivative or a magnitude; give a signal for {channel} itself too")
        return carriers

    def _sent(self, message: "Message") -> SentMessage:
        if message.name not in self._by_name:
            settings = self._settings.messages.get(message.name, MessageSettings())
            self._by_name[message.name] = SentMessage(
                self.dbc, message, settings, self.is_j1939(message), switches_bitrate=bool(self._settings.data_bitrate)
            )
        return self._by_name[message.name]

    def _sent_already(self, slot: DbcSignal, key: str) -> SentMessage:
        if (name := slot.message.name) not in self._by_name:
            raise InputError(
                f"{key}: got {slot}; allowed: a signal of a message that carries a channel or is in [can.messages]"
            )
        return self._by_name[name]


def _is_whole(carrier: Measure | Codes) -> bool:
    """Whether a reader can get the channel back from it."""
    return isinstance(carrier, Codes) or not (carrier.is_derivative or carrier.drops_sign)


def _require_room(channel: str, measure: Measure, values: Floats) -> None:
    (low, high), slack = measure.span, measure.step / 2
    if np.any((values < low - slack) | (values > high + slack)):
        span = f"{np.nanmin(values):.4g} to {np.nanmax(values):.4g} {CHANNELS[channel].unit}"
        is_stated = measure.slot.limits != measure.slot.bit_limits
        raise InputError(
            f"can.send.{channel}: the drive goes from {span.strip()}, "
            f"and {measure.slot} holds only {low:.4g} to {high:.4g}"
            + ("; if the DBC states its range wrongly, correct that in [can.ranges]" if is_stated else "")
        )
