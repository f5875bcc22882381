"""From a channel's samples to the values of one input."""

import math
from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from ....pipeline.signals import CHANNELS, Floats
from ...drives.recordings.units import Conversion
from .code import Variable


@dataclass(frozen=True, kw_only=True)
class Binding:
    """An input, or an array of them, and what it gets."""

    name: str
    variable: Variable  # the first, if it is an array
    places: tuple[int, ...]  # among all inputs, from the oldest sample to the latest
    channel: str
    is_valid_flag: bool = False  # it is 1 while the channel has a reading
    codes: Mapping[int, float] = field(default_factory=dict)  # its value at each level of a state
    unit: Conversion = field(default_factory=Conversion)  # from the input's unit to the channel's

    def in_own_unit(self, value: float) -> float:
        if self.unit.inverse:
            value = 1 / max(value, 1e-9)
        return value / self.unit.factor

    def overflows(self, values: Floats) -> bool:
        """Whether any of these samples is past what the input's type holds."""
        if self.is_valid_flag or self.codes or np.isnan(values).all():
            return False
        low, high = self.variable.limits
        return any(
            not low - 0.5 <= self.in_own_unit(each) <= high + 0.5 for each in (np.nanmin(values), np.nanmax(values))
        )

    def skips_samples(self, step_s: float) -> bool:
        return not self.is_valid_flag and len(self.places) < step_s * CHANNELS[self.channel].rate_hz - 1e-6


class Feed:
    """Keeps the latest values for one binding. `before` stands for samples that are lost before the first reading."""

    def __init__(self, binding: Binding, holds: bool, before: float | None) -> None:
        self.binding = binding
        self.holds = holds  # a lost sample repeats the last one; otherwise it is NaN
        self.values: deque[float] = deque(maxlen=len(binding.places))
        self._last = before

    @property
    def is_full(self) -> bool:
        return len(self.values) == self.values.maxlen

    def push(self, samples: Iterable[float]) -> None:
        for sample in samples:
            if self.binding.is_valid_flag:
                self._last = float(not math.isnan(sample))
            elif not math.isnan(sample):
                self._last = self._value(sample)
            elif not self.holds:
                self._last = math.nan
            if self._last is not None:
                self.values.append(self._last)

    def _value(self, sample: float) -> float:
        binding = self.binding
        if binding.codes:
            return binding.codes[round(sample)]
        if binding.variable.kind == "real":
            return binding.in_own_unit(sample)
        low, high = binding.variable.limits
        return min(max(round(binding.in_own_unit(sample)), low), high)
