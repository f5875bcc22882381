"""How a constant of the world is declared: its value, its range, its unit, its standing and its source."""

from itertools import pairwise
from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from ..files import Section
from ..quantities import MAX_DURATION_S, Within, seconds

# The source of a constant of each standing, where no more is known.
USUAL_SOURCES = {
    "assumed": "Our judgement",
    "measured": "Fitted to the recordings that docs/model.md lists",
    "published": "The literature",
}


class Constants(Section):
    """A section of the world. Whatever is not given keeps its default, also within a row that is given in part."""

    model_config = ConfigDict(validate_default=True)

    @model_validator(mode="before")
    @classmethod
    def _complete_rows(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        completed = dict(data)
        for name, field in cls.model_fields.items():
            if isinstance(field.default, Row) and isinstance(data.get(name), dict):
                completed[name] = dict(field.default) | data[name]
        return completed


class Row(Section):
    """Numbers that the world holds several sets of, such as a vehicle's. Each set has one standing and source."""


class ByEventKind(Constants):
    """A section with a field for each kind of event that it concerns. An underscore stands for a hyphen."""

    def of(self, kind: str) -> Any:
        return getattr(self, kind.replace("-", "_"))

    def by_kind(self) -> dict[str, Any]:
        return {name.replace("_", "-"): value for name, value in self}


def assumed(value: object, unit: str = "", meaning: str = "", source: str = USUAL_SOURCES["assumed"]) -> Any:
    return _constant(value, unit, meaning, "assumed", source)


def measured(value: object, unit: str = "", meaning: str = "", source: str = USUAL_SOURCES["measured"]) -> Any:
    return _constant(value, unit, meaning, "measured", source)


def published(value: object, unit: str = "", meaning: str = "", source: str = USUAL_SOURCES["published"]) -> Any:
    return _constant(value, unit, meaning, "published", source)


def column(unit: str, meaning: str, default: object = ...) -> Any:
    """A field of a `Row`."""
    return Field(default, description=meaning, json_schema_extra={"unit": unit})


def _constant(value: object, unit: str, meaning: str, standing: str, source: str) -> Any:
    """The unit is empty for a pure number, and for a row, whose columns have their own."""
    return Field(value, description=meaning, json_schema_extra={"unit": unit, "standing": standing, "source": source})


def between(low: float, high: float) -> Within:
    """Annotates a fixed number in this range."""
    return Within(low, high, draws=False)


def _low_then_high(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] > pair[1]:
        raise ValueError(f"got {list(pair)}; the lower end comes first")
    return pair


def _by_rising_kss(points: tuple[tuple[float, float], ...]) -> tuple[tuple[float, float], ...]:
    levels = [kss for kss, _ in points]
    if not levels or any(after <= before for before, after in pairwise(levels)):
        raise ValueError(f"got points at KSS {levels}; allowed: one or more, each at a higher KSS than the last")
    return points


LOW_THEN_HIGH = AfterValidator(_low_then_high)

Share = Annotated[float, between(0, 1)]
Spread = Annotated[float, between(0, 3)]
Size = Annotated[float, between(0, 100)]
Positive = Annotated[float, between(1e-6, 1e7)]
Signed = Annotated[float, between(-20, 20)]
Seconds = Annotated[float, Within(0.01, MAX_DURATION_S, seconds, draws=False)]
SignedRange = Annotated[tuple[Signed, Signed], LOW_THEN_HIGH]
# Points of KSS and value, with straight lines between them. The ends hold.
KssCurve = Annotated[tuple[tuple[Annotated[float, between(1, 9)], Signed], ...], AfterValidator(_by_rising_kss)]
