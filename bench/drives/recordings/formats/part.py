"""What one file gives, whatever its format."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from .....pipeline import CHANNELS
from .....pipeline.signals import Floats
from .....scenarios import InputError
from .....scenarios.tables.cells import Clock
from ..columns import Choice, Mapped, choose
from ..resampling import usual_step_s
from ..units import Conversion


@dataclass(frozen=True, eq=False)
class Trace:
    """Samples in the bench's unit, at the file's own times."""

    label: str
    time_s: Floats
    values: Floats


@dataclass(frozen=True, eq=False)
class Part:
    path: Path
    traces: dict[str, Trace]  # channels, and perhaps "kss"
    clock: Clock
    zero_s: float  # on that clock, where the times of the traces count from
    mapped: frozenset[Mapped]  # the --column options that it took
    notices: tuple[str, ...]
    timed: bool = True  # by the file, and not by --rate

    @property
    def start_s(self) -> float:
        return self.zero_s + min(float(trace.time_s[0]) for trace in self._leading())

    @cached_property
    def duration_s(self) -> float:
        ends_s = [float(trace.time_s[-1]) + usual_step_s(trace.time_s) for trace in self._leading()]
        return max(ends_s) - min(float(trace.time_s[0]) for trace in self._leading())

    def _leading(self) -> list[Trace]:
        return [trace for name, trace in self.traces.items() if name != "kss" or len(self.traces) == 1]


@dataclass(frozen=True)
class Offered:
    """A signal in a device's file. `load` gives its times and values, and is called only if it is wanted."""

    label: str
    unit: str
    load: Callable[[], tuple[Floats, Floats]]


def evenly(values: Any, rate_hz: float, start_s: float = 0.0) -> tuple[Floats, Floats]:
    return start_s + np.arange(len(values), dtype=np.float64) / rate_hz, np.asarray(values, dtype=np.float64)


def gather(
    path: Path, offered: Sequence[Offered], mappings: Sequence[Mapped], clock: Clock = "elapsed", zero_s: float = 0.0
) -> Part:
    labels = [each.label for each in offered]
    chosen = choose(path, labels, [each.unit for each in offered], mappings, [*CHANNELS, "kss"])
    notices = account(path, labels, chosen, mappings)
    traces = {}
    for name, choice in chosen.items():
        time_s, values = offered[choice.index].load()
        if not len(values):
            raise InputError(f"{path}: {labels[choice.index]}: has no samples")
        traces[name] = Trace(labels[choice.index], time_s, (choice.unit or Conversion()).convert(values))
    return Part(path, traces, clock, zero_s, taken(chosen), notices)


def taken(chosen: dict[str, Choice]) -> frozenset[Mapped]:
    return frozenset(choice.mapped for choice in chosen.values() if choice.mapped)


def account(
    path: Path, labels: Sequence[str], chosen: dict[str, Choice], mappings: Sequence[Mapped]
) -> tuple[str, ...]:
    """A notice of what was passed over, or an error if that is all there is."""
    used = {choice.index for choice in chosen.values()}
    others = ", ".join(label.strip() for index, label in enumerate(labels) if index not in used and label.strip())
    others = others if len(others) < 400 else f"{others[:400]}..."
    if not set(chosen) - {"time"}:
        asked = [repr(each.label) for each in mappings if each.label and each not in taken(chosen)]
        wanted = f"nothing called {' or '.join(asked)}" if asked else f"no channel ({', '.join(CHANNELS)})"
        if set(CHANNELS) <= {each.quantity for each in mappings if not each.label}:
            raise InputError(f"{path}: has no column called kss; it has {others or 'only time'}")
        raise InputError(
            f"{path}: has {wanted}; it has {others or 'only time'}. Map one with --column CHANNEL=NAME:UNIT"
        )
    return (f"passed over the columns {others}",) if others else ()


def library(name: str) -> Any:
    try:
        return import_module(name)
    except ModuleNotFoundError:
        raise InputError(f'this format needs the package {name}: pip install "drowsebench[formats]"') from None


@contextmanager
def foreign(path: Path, kind: str) -> Iterator[None]:
    """Around a library's reader. On a damaged file these raise all sorts of things, or only warn and go on."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", UserWarning)
            yield
    except InputError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise InputError(f"{path}: damaged, cut short or not {kind}: {cause}") from None
