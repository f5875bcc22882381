"""Which input of compiled code gets which channel: by its name, or as --param says."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ....pipeline import CHANNELS, DetectorInputError
from ....scenarios.files import choices
from ....scenarios.tables.cells import plain, unit_in
from ...drives.recordings.units import Conversion, find_unit, quantities, typed_unit
from .code import Variable
from .feeds import Binding
from .settings import checked_values, spellings

_ELEMENT = re.compile(r"(.+)\[(\d+(?:, ?\d+)*)\]")
_NO_UNIT = ("", "1", "-")


def input_arrays(inputs: Sequence[Variable], params: Mapping[str, Any]) -> dict[str, tuple[int, ...]]:
    """The places of the inputs, by name. Elements make one array, unless --param names one of them."""
    elements = [_ELEMENT.fullmatch(each.name) for each in inputs]
    apart = {element[1] for element in elements if element and element[0] in params}
    found: dict[str, dict[tuple[int, ...], int]] = {}
    for place, (variable, element) in enumerate(zip(inputs, elements, strict=True)):
        if element and element[1] not in apart:
            name, index = element[1], tuple(map(int, element[2].split(",")))
        else:
            name, index = variable.name, ()
        if found.setdefault(name, {}).setdefault(index, place) != place:
            raise DetectorInputError(f"has two inputs called {variable.name!r}; each needs its own name")
    return {name: tuple(places[index] for index in sorted(places)) for name, places in found.items()}


def bind_inputs(inputs: Sequence[Variable], params: Mapping[str, Any]) -> tuple[list[Binding], dict[int, float]]:
    """What each input gets: a channel, or by its place a constant."""
    bindings, unmatched = [], []
    constants: dict[int, float] = {}
    found_by_name: dict[tuple[str, str], str] = {}
    for name, places in input_arrays(inputs, params).items():
        variable, given = inputs[places[0]], params.get(name)
        if given is not None and not isinstance(given, str):
            values = given if isinstance(given, list | tuple) else [given] * len(places)
            constants |= zip(
                places, checked_values(replace(variable, name=name, size=len(places)), values), strict=True
            )
        elif (source := _source_in(name) if given is None else given) is None:
            unmatched.append(name)
        else:
            bindings.append(binding := _bind(name, variable, places, source))
            if given is None and (other := found_by_name.setdefault((binding.channel, source), name)) != name:
                raise DetectorInputError(f"both {other} and {name} could be {source}; {_advice(name)}")
    if unmatched:
        raise DetectorInputError(f"no channel is called like the input {', '.join(unmatched)}; {_advice(unmatched[0])}")
    if not bindings:
        raise DetectorInputError("has no input that gets a channel")
    return bindings, constants


def _advice(name: str) -> str:
    return f'give --param "{name}=CHANNEL:UNIT", or a constant: --param "{name}=0". Channels: {", ".join(CHANNELS)}'


def _source_in(name: str) -> str | None:
    """What --param would say for an input whose name tells it, apart from the unit."""
    for channel in CHANNELS.values():
        for flag in ("valid", *channel.levels):
            if any(re.fullmatch(rf"(?:{_pattern(channel.name)})_{flag}", each) for each in spellings(name)):
                return f"{channel.name}:{flag}"
        if any(True for _ in _units_in(name, channel.name)):
            return channel.name
    return None


def _pattern(channel: str) -> str:
    return f"(?:vehicle_)?(?:{quantities()[channel].pattern})"


def _units_in(name: str, channel: str) -> Iterator[str]:
    """For each spelling that names the channel, the unit that follows, which may be empty."""
    for spelling in spellings(name):
        if (unit := unit_in(spelling, _pattern(channel), quantities()[channel].units.factors)) is not None:
            yield unit


def _bind(name: str, variable: Variable, places: tuple[int, ...], source: str) -> Binding:
    channel, _, detail = (part.strip() for part in source.partition(":"))
    if channel not in CHANNELS:
        raise DetectorInputError(f"--param {name}: got the channel {channel!r}; {choices(channel, CHANNELS)}")
    binding, levels = Binding(name=name, variable=variable, places=places, channel=channel), CHANNELS[channel].levels
    if detail == "valid":
        return replace(binding, shows="valid")
    if detail in levels:
        return replace(binding, shows="level", level=levels[detail])
    if variable.kind == "Boolean" and set(levels.values()) != {0, 1}:
        flags = " or ".join(f"{channel}:{flag}" for flag in (*levels, "valid"))
        raise DetectorInputError(f"input {name}: is Boolean, so it cannot hold {channel}; --param can give it {flags}")
    if not detail:
        return replace(binding, unit=_stated_unit(name, variable, channel))
    unit = typed_unit(channel, detail)
    if unit is None or unit.normalise or (levels and plain(detail) not in ("", "1")):
        raise _unit_error(name, channel, f"got the unit {detail!r}")
    return replace(binding, unit=unit)


def _stated_unit(name: str, variable: Variable, channel: str) -> Conversion:
    """From the unit that the code declares, or that ends the input's name. If both do, they must agree."""
    quantity = quantities()[channel]
    if not quantity.units.factors:
        return Conversion()
    stated = {}
    if variable.unit not in _NO_UNIT:
        defined = typed_unit(channel, variable.si_unit) if variable.si_unit else None
        stated[variable.unit] = find_unit(channel, variable.unit) or defined
    if ending := unit_in(spellings(name)[0], ".+?", quantity.units.factors):
        stated[ending] = find_unit(channel, ending)
    if stated:
        unit, *others = set(stated.values())
        if unit is None or others:
            raise _unit_error(name, channel, f"has the unit {' and '.join(map(repr, stated))}")
        return unit
    if quantity.units.may_be_bare:
        return Conversion()
    if not set(spellings(name)) & set(quantity.own_headings):
        raise _unit_error(name, channel, "names no unit")
    return Conversion(assumed=True)


def _unit_error(name: str, channel: str, cause: str) -> DetectorInputError:
    allowed = quantities()[channel].units.listed or ", ".join(["a factor", "valid", *CHANNELS[channel].levels])
    return DetectorInputError(f'input {name}: {cause}; give --param "{name}={channel}:UNIT" ({allowed})')
