"""Rows of features, and what every stream that makes them has in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from ..signals import CHANNELS, Flags, Floats

_ROWS_AT_ONCE = 256  # keeps the work arrays in the processor's cache, however long the drive


@dataclass(frozen=True, eq=False)
class FeatureTable:
    time_s: Floats  # the end of each row's window
    names: tuple[str, ...]
    values: Floats  # rows by names
    no_signal: dict[str, Flags]  # by channel: the row's newest samples are lost or flat

    def __getitem__(self, name: str) -> Floats:
        return self.values[:, self.names.index(name)]

    @classmethod
    def joined(cls, parts: Sequence["FeatureTable"]) -> "FeatureTable":
        return cls(
            np.concatenate([part.time_s for part in parts]),
            parts[0].names,
            np.concatenate([part.values for part in parts]),
            {name: np.concatenate([part.no_signal[name] for part in parts]) for name in parts[0].no_signal},
        )


class FeatureStream(ABC):
    """Gathers samples into whole steps, and hands them to `_rows`."""

    step_s: ClassVar[float]
    names_by_channel: ClassVar[dict[str, tuple[str, ...]]]

    def __init__(self) -> None:
        self.names = tuple(name for names in self.names_by_channel.values() for name in names)
        self._waiting = {channel: np.empty(0) for channel in self.names_by_channel}
        self._step = round(self.step_s * CHANNELS[next(iter(self._waiting))].rate_hz)
        self._steps_done = 0

    def push(self, signals: Mapping[str, ArrayLike]) -> FeatureTable:
        """Take new samples, as many for each channel. A channel that is absent counts as lost."""
        samples = {name: np.concatenate([self._waiting[name], new]) for name, new in self._checked(signals).items()}
        steps = len(next(iter(samples.values()))) // self._step
        self._waiting = {name: values[steps * self._step :].copy() for name, values in samples.items()}
        rows = {name: values[: steps * self._step].reshape(steps, self._step) for name, values in samples.items()}
        time_s = (self._steps_done + np.arange(1.0, steps + 1)) * self.step_s
        self._steps_done += steps
        if not steps:
            return FeatureTable(time_s, self.names, np.empty((0, len(self.names))), dict.fromkeys(rows, time_s > 0))
        spans = [slice(first, first + _ROWS_AT_ONCE) for first in range(0, steps, _ROWS_AT_ONCE)]
        return FeatureTable.joined([self._rows(time_s[s], {name: rows[name][s] for name in rows}) for s in spans])

    def _checked(self, signals: Mapping[str, ArrayLike]) -> dict[str, Floats]:
        if unknown := set(signals) - set(CHANNELS):
            raise ValueError(f"unknown channel {min(unknown)!r}; allowed: {', '.join(CHANNELS)}")
        given = {name: np.asarray(signals[name], dtype=np.float64) for name in self._waiting if name in signals}
        shapes = {name: values.shape for name, values in given.items()}
        if len(set(shapes.values())) != 1 or len(shape := next(iter(shapes.values()))) != 1:
            raise ValueError(f"needs flat arrays of one length for any of {', '.join(self._waiting)}; got {shapes}")
        new = {name: given.get(name, np.nan) for name in self._waiting}
        return {
            name: np.broadcast_to(np.where(np.isinf(values), np.nan, values), shape) for name, values in new.items()
        }

    @abstractmethod
    def _rows(self, time_s: Floats, steps: dict[str, Floats]) -> FeatureTable:
        """The rows for the steps that end at `time_s`. Each channel has one row of samples for each step."""


def no_signal(windows: Floats) -> Flags:
    """For each row of samples, whether all of it is lost or all of it is the same."""
    alive: Flags = np.fmax.reduce(windows, axis=1) > np.fmin.reduce(windows, axis=1)
    return ~alive
