"""Rows of features, and what every stream that makes them has in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from ..signals import CHANNELS, Flags, Floats, kernel

_ROWS_AT_ONCE = 256  # keeps the work arrays in the processor's cache, however long the drive


@dataclass(frozen=True, eq=False)
class FeatureTable:
    """Features, with a row for each window."""

    time_s: Floats  # the end of each row's window
    names: tuple[str, ...]
    values: Floats  # rows by names
    no_signal: dict[str, Flags]  # by channel: the row's newest samples are lost or flat, or are no pulse or breath

    def __getitem__(self, name: str) -> Floats:
        return self.values[:, self.names.index(name)]

    @classmethod
    def joined(cls, parts: Sequence["FeatureTable"]) -> "FeatureTable":
        if len(parts) == 1:
            return parts[0]
        return cls(
            time_s=np.concatenate([part.time_s for part in parts]),
            names=parts[0].names,
            values=np.concatenate([part.values for part in parts]),
            no_signal={name: np.concatenate([part.no_signal[name] for part in parts]) for name in parts[0].no_signal},
        )


class FeatureStream(ABC):
    """Gathers samples into whole steps, and hands them to `_rows`."""

    step_s: ClassVar[float]
    names_by_channel: ClassVar[dict[str, tuple[str, ...]]]
    context: ClassVar[tuple[str, ...]] = ()  # optional channels without features: they say when the others count
    has_baseline: ClassVar[bool] = False  # its features are changes from the driver's own usual values already

    def __init__(self) -> None:
        self.names = tuple(name for names in self.names_by_channel.values() for name in names)
        self._waiting = {channel: np.empty(0) for channel in (*self.names_by_channel, *self.context)}
        self._samples_per_step = {channel: round(self.step_s * CHANNELS[channel].rate_hz) for channel in self._waiting}
        self._steps_done = 0

    def push(self, signals: Mapping[str, ArrayLike]) -> FeatureTable:
        """Take new samples, the same stretch of time for each channel. A channel that is absent counts as lost."""
        samples = self._unused_samples(signals)
        steps = min(len(values) // self._samples_per_step[name] for name, values in samples.items())
        rows = {}
        for name, size in self._samples_per_step.items():
            values = samples.get(name, self._waiting[name])
            if name not in samples:
                lost = max(self._matching_length(samples, name) - len(values), 0)
                values = np.append(values, np.full(lost, np.nan))
            rows[name] = values[: steps * size].reshape(steps, size)
            self._waiting[name] = values[steps * size :].copy()
        time_s = (self._steps_done + np.arange(1.0, steps + 1)) * self.step_s
        self._steps_done += steps
        if not steps:
            return FeatureTable(
                time_s=time_s,
                names=self.names,
                values=np.empty((0, len(self.names))),
                no_signal=dict.fromkeys(self.names_by_channel, np.empty(0, np.bool_)),
            )
        spans = [slice(first, first + _ROWS_AT_ONCE) for first in range(0, steps, _ROWS_AT_ONCE)]
        return FeatureTable.joined([self._rows(time_s[s], {name: rows[name][s] for name in rows}) for s in spans])

    def _unused_samples(self, signals: Mapping[str, ArrayLike]) -> dict[str, Floats]:
        """For each of this stream's channels that came: the samples left from earlier pushes, then the new ones."""
        if unknown := set(signals) - set(CHANNELS):
            raise ValueError(f"unknown channel {min(unknown)!r}; allowed: {', '.join(CHANNELS)}")
        samples = {}
        for name in (name for name in self._waiting if name in signals):
            new = np.asarray(signals[name], dtype=np.float64)
            if new.ndim != 1:
                raise ValueError(f"{name}: got an array of shape {new.shape}; allowed: one row of samples")
            new = np.where(np.isinf(new), np.nan, new) if np.isinf(new).any() else new
            samples[name] = np.concatenate([self._waiting[name], new]) if len(self._waiting[name]) else new
        lengths_s = {name: len(values) / CHANNELS[name].rate_hz for name, values in samples.items()}
        if not samples or max(lengths_s.values()) - min(lengths_s.values()) > self.step_s:
            raise ValueError(f"needs the same seconds of any of {', '.join(self._waiting)}; got {lengths_s}")
        return samples

    def _matching_length(self, samples: dict[str, Floats], absent: str) -> int:
        """How many samples of the absent channel would last as long as the shortest of those that came."""
        per_step = self._samples_per_step
        return min(len(values) * per_step[absent] // per_step[name] for name, values in samples.items())

    @abstractmethod
    def _rows(self, time_s: Floats, steps: dict[str, Floats]) -> FeatureTable:
        """The rows for the steps that end at `time_s`. Each channel has one row of samples for each step."""


@kernel
def no_signal(windows: Floats) -> Flags:
    """For each row of samples, whether all of it is lost or all of it is the same."""
    silent = np.ones(len(windows), np.bool_)
    for row in range(len(windows)):
        last = np.nan
        for sample in windows[row]:
            if sample < last or sample > last:
                silent[row] = False
                break
            if not np.isnan(sample):
                last = sample
    return silent


@kernel
def known_means(windows: Floats) -> Floats:
    """For each row, the mean of the samples that are not lost; NaN if all are."""
    out = np.empty(len(windows))
    for row in range(len(windows)):
        total = count = 0.0
        for sample in windows[row]:
            if not np.isnan(sample):
                total += sample
                count += 1
        out[row] = total / count
    return out
