"""Which input of compiled code gets which channel: by its name, or as --param says."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from ....pipeline import CHANNELS, DetectorInputError
from ....scenarios.files import choices
from ....scenarios.tables.cells import unit_in
from ...drives.recordings.units import Conversion, find_unit, quantities, typed_unit
from .code import Variable
from .feeds import Binding
from .settings import checked_values, spellings

_ELEMENT = re.compile(r"(.+)\[(\d+(?:, ?\d+)*)\]")
# An input with one of these very names needs no unit. Speeds and angles do: vehicle code has them in two usual ones.
_IN_ONE_USUAL_UNIT = ("eda", "lane_offset")
_CODE = re.compile(r" *(\w+) *= *(-?\d{1,9}) *")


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
    arrays = input_arrays(inputs, params)
    sources = {name: params.get(name, _source_in(name)) for name in arrays}
    if unmatched := [name for name, source in sources.items() if source is None]:
        raise DetectorInputError(f"no channel is called like the input {', '.join(unmatched)}; {_advice(unmatched[0])}")
    bindings = []
    constants: dict[int, float] = {}
    for name, places in arrays.items():
        variable, source = inputs[places[0]], sources[name]
        if isinstance(source, str):
            bindings.append(_bind(name, variable, places, source))
        else:
            values = source if isinstance(source, list | tuple) else [source] * len(places)
            checked = checked_values(replace(variable, name=name, size=len(places)), values)
            constants.update(zip(places, checked, strict=True))
    if not bindings:
        raise DetectorInputError("has no input that gets a channel")
    _refuse_namesakes(bindings, params)
    return bindings, constants


def _refuse_namesakes(bindings: Sequence[Binding], params: Mapping[str, Any]) -> None:
    """Beside another input for the speed, `Lead.Speed` is probably not the vehicle's own."""
    for one, other in combinations(bindings, 2):
        is_same = (one.channel, one.is_valid_flag, one.codes) == (other.channel, other.is_valid_flag, other.codes)
        if is_same and (by_name := [each.name for each in (one, other) if each.name not in params]):
            raise DetectorInputError(f"both {one.name} and {other.name} could be {one.channel}; {_advice(by_name[-1])}")


def _advice(name: str) -> str:
    return f'give --param "{name}=CHANNEL:UNIT", or a constant: --param "{name}=0". Channels: {", ".join(CHANNELS)}'


def _source_in(name: str) -> str | None:
    """What --param would say for an input whose name tells it, apart from the unit."""
    for channel in CHANNELS.values():
        for flag in ("valid", *channel.levels):
            if any(re.fullmatch(rf"(?:{_pattern(channel.name)})_{flag}", each) for each in spellings(name)):
                return f"{channel.name}:{flag}"
        units = quantities()[channel.name].units.factors
        if any(unit_in(each, _pattern(channel.name), units) is not None for each in spellings(name)):
            return channel.name
    return None


def _pattern(channel: str) -> str:
    return f"(?:vehicle_)?(?:{quantities()[channel].pattern})"


def _bind(name: str, variable: Variable, places: tuple[int, ...], source: str) -> Binding:
    channel, _, detail = (part.strip() for part in source.partition(":"))
    if channel not in CHANNELS:
        raise DetectorInputError(f"--param {name}: got the channel {channel!r}; {choices(channel, CHANNELS)}")
    binding = Binding(name=name, variable=variable, places=places, channel=channel)
    if detail == "valid":
        return replace(binding, is_valid_flag=True)
    if CHANNELS[channel].levels:
        return replace(binding, codes=_codes(name, variable, channel, detail))
    if variable.kind == "Boolean":
        raise DetectorInputError(
            f"input {name}: is Boolean, so it cannot hold {channel}; --param can give it {channel}:valid"
        )
    if not detail:
        return replace(binding, unit=_stated_unit(name, variable, channel))
    unit = typed_unit(channel, detail)
    if unit is None or unit.normalise:
        raise _unit_error(name, channel, f"got the unit {detail!r}")
    return replace(binding, unit=unit)


def _codes(name: str, variable: Variable, channel: str, detail: str) -> dict[int, float]:
    """The input's value at each level of a state. Only on and off go without saying, and not for an enumeration."""
    levels = CHANNELS[channel].levels
    if not detail and "on" in levels and variable.kind != "integer":
        detail = "on"
    if detail in levels:
        return {level: float(each == detail) for each, level in levels.items()}
    pairs = [found.groups() for part in detail.split(",") if (found := _CODE.fullmatch(part))]
    if len(pairs) != detail.count(",") + 1 or sorted(each for each, _ in pairs) != sorted(levels):
        cause = f"got {detail!r}" if detail else "names no codes"
        codes = ",".join(f"{each}={code}" for code, each in enumerate(sorted(levels, key=lambda each: each != "off")))
        flags = " or ".join(f"{channel}:{flag}" for flag in (*levels, "valid"))
        raise DetectorInputError(
            f'input {name}: {cause}; give its own, as in --param "{name}={channel}:{codes}", or a flag: {flags}'
        )
    return {levels[each]: checked_values(replace(variable, name=name), int(code))[0] for each, code in pairs}


def _stated_unit(name: str, variable: Variable, channel: str) -> Conversion:
    """From the unit that the code declares, or that ends the input's name. If both do, they must agree."""
    if variable.kind == "integer":  # in fixed-point code, speed_kph may count hundredths
        raise _unit_error(name, channel, "is an integer, so its unit must be that of one count, as in speed:0.01km/h")
    units = quantities()[channel].units.factors
    if not units:
        return Conversion()
    stated = {}
    if variable.unit == "1" and CHANNELS[channel].is_share:
        stated[variable.unit] = find_unit(channel, "fraction")
    elif variable.unit not in ("", "1", "-"):
        defined = typed_unit(channel, variable.si_unit) if variable.si_unit else None
        stated[variable.unit] = find_unit(channel, variable.unit) or defined
    if ending := unit_in(spellings(name)[0], ".+?", units):
        stated[ending] = find_unit(channel, ending)
    if not stated and name in _IN_ONE_USUAL_UNIT and name == channel:
        return Conversion()
    if not stated:
        raise _unit_error(name, channel, "names no unit")
    unit, *others = set(stated.values())
    if unit is None or others:
        raise _unit_error(name, channel, f"has the unit {' and '.join(map(repr, stated))}")
    return unit


def _unit_error(name: str, channel: str, cause: str) -> DetectorInputError:
    allowed = quantities()[channel].units.listed or "a number"
    return DetectorInputError(f'input {name}: {cause}; give --param "{name}={channel}:UNIT" ({allowed})')
