"""Numbers and times as users write them: fixed, or drawn anew for each driver."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist
from typing import Annotated, Any, Literal

from pydantic import GetCoreSchemaHandler, GetJsonSchemaHandler
from pydantic_core import CoreSchema, core_schema

MAX_DURATION_S = 48 * 3600
NORMAL_REACH_SD = 3.0

_UNITS_S = {"s": 1, "min": 60, "h": 3600}
_TIME = r"^\s*([-+]?(?:\d+\.?\d*|\.\d+))\s*(s|min|h)?\s*$"
_LENGTH = r"^\s*(\d+\.?\d*|\.\d+)\s*(m|km)?\s*$"
_CLOCK = r"^(\d{1,2}):([0-5]\d)(?::00)?$"


def number(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e300:
        raise ValueError(f"got {value!r}; allowed: a finite number")
    return float(value)


def seconds(value: object) -> float:
    """A time in seconds, from a number of seconds or a string such as "90min"."""
    if not isinstance(value, str):
        return number(value)
    if match := re.match(_TIME, value.lower()):
        return number(float(match[1]) * _UNITS_S[match[2] or "s"])
    raise ValueError(f'got {value!r}; allowed: seconds, or a time such as "45s", "90min" or "1.5h"')


def metres(value: object) -> float:
    """A length in metres, from a number of metres or a string such as "40km"."""
    if not isinstance(value, str):
        return number(value)
    if match := re.match(_LENGTH, value.lower()):
        return number(float(match[1]) * (1000 if match[2] == "km" else 1))
    raise ValueError(f'got {value!r}; allowed: metres, or a length such as "800m" or "40km"')


def clock(value: object) -> float:
    """A time of day in seconds, from a string such as "02:30"."""
    if isinstance(value, float):  # as a loaded scenario holds it
        if value == 0 or value > 48:
            return value
    elif match := re.fullmatch(_CLOCK, str(value)):
        return int(match[1]) * 3600.0 + int(match[2]) * 60
    raise ValueError(f'got {value!r}; allowed: a time of day such as "02:30"')


@dataclass(frozen=True)
class Draw:
    """A value that differs between drivers. It never leaves `low` to `high`."""

    kind: Literal["uniform", "normal", "lognormal"]
    parameters: tuple[float, float]
    low: float
    high: float

    def quantile(self, share: float) -> float:
        """The value that this share of drivers lies below."""
        if self.kind == "uniform" or self.low == self.high:
            return self.low + share * (self.high - self.low)
        transform, inverse = (math.log, math.exp) if self.kind == "lognormal" else (float, float)
        normal = NormalDist(transform(self.parameters[0]), self.parameters[1])
        first = normal.cdf(transform(self.low))
        last = normal.cdf(transform(self.high))
        return min(max(inverse(normal.inv_cdf(first + share * (last - first))), self.low), self.high)


def bounds(value: float | Draw) -> tuple[float, float]:
    """The least and the most that a value can turn out to be."""
    return (value.low, value.high) if isinstance(value, Draw) else (value, value)


@dataclass(frozen=True)
class Within:
    """Annotates a field as a number, or a time, in a range; with `draws`, it may be a draw too."""

    low: float
    high: float
    parse: Callable[[object], float] = number
    draws: bool = True

    def read(self, value: object) -> float | Draw:
        """The number or the draw that a file's value stands for, or an error that says what is allowed."""
        if isinstance(value, Draw):
            value = _as_in_a_file(value)
        if not (self.draws and isinstance(value, dict)):
            return self._fixed(value)
        match value:
            case {"uniform": [first, last]} if len(value) == 1:
                low, high = self._fixed(first), self._fixed(last)
                if low > high:
                    raise ValueError(f"got {value}; the lower end comes first")
                return Draw("uniform", (low, high), low=low, high=high)
            case {"normal": [centre, spread]} if len(value) == 1:
                mean, sd = self._fixed(centre), self.parse(spread)
                if sd < 0:
                    raise ValueError(f"got {value}; the standard deviation must be 0 or more")
                reach = NORMAL_REACH_SD * sd
                return Draw("normal", (mean, sd), low=max(self.low, mean - reach), high=min(self.high, mean + reach))
            case {"lognormal": [centre, spread]} if len(value) == 1:
                median, sigma = self._fixed(centre), number(spread)
                if median <= 0 or not 0 <= sigma <= 10:
                    raise ValueError(f"got {value}; the median must be over 0, and sigma 0 to 10")
                reach = math.exp(NORMAL_REACH_SD * sigma)
                return Draw(
                    "lognormal", (median, sigma), low=max(self.low, median / reach), high=min(self.high, median * reach)
                )
        raise ValueError(
            f"got {value}; a draw is {{ uniform = [low, high] }}, {{ normal = [mean, sd] }} "
            "or { lognormal = [median, sigma] }"
        )

    def _fixed(self, value: object) -> float:
        parsed = self.parse(value)
        if not self.low <= parsed <= self.high:
            raise ValueError(f"got {value!r}; allowed: {self._show(self.low)} to {self._show(self.high)}")
        return parsed

    def _show(self, limit: float) -> str:
        if self.parse is number:
            return f"{limit:g}"
        if self.parse is metres:
            return f"{limit / 1000:g} km" if limit >= 1000 else f"{limit:g} m"
        return f"{limit / 3600:g} h" if abs(limit) >= 3600 else f"{limit:g} s"

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        write = core_schema.plain_serializer_function_ser_schema(_as_in_a_file)
        return core_schema.no_info_plain_validator_function(self.read, serialization=write)

    def __get_pydantic_json_schema__(self, schema: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        pattern = _CLOCK if self.parse is clock else _LENGTH if self.parse is metres else _TIME
        text = [] if self.parse is number else [{"type": "string", "pattern": pattern}]
        pair = {"type": "array", "items": {"anyOf": [{"type": "number"}, *text]}, "minItems": 2, "maxItems": 2}
        draws = [
            {"type": "object", "properties": {kind: pair}, "required": [kind], "additionalProperties": False}
            for kind in ("uniform", "normal", "lognormal")
            if self.draws
        ]
        return {"anyOf": [{"type": "number", "minimum": self.low, "maximum": self.high}, *text, *draws]}


def _as_in_a_file(value: float | Draw) -> float | dict[str, list[float]]:
    return {value.kind: list(value.parameters)} if isinstance(value, Draw) else value


Value = float | Draw
Time = Annotated[Value, Within(0, MAX_DURATION_S, seconds)]
FixedTime = Annotated[float, Within(0, MAX_DURATION_S, seconds, draws=False)]
Kss = Annotated[Value, Within(1, 9)]
