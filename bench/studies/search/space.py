"""Every draw in a scenario is a dimension, and a point in that space is a scenario without draws."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from ....scenarios import Draw, InputError, Scenario

Place = tuple[str | int, ...]


@dataclass(frozen=True)
class Space:
    scenario: Scenario
    draws: dict[str, tuple[Place, Draw]]  # by their keys, as --set takes them

    @classmethod
    def of(cls, scenario: Scenario, all_traits: bool) -> "Space":
        """The ranges that the scenario states; with `all_traits`, or if it states none, those of the population too."""
        every = {
            ".".join(map(str, place)): (place, draw) for place, draw in _draws(scenario, ()) if draw.low < draw.high
        }
        stated = {
            key: each
            for key, each in every.items()
            if each[0][0] != "driver" or each[0][1] in scenario.driver.model_fields_set
        }
        if not every:
            raise InputError(f"{scenario.name}: has no ranges to search; write some as {{ uniform = [low, high] }}")
        return cls(scenario, every if all_traits or not stated else stated)

    def values(self, shares: Mapping[str, float]) -> dict[str, float]:
        """Shares run from 0 to 1 through each draw, so a search starts out as the draws themselves would."""
        values = {}
        for key, (_, draw) in self.draws.items():
            rounded = float(f"{draw.quantile(min(max(shares[key], 1e-9), 1 - 1e-9)):.4g}")
            values[key] = min(max(rounded, draw.low), draw.high)
        return values

    def written(self, values: Mapping[str, float]) -> dict[str, Any]:
        """The scenario at this point, as the content of a file."""
        data = self.scenario.model_dump(mode="json", exclude_defaults=True, exclude_none=True)
        data["driver"] = {
            key: value for key, value in data.get("driver", {}).items() if key in self.scenario.driver.model_fields_set
        }
        for key, value in values.items():
            *parents, last = self.draws[key][0]
            holder: Any = data
            for step in parents:
                holder = holder[step]
            holder[last] = value
        return data


def _draws(value: object, place: Place) -> Iterator[tuple[Place, Draw]]:
    if isinstance(value, Draw):
        yield place, value
    elif isinstance(value, BaseModel | dict | tuple):
        for step, inner in enumerate(value) if isinstance(value, tuple) else dict(value).items():
            yield from _draws(inner, (*place, step))
