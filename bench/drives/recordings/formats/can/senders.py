"""Which of a log's frames hold a signal, where several buses or senders have its identifier."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from ......hil.canbus import j1939
from ......hil.canbus.dbc import Dbc, DbcSignal
from ......hil.canbus.dbc_text import MessageText
from ......hil.canbus.logged import LoggedFrames
from ......pipeline.signals import Floats
from ......scenarios import InputError
from ......scenarios.files import choices
from ...dbc_options import DbcOption
from .values import is_validity_of, readings, says_invalid

LEAST_AGREEMENT = 0.99  # of two buses' values, if a gateway copies them
LEAST_TO_JUDGE, CHANCE_SHARE = 20, 0.3  # two vehicles have up to this share of their identifiers in common


@dataclass(frozen=True, eq=False)
class Samples:
    """Some signals of one message, from one sender."""

    frames: LoggedFrames
    slots: Sequence[DbcSignal]
    time_s: Floats
    raw: list[Floats]  # for each signal; NaN where it has no reading

    @property
    def has_the_stated_length(self) -> bool:
        return self.frames.usual_length == self.slots[0].message.length


class Database:
    """A DBC file, and the frames that it may describe."""

    def __init__(self, path: Path, option: DbcOption, frames: Sequence[LoggedFrames]) -> None:
        self.option = option
        self.dbc = Dbc(option.settings.dbc, option.folder, option.settings.ranges)
        self._path = path
        self._frames = [each for each in frames if option.bus in (None, each.bus)]
        if not self._frames:
            buses = choices(option.bus or "", sorted({each.bus for each in frames}))
            raise InputError(f"{path}: --dbc: got the bus {option.bus!r}; {buses}")

    @cached_property
    def logged(self) -> dict[MessageText, list[LoggedFrames]]:
        """The messages that the log has, each with its frames from every bus and sender."""
        by_identifier: dict[object, list[LoggedFrames]] = {}
        for each in self._frames:
            by_identifier.setdefault(each.identifier, []).append(each)
            if each.identifier[1]:
                by_identifier.setdefault(j1939.parameter_group(each.identifier[0]), []).append(each)
        found = {}
        for text in self.dbc.texts:
            number = text.identifier[0] if text.identifier else 0
            if frames := by_identifier.get(j1939.parameter_group(number) if self.is_j1939(text) else text.identifier):
                found[text] = frames
        return found

    def require_this_vehicle(self) -> None:
        """Refuse a file that shares few of its messages with the log, and with each bus few of that bus's."""
        described = {each for frames in self.logged.values() for each in frames}
        on_bus, shared = Counter(each.bus for each in self._frames), Counter(each.bus for each in described)
        if not shared or self.option.bus or len(self.logged) >= CHANCE_SHARE * len(self.dbc.texts):
            return
        bus = max(shared, key=lambda each: shared[each] / on_bus[each])
        if min(on_bus[bus], len(self.dbc.texts)) >= LEAST_TO_JUDGE and shared[bus] < CHANCE_SHARE * on_bus[bus]:
            raise InputError(
                f"{self._path}: only {shared[bus]} of the {on_bus[bus]} identifiers on the bus {bus} are among the "
                f"{len(self.dbc.texts)} of {self.option.settings.dbc}, so that is likely another vehicle's; "
                f"if it does describe this bus, say so: --dbc {bus}=FILE"
            )

    def is_j1939(self, text: MessageText) -> bool:
        if not (text.identifier and text.identifier[1]):
            return False
        stated = self.option.settings.j1939
        return self.dbc.is_j1939 or self.dbc.marks_as_j1939(text) if stated is None else stated

    def samples(self, text: MessageText, names: Sequence[str], source: int | None = None) -> Samples:
        """Of these signals. `source` is a sender's address on J1939."""
        slots = self.dbc.for_reading(text, names, f"{self._path}: --dbc")
        where, flags = f"{self._path}: {slots[0]}", self._validity_flags(text, names[0])
        found = [self._decoded(text, slots, flags, each) for each in self._from_source(text, source, where)]
        if not (found := [each for each in found if len(each.time_s)]):
            raise InputError(f"{where}: is in no frame, as they are too short or of other pages; is the DBC right?")
        found = [each for each in found if each.has_the_stated_length] or found
        found = [each for each in found if not np.isnan(each.raw[0]).all()] or found[:1]
        fullest = max(found, key=lambda each: len(each.time_s))
        for other in found:
            if other is not fullest and not _is_a_copy(other, fullest):
                raise InputError(f"{where}: {self._how_to_choose(slots[0], fullest.frames, other.frames)}")
        return fullest

    def _from_source(self, text: MessageText, source: int | None, where: str) -> list[LoggedFrames]:
        """On J1939, those of the sender that is asked for, or else of that in the DBC, or else of any."""
        logged = self.logged[text]
        if not self.is_j1939(text):
            if source is not None:
                raise InputError(f"{where}: is no J1939 message, so it has no source address")
            return logged
        logged = _without_priority(logged)
        if source is None and (settings := self.option.settings.messages.get(text.name)):
            source = settings.source_address
        wanted = int(text.number) & 0xFF if source is None else source
        own = [each for each in logged if each.identifier[0] & 0xFF == wanted]
        if not own and source is not None:
            raise InputError(f"{where}: nothing comes from {source:#04x}, only from {_addresses(logged)}")
        return own or logged

    def _validity_flags(self, text: MessageText, signal_name: str) -> list[DbcSignal]:
        flags = []
        for name in text.signal_names:
            if name != signal_name and is_validity_of(name, signal_name):
                with suppress(InputError):
                    flags += self.dbc.for_reading(text, [name], "")
        return flags

    def _decoded(
        self, text: MessageText, slots: Sequence[DbcSignal], flags: Sequence[DbcSignal], frames: LoggedFrames
    ) -> Samples:
        holds = np.all([frames.holds(slot) for slot in slots], axis=0)
        raw = [readings(slot, frames.raw(slot)[holds], self.is_j1939(text)) for slot in slots]
        for flag in flags:
            is_invalid = (frames.holds(flag) & says_invalid(flag, frames.raw(flag)))[holds]
            if not is_invalid.all():  # or the car may not fill it
                raw = [np.where(is_invalid, np.nan, each) for each in raw]
        return Samples(frames, slots, frames.time_s[holds], raw)

    def _how_to_choose(self, slot: DbcSignal, one: LoggedFrames, other: LoggedFrames) -> str:
        if one.bus != other.bus:
            return (
                f"differs between the buses {one.bus} and {other.bus}; "
                f"say which one the DBC describes, as in --dbc {one.bus}=FILE"
            )
        return (
            f"differs between the senders {_addresses([one, other])}; "
            f"pick one, as in --column CHANNEL={slot.signal.name}@{one.identifier[0] & 0xFF:#04x}"
        )


def _addresses(logged: Sequence[LoggedFrames]) -> str:
    return " and ".join(sorted({f"{each.identifier[0] & 0xFF:#04x}" for each in logged}))


def _without_priority(logged: Sequence[LoggedFrames]) -> list[LoggedFrames]:
    """One for each bus, sender and destination."""
    by_sender: dict[tuple[str, int], list[LoggedFrames]] = {}
    for each in logged:
        by_sender.setdefault((each.bus, each.identifier[0] & j1939.WITHOUT_PRIORITY), []).append(each)
    return [LoggedFrames.joined(each) for each in by_sender.values()]


def _is_a_copy(other: Samples, fullest: Samples) -> bool:
    """Whether nearly each of its values is that of a frame of the fullest at about the same time."""
    known = ~np.isnan(other.raw[0])
    nearest = fullest.time_s.searchsorted(other.time_s[known])
    nearby = [fullest.raw[0][np.clip(nearest + offset, 0, len(fullest.time_s) - 1)] for offset in range(-3, 3)]
    return bool(np.any(nearby == other.raw[0][known], axis=0).mean() >= LEAST_AGREEMENT)
