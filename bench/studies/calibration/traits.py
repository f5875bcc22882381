"""Traits on a common scale: 0 is the usual driver of the default population, and 1 is that population's SD."""

import math
from dataclasses import dataclass
from statistics import NormalDist

from ....scenarios import Draw, Driver
from ....scenarios.quantities import Within

LEAST_SHARE = 0.03  # of its usual value, for a trait on a logarithmic scale that may be 0


@dataclass(frozen=True)
class Trait:
    name: str
    default: Draw
    allowed: Within

    @property
    def is_effect(self) -> bool:
        return self.name.endswith("_change") or self.name in ("steering_signs", "wander_share")

    @property
    def limits(self) -> tuple[float, float]:
        low = max(self.allowed.low, LEAST_SHARE * self.default.quantile(0.5)) if self._logarithmic else self.allowed.low
        return self.score(low), self.score(self.allowed.high)

    def score(self, value: float) -> float:
        return (self._there(value) - self._centre) / self._spread

    def value(self, score: float) -> float:
        """To four digits, and within what a scenario allows."""
        scaled = self._centre + score * self._spread
        value = math.exp(scaled) if self._logarithmic else math.expm1(scaled) if self._change else scaled
        return min(max(round(float(f"{value:.4g}"), 9), self.allowed.low), self.allowed.high)

    def width(self, score: float, sd: float) -> float:
        """An SD on this scale, in the trait's own unit."""
        value = self.value(score)
        return sd * self._spread * (value if self._logarithmic else 1 + value if self._change else 1)

    def draw(self, score: float, sd: float) -> dict[str, list[float]]:
        kind, spread = ("lognormal", sd * self._spread) if self._logarithmic else ("normal", self.width(score, sd))
        return {kind: [self.value(score), float(f"{spread:.3g}")]}

    @property
    def _change(self) -> bool:
        return self.name.endswith("_change")

    @property
    def _logarithmic(self) -> bool:
        return self.default.kind == "lognormal" or self.allowed.low > 0

    @property
    def _centre(self) -> float:
        return self._there(self.default.quantile(0.5))

    @property
    def _spread(self) -> float:
        low, high = (self._there(self.default.quantile(NormalDist().cdf(sds))) for sds in (-1, 1))
        return (high - low) / 2

    def _there(self, value: float) -> float:
        return math.log(value) if self._logarithmic else math.log1p(value) if self._change else value


TRAITS = {
    name: Trait(name, default, next(each for each in Driver.model_fields[name].metadata if isinstance(each, Within)))
    for name, default in Driver()
    if isinstance(default, Draw)
}
