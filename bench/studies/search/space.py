"""Every draw in a scenario is a dimension, and a point in that space is a scenario without draws."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic import BaseModel

from ....scenarios import Draw, InputError, Scenario

Place = tuple[str | int, ...]  # the keys and indexes that lead to a value in a scenario


class Dimension(NamedTuple):
    place: Place
    draw: Draw


@dataclass(frozen=True)
class Space:
    scenario: Scenario
    draws: dict[str, Dimension]  # by their keys, as --set takes them

    @classmethod
    def of(cls, scenario: Scenario, all_traits: bool) -> "Space":
        """The ranges that the scenario states; with `all_traits`, or if it states none, those of the population too."""
        every = {
            ".".join(map(str, each.place)): each for each in _draws(scenario, ()) if each.draw.low < each.draw.high
        }
        if not every:
            raise InputError(f"{scenario.name}: has no ranges to search; write some as {{ uniform = [low, high] }}")
        unstated = {f"driver.{name}" for name, _ in scenario.driver if name not in scenario.driver.model_fields_set}
        stated = {key: each for key, each in every.items() if key not in unstated}
        return cls(scenario, every if all_traits or not stated else stated)

    def values(self, quantiles: Mapping[str, float]) -> dict[str, float]:
        """The value of each draw at the given quantile of it, from 0 to 1, rounded to four digits.

        The search works on quantiles, so that its first, uniform proposals follow the scenario's own distributions.
        """
        values = {}
        for key, (_, draw) in self.draws.items():
            quantile = min(max(quantiles[key], 1e-9), 1 - 1e-9)
            rounded = float(f"{draw.quantile(quantile):.4g}")
            values[key] = min(max(rounded, draw.low), draw.high)
        return values

    def written(self, values: Mapping[str, float]) -> dict[str, Any]:
        """The content of a scenario file in which these values take the place of their draws."""
        data = self.scenario.model_dump(mode="json", exclude_defaults=True, exclude_none=True)
        data["luck"] = self.scenario.noise_key  # or each point would have other noise, and tell nothing of the next
        if world := self.scenario.world:
            data["world"] = world.as_written()
        data["driver"] = {
            key: value for key, value in data.get("driver", {}).items() if key in self.scenario.driver.model_fields_set
        }
        for key, value in values.items():
            *parents, last = self.draws[key].place
            holder: Any = data
            for step in parents:
                holder = holder[step]
            holder[last] = value
        return data


def _draws(value: object, place: Place) -> Iterator[Dimension]:
    """Every draw within the value, which is at this place in a scenario."""
    if isinstance(value, Draw):
        yield Dimension(place, value)
    elif isinstance(value, BaseModel | dict | tuple):
        children = enumerate(value) if isinstance(value, tuple) else dict(value).items()
        for step, inner in children:
            yield from _draws(inner, (*place, step))
