"""Limits on metrics, as users write them."""

import operator
import re
from dataclasses import dataclass
from typing import Any

from .files import InputError, choices
from .metrics import METRICS, Metric
from .quantities import number, seconds

_TESTS = {"<=": operator.le, ">=": operator.ge, "==": operator.eq, "<": operator.lt, ">": operator.gt}


@dataclass(frozen=True)
class Limit:
    metric: str
    sign: str
    value: float
    scenario: str | None = None

    def holds(self, value: float | None) -> bool:
        return value is not None and _TESTS[self.sign](round(value, 12), round(self.value, 12))

    def __str__(self) -> str:
        return f"{self.scenario + ':' if self.scenario else ''}{self.metric}{self.sign}{self.value:g}"


def parse_limit(text: str) -> Limit:
    """From METRIC<=X, or SCENARIO:METRIC<=X."""
    scenario, _, rest = text.rpartition(":")
    if not (match := re.fullmatch(r"\s*(\w+)\s*([<>=]=|[<>])\s*([^<>=]+)", rest)):
        raise InputError(f'limit: got {text!r}; allowed, in quotes: "METRIC<=X" or "SCENARIO:METRIC>=X"')
    if match[1] not in METRICS:
        raise InputError(f"limit: unknown metric {match[1]!r}; {choices(match[1], METRICS)}")
    return Limit(match[1], match[2], metric_value(METRICS[match[1]], match[3]), scenario.strip() or None)


def metric_value(metric: Metric, text: str) -> float:
    """A number as typed for this metric: a share may be a percentage, and a time may have a unit."""
    text = text.strip()
    try:
        if metric.unit == "seconds":
            return seconds(text)
        value = number(float(text[:-1]) / 100 if text.endswith("%") and metric.is_fraction else float(text))
    except ValueError:
        raise InputError(f"{metric.name}: got {text!r}; allowed: a number") from None
    if value < 0 or (metric.is_fraction and value > 1):
        allowed = "0 to 1, or 0% to 100%" if metric.is_fraction else "0 or more"
        raise InputError(f"{metric.name}: got {text}; allowed: {allowed}")
    return value


def limits_from_table(table: Any, prefix: str = "") -> Any:
    """A suite's [limits]: metric = ">=X", and a table of the same for any scenario."""
    if not isinstance(table, dict):
        return table
    limits = []
    for key, value in table.items():
        if isinstance(value, dict) and not prefix and key not in METRICS:
            limits += limits_from_table(value, f"{key}:")
        elif isinstance(value, str) and value.lstrip().startswith(("<", ">", "=")):
            limits.append(parse_limit(prefix + key + value))
        else:
            raise ValueError(f'{key}: got {value!r}; allowed: a limit with its sign, such as ">=0.8" or "<=1"')
    return limits
