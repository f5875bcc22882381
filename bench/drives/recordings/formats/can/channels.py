"""A CAN log as part of a recording: which of its signals is which channel."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ......hil.canbus.carriers import Codes, carrier_for
from ......hil.canbus.dbc_text import MessageText
from ......hil.canbus.settings import SentSignal
from ......hil.canbus.traffic import hex_identifier
from ......pipeline.signals import CHANNELS, Floats
from ......scenarios import InputError
from ......synth.drive import BusLog
from ...columns import ChosenColumn, ColumnOption, choose_columns, is_known
from ...dbc_options import DbcOption
from ...reading import Reading
from ...states import SIDES, level_names
from ...units import Conversion
from ..part import Part, Trace, options_used, unused_columns
from .files import read_frames
from .gathering import CanLog
from .holding import held, longest_hold_s
from .senders import Database, Samples
from .values import is_outside, levels, named_level, physical

_SOURCE = re.compile(r"(.*?)(?:@(0[xX][0-9A-Fa-f]{1,2}|[1-9]\d{0,2}|0))?")
_HAVE_A_SIGN = ("steering", "yaw_rate")


class _Entry(NamedTuple):
    """A signal of a message that the log has."""

    database: Database
    text: MessageText
    name: str
    label: str  # as --column names it
    source: int | None = None


def read_can(path: Path, reading: Reading) -> Part:
    if not reading.dbc:
        raise InputError(f"{path}: is a CAN log; give the DBC file that describes its messages, with --dbc")
    options = [DbcOption.parse(text) for text in reading.dbc]
    log = read_frames(path, reading.encoding)
    databases = [Database(path, each, log.frames) for each in options]
    if not any(each.logged for each in databases):
        commonest = sorted(log.frames, key=lambda each: -len(each.time_s))[:8]
        found = ", ".join(hex_identifier(each.identifier) for each in commonest)
        raise InputError(f"{path}: has no message of {', '.join(reading.dbc)}, but {found}; is that the right DBC?")
    traces = _Traces(path, log, list(log.notices))
    named = {"indicator" if each.quantity in SIDES else each.quantity for each in reading.mappings}
    bus_log = None
    for database in databases:
        database.require_this_vehicle()
        if buses := traces.add_mapped(database, named):
            bus_log = BusLog(path=path, encoding=reading.encoding, mapping=database.option.digest, buses=buses)
    chosen = traces.add_named(databases, reading.mappings)
    described = {id(each) for database in databases for frames in database.logged.values() for each in frames}
    if unknown := len(log.frames) - len(described):
        traces.notices.append(f"passed over {unknown} of its {len(log.frames)} identifiers, which the DBC lacks")
    return Part(
        path=path,
        traces=traces.found,
        options=options_used(chosen),
        notices=tuple(dict.fromkeys(traces.notices)),
        bus_log=bus_log,
        **log.start._asdict(),
    )


@dataclass
class _Traces:
    path: Path
    log: CanLog
    notices: list[str]
    found: dict[str, Trace] = field(default_factory=dict)

    def add_mapped(self, database: Database, left_out: set[str]) -> dict[str, str]:
        """The channels of a unit file's [can.send], as the unit reads them. Returns the bus of each."""
        buses = {}
        for channel, targets in database.option.settings.send.items():
            key = f"{self.path}: --dbc: can.send.{channel}"
            if channel not in CHANNELS:
                raise InputError(f"{key}: is no channel")
            whole = [each for each in targets if not (each.derivative or each.magnitude)]
            logged = [each for each in whole if database.dbc.locate(each.signals[0], key) in database.logged]
            if logged and channel not in left_out:
                buses[channel] = self._add_sent(database, channel, logged[0], key)
        return buses

    def add_named(self, databases: Sequence[Database], mappings: Sequence[ColumnOption]) -> dict[str, ChosenColumn]:
        """The signals that --column names, or that are named after a channel."""
        entries = list(_entries(databases, mappings))
        labels = [each.label for each in entries]
        taken = {*self.found, *(["indicator", *SIDES] if {"indicator", *SIDES} & set(self.found) else [])}
        among = [name for name in (*CHANNELS, *SIDES, "kss") if name not in taken]
        units = [_unit(each, mappings) for each in entries]
        try:
            chosen = choose_columns(self.path, labels, units, mappings, among)
        except InputError as error:
            raise InputError(_with_full_names(str(error), entries)) from None
        if not self.found:
            self.notices += unused_columns(self.path, labels, chosen, mappings)
        for quantity, choice in chosen.items():
            entry, unit = entries[choice.index], choice.unit or Conversion()
            samples = entry.database.samples(entry.text, [entry.name], entry.source)
            (slot,), (raw,), where = samples.slots, samples.raw, f"{self.path}: {entry.label}"
            if quantity in _HAVE_A_SIGN and physical(slot, np.array(slot.bit_limits, np.float64)).min() >= 0:
                raise InputError(
                    f"{where}: holds no negative value, so another signal has its sign; "
                    "name both in a file with [can.send], and give that as --dbc"
                )
            values = levels(where, quantity, slot, raw) if level_names(quantity) else physical(slot, raw)
            self._add(quantity, entry.label, samples, unit.convert(values), unit)
        return chosen

    def _add_sent(self, database: Database, channel: str, sent: SentSignal, key: str) -> str:
        names = [name.rpartition(".")[2] for name in sent.signals]
        samples = database.samples(database.dbc.locate(sent.signals[0], key), names)
        carrier = carrier_for(CHANNELS[channel], sent, list(samples.slots), key)
        if sent.left:
            for side, name, raw in zip(SIDES, names, samples.raw, strict=True):
                self._add(side, name, samples, np.where(raw > 1, np.nan, raw), Conversion())
        elif isinstance(carrier, Codes):
            self._add(channel, names[0], samples, self._levels(channel, carrier, samples), Conversion())
        else:
            values = carrier.values(dict(zip(names, samples.raw, strict=True)))
            self._add(channel, names[0], samples, values, Conversion())
        return samples.frames.bus

    def _levels(self, channel: str, codes: Codes, samples: Samples) -> Floats:
        """A code that the unit file does not list goes by its name in the value table, or is a gap."""
        (slot,), (raw,) = samples.slots, samples.raw
        listed = {code: level for level, code in codes.raw[slot].items()}
        values = np.full(len(raw), np.nan)
        for code in np.unique(raw[~np.isnan(raw)]).tolist():
            name = slot.names.get(code, f"{code:g}")
            if (level := listed.get(code, named_level(channel, name))) is None:
                self.notices.append(f"{slot.signal.name} = {name} is no level of {channel}, and is taken as a gap")
            else:
                values[raw == code] = level
        return values

    def _add(self, quantity: str, label: str, samples: Samples, values: Floats, unit: Conversion) -> None:
        slot, time_s = samples.slots[0], samples.time_s
        if not samples.has_the_stated_length:
            lengths = f"{samples.frames.usual_length} bytes, and {slot.message.length} in the DBC"
            self.notices.append(f"{slot.message.name} has {lengths}; is the DBC right?")
        if is_outside(slot, samples.raw[0]).any():
            self.notices.append(f"{label} leaves the range that the DBC states, and is read all the same")
        if quantity != "kss" and (hold_s := longest_hold_s(samples)):
            time_s, values = held(samples, values, hold_s, self.log.frames)
            self.notices.append(f"{label} is taken as sent on change, so each value holds until the next")
        self.found[quantity] = Trace(label, time_s, values, unit)


