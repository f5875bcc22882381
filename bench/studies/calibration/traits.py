"""Traits on a common scale: 0 is the usual driver of the default population, and 1 is that population's SD."""

import math
from dataclasses import dataclass
from statistics import NormalDist

from ....scenarios import Draw, Driver
from ....scenarios.quantities import Within

MIN_SHARE = 0.03  # of its usual value, for a trait on a logarithmic scale that may be 0


@dataclass(frozen=True)
class Trait:
    """One trait of a driver. Its `score` is its value on the common scale."""

    name: str
    default: Draw  # its distribution in the default population
    allowed: Within

    @property
    def is_effect(self) -> bool:
        """Whether it is an effect of sleepiness, and not a level of the alert driver."""
        return self._is_change or self.name == "steering_signs"

    @property
    def limits(self) -> tuple[float, float]:
        """The lowest and the highest score that a scenario allows."""
        low = self.allowed.low
        if self._logarithmic:
            low = max(low, MIN_SHARE * self.default.quantile(0.5))
        return self.score(low), self.score(self.allowed.high)

    def score(self, value: float) -> float:
        return (self._transformed(value) - self._centre) / self._spread

    def value(self, score: float) -> float:
        """The value with this score, to four digits, and within what a scenario allows."""
        value = self._untransformed(self._centre + score * self._spread)
        return min(max(round(float(f"{value:.4g}"), 9), self.allowed.low), self.allowed.high)

    def width(self, score: float, sd: float) -> float:
        """An SD of scores around this score, converted to the trait's own unit."""
        if self._logarithmic:
            return sd * self._spread * self.value(score)
        if self._is_change:
            return sd * self._spread * (1 + self.value(score))
        return sd * self._spread

    def draw(self, score: float, sd: float) -> dict[str, list[float]]:
        """The draw, as a scenario writes it, whose scores have this mean and SD."""
        kind = "lognormal" if self._logarithmic else "normal"
        spread = sd * self._spread if self._logarithmic else self.width(score, sd)
        return {kind: [self.value(score), float(f"{spread:.3g}")]}

    @property
    def _is_change(self) -> bool:
        return self.name.endswith("_change")

    @property
    def _logarithmic(self) -> bool:
        return self.default.kind == "lognormal" or self.allowed.low > 0

    @property
    def _centre(self) -> float:
        return self._transformed(self.default.quantile(0.5))

    @property
    def _spread(self) -> float:
        low, high = (self._transformed(self.default.quantile(NormalDist().cdf(sds))) for sds in (-1, 1))
        return (high - low) / 2

    def _transformed(self, value: float) -> float:
        """The value on the axis along which the trait is about normal."""
        if self._logarithmic:
            return math.log(value)
        return math.log1p(value) if self._is_change else value

    def _untransformed(self, transformed: float) -> float:
        if self._logarithmic:
            return math.exp(transformed)
        return math.expm1(transformed) if self._is_change else transformed


TRAITS = {
    name: Trait(name, default, next(each for each in Driver.model_fields[name].metadata if isinstance(each, Within)))
    for name, default in Driver()
    if isinstance(default, Draw)
}
