"""What one file gives, whatever its format."""

import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .....pipeline import CHANNELS
from .....pipeline.signals import Floats
from .....scenarios import InputError
from .....scenarios.tables.cells import UNIX_TIMES_S, Clock
from .....synth.drive import BusLog
from ..codes import measurements
from ..columns import ChosenColumn, ColumnOption, choose_columns
from ..flaws import about_channel
from ..heart_columns import BEAT_SOURCES
from ..resampling import usual_step_s
from ..states import SIDES, level_names, wanted_of
from ..units import Conversion

_NO_READING = r"^(sna|n/?a|init)$|not.?available|unavailable|invalid|error|(?<!de)fault"  # in a value table


@dataclass(frozen=True, eq=False)
class Trace:
    """Samples in the bench's unit, at the file's own times."""

    label: str
    time_s: Floats
    values: Floats
    unit: Conversion = field(default_factory=Conversion)  # that the file had them in


@dataclass(frozen=True, eq=False, kw_only=True)
class Part:
    """The part of a recording that one file holds."""

    path: Path
    traces: dict[str, Trace]  # channels, and perhaps "kss"
    clock: Clock
    zero_s: float  # on that clock, where the times of the traces count from
    swapped_zero_s: float | None = None  # the same, if day and month may also be read the other way round
    utc_offset_s: float | None = None  # how far local time was ahead, if a file in UTC says so
    is_day_in_utc: bool = False  # its times of day are said to be in UTC
    dates_s: tuple[float, ...] = ()  # what a column of dates may mean, beside times that may be a stopwatch's
    may_be_minutes: bool = False  # its ratings' times were read as hh:mm, but may be mm:ss
    options: frozenset[ColumnOption]  # the --column options that it took
    notices: tuple[str, ...]
    counts_from_boot: bool = False  # its seconds are a computer's uptime, so no file from 0 shares them
    timed: bool = True  # by the file, and not by --rate
    from_known_device: bool = False  # its format settles which way up its signals are
    person: str | None = None  # whose it is, if the file says so
    bus_log: BusLog | None = None

    @property
    def has_only_ratings(self) -> bool:
        return set(self.traces) == {"kss"}

    @property
    def start_s(self) -> float:
        return self.zero_s + min(float(trace.time_s[0]) for trace in self._timed_traces())

    @property
    def last_s(self) -> float:
        return self.zero_s + max(float(trace.time_s[-1]) for trace in self._timed_traces())

    @cached_property
    def duration_s(self) -> float:
        ends_s = [float(trace.time_s[-1]) + usual_step_s(trace.time_s) for trace in self._timed_traces()]
        return max(ends_s) - min(float(trace.time_s[0]) for trace in self._timed_traces())

    def _timed_traces(self) -> list[Trace]:
        """Those that decide when the file starts and ends."""
        return [trace for name, trace in self.traces.items() if name != "kss" or self.has_only_ratings]


@dataclass(frozen=True)
class StoredSignal:
    """A signal in a device's file. `load` gives its times and its numbers or names, and is called only if wanted."""

    label: str
    unit: str
    load: Callable[[], tuple[Floats, NDArray[Any]]]
    load_numbers: Callable[[], Floats] | None = None  # those behind the names of a value table


class Start(NamedTuple):
    """When a file began, as the last arguments of `part_from_signals`."""

    clock: Clock = "elapsed"
    zero_s: float = 0.0
    utc_offset_s: float | None = None


def start_of(moment: datetime | time | None) -> Start:
    """The start that a header states. An offset of 0 is what writers give who know no time zone, so it says nothing."""
    if moment is None:
        return Start()
    if isinstance(moment, time):
        moment = datetime.combine(date(1970, 1, 1), moment)  # a default date, which counts as none
    if (offset := moment.utcoffset()) is None:
        return Start("local", moment.replace(tzinfo=UTC).timestamp())
    return Start("utc", moment.timestamp(), offset.total_seconds() or None)


def with_times(values: Any, rate_hz: float, start_s: float = 0.0) -> tuple[Floats, Floats]:
    """The times and values of evenly spaced samples."""
    return start_s + np.arange(len(values), dtype=np.float64) / rate_hz, np.asarray(values, dtype=np.float64)