def _entries(databases: Sequence[Database], mappings: Sequence[ColumnOption]) -> Iterator[_Entry]:
    """One that --column names as MESSAGE.SIGNAL or SIGNAL@SOURCE has that as its label."""
    asked = {each.label: _SOURCE.fullmatch(each.label) for each in mappings if each.label}
    wanted = {
        found[1].lower(): (label, int(found[2], 0) if found[2] else None) for label, found in asked.items() if found
    }
    for database in databases:
        for text in database.logged:
            for name in text.signal_names:
                label, source = wanted.get(f"{text.name}.{name}".lower()) or wanted.get(name.lower(), (name, None))
                yield _Entry(database, text, name, label if label.lower() != name.lower() else name, source)


def _unit(entry: _Entry, mappings: Sequence[ColumnOption]) -> str:
    """Only a signal that may be chosen is parsed. If it is flawed, that is said once it has been."""
    if is_known(entry.label, mappings) or any(each.label.isdecimal() for each in mappings):
        with suppress(InputError):
            return entry.database.dbc.for_reading(entry.text, [entry.name], "")[0].unit
    return ""


def _with_full_names(message: str, entries: Sequence[_Entry]) -> str:
    """An error about a name that several messages have, with what tells them apart."""
    counts = Counter(each.label for each in entries)
    twins = [
        f"{each.text.name}.{each.name}" for each in entries if counts[each.label] > 1 and repr(each.label) in message
    ]
    return f"{message}, or by its full name: {', '.join(twins[:12])}" if twins else message