def part_from_signals(
    path: Path,
    stored: Sequence[StoredSignal],
    mappings: Sequence[ColumnOption],
    clock: Clock = "elapsed",
    zero_s: float = 0.0,
    utc_offset_s: float | None = None,
) -> Part:
    """Those of a file's signals that are channels or the KSS, loaded and converted."""
    labels = [each.label for each in stored]
    chosen = choose_columns(
        path, labels, [each.unit for each in stored], mappings, [*CHANNELS, *SIDES, "kss", *BEAT_SOURCES]
    )
    notices = unused_columns(path, labels, chosen, mappings)
    traces = {}
    for name, choice in chosen.items():
        with about_channel(name):
            time_s, values = _numbers_of(path, name, stored[choice.index])
        if not len(values):
            if choice.option:
                raise InputError(f"{path}: {labels[choice.index]}: has no samples")
            notices += (f"{labels[choice.index]} has no samples",)
            continue
        unit = choice.unit or Conversion()
        values, of_codes = measurements(name, labels[choice.index], values, unit)
        traces[name] = Trace(labels[choice.index], time_s, values, unit)
        notices += of_codes
    if not traces:
        raise InputError(f"{path}: {notices[-1]}")
    first_s = min(float(trace.time_s[0]) for trace in traces.values())
    if UNIX_TIMES_S[0] < first_s < UNIX_TIMES_S[1]:  # the samples have a clock of their own
        clock, zero_s = "utc", first_s
        traces = {name: replace(trace, time_s=trace.time_s - first_s) for name, trace in traces.items()}
    return Part(
        path=path,
        traces=traces,
        clock=clock,
        zero_s=zero_s,
        utc_offset_s=utc_offset_s,
        options=options_used(chosen),
        notices=notices,
    )


def _numbers_of(path: Path, quantity: str, signal: StoredSignal) -> tuple[Floats, Floats]:
    """The signal's times and values, also where its file gives names for those."""
    time_s, values = signal.load()
    if values.dtype.kind != "U" or not len(values):
        return time_s, values
    if signal.load_numbers and not level_names(quantity):
        return time_s, _measured(quantity, signal.load_numbers(), values)
    return time_s, _levels_of_names(f"{path}: {signal.label}", quantity, values)


def _measured(quantity: str, numbers: Floats, names: NDArray[np.str_]) -> Floats:
    """A measurement that has a value table. Among plain numbers, a name other than that of zero stands for a fault."""
    different, which = np.unique(np.char.lower(names), return_inverse=True)
    is_fault = np.array([re.search(_NO_READING, name) is not None for name in different.tolist()], dtype=bool)[which]
    if quantity != "kss" and ((names == "") & ~np.isnan(numbers)).any():
        is_fault |= (names != "") & (numbers != 0)
    return np.where(is_fault, np.nan, numbers)


def _levels_of_names(where: str, quantity: str, names: NDArray[np.str_]) -> Floats:
    """The numbers of a signal that its file gives as text. An empty name is a gap."""
    known = level_names(quantity) | {"": np.nan}
    different, which = np.unique(np.char.lower(np.char.strip(names)), return_inverse=True)
    known = {name: np.nan for name in different.tolist() if re.search(_NO_READING, name)} | known
    if unknown := [name for name in different.tolist() if name not in known]:
        raise InputError(f"{where}: got the text {unknown[0][:40]!r}; allowed: {wanted_of(quantity)}")
    return np.array([known[name] for name in different.tolist()], dtype=np.float64)[which]


def options_used(chosen: dict[str, ChosenColumn]) -> frozenset[ColumnOption]:
    return frozenset(choice.option for choice in chosen.values() if choice.option)


def unused_columns(
    path: Path, labels: Sequence[str], chosen: dict[str, ChosenColumn], mappings: Sequence[ColumnOption]
) -> tuple[str, ...]:
    """A notice of what was passed over, or an error if that is all there is."""
    used = {choice.index for choice in chosen.values()}
    others = ", ".join(label.strip() for index, label in enumerate(labels) if index not in used and label.strip())
    others = others if len(others) < 400 else f"{others[:400]}..."
    if not set(chosen) - {"time"}:
        asked = [repr(each.label) for each in mappings if each.label and each not in options_used(chosen)]
        wanted = f"nothing called {' or '.join(asked)}" if asked else f"no channel ({', '.join(CHANNELS)}, ecg, rr)"
        if set(CHANNELS) <= {each.quantity for each in mappings if not each.label}:
            raise InputError(f"{path}: has no column called kss; it has {others or 'only time'}")
        if any(label.startswith("CAN_DataFrame") for label in labels):
            raise InputError(f"{path}: is a CAN log; give the DBC file that describes its messages, with --dbc")
        raise InputError(
            f"{path}: has {wanted}; it has {others or 'only time'}. Map one with --column CHANNEL=NAME:UNIT"
        )
    return (f"passed over the columns {others}",) if others else ()


def import_library(name: str) -> Any:
    try:
        return import_module(name)
    except ModuleNotFoundError:
        raise InputError(
            f"this format needs the package {name}; install drowsebench with the extra `formats`"
        ) from None


@contextmanager
def library_errors(path: Path, kind: str) -> Iterator[None]:
    """Turn whatever a library's reader raises into an error that says that the file is damaged. It may not warn."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    except InputError:
        raise
    except MemoryError:
        raise InputError(f"{path}: needs more memory than there is, or is damaged; split it") from None
    except NotImplementedError as error:
        raise InputError(f"{path}: is {kind} of a kind that cannot be read: {error}") from None
    except Exception as error:
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise InputError(f"{path}: damaged, cut short or not {kind}: {cause}") from None
