"""The drivers' traits and a world's constants as commented TOML, which is what `drowsebench constants` prints."""

import json
import textwrap
from collections.abc import Iterator
from typing import Any, cast

from pydantic.fields import FieldInfo

from ..driver import Driver
from ..files import InputError, Section
from ..quantities import Draw
from . import DEFAULT_WORLD, World
from .constants import USUAL_SOURCES, Constants, Row

_WIDTH = 100


def listing(world: World, section: str | None = None) -> str:
    """One section with those within it, or all. `driver` can be pasted into a scenario, and the rest into a world."""
    sections, usual = ({"driver": Driver(), **dict(_sections_within(each))} for each in (world, DEFAULT_WORLD))
    if section is not None and section not in sections:
        raise InputError(f"SECTION: got {section!r}; allowed: {', '.join(sections)}")
    paths = [path for path in sections if section is None or f"{path}.".startswith(f"{section}.")]
    return "\n\n".join("\n".join(_table(path, sections[path], usual[path])) for path in paths)


def _sections_within(parent: Constants, prefix: str = "") -> Iterator[tuple[str, Section]]:
    for name, value in parent:
        if isinstance(value, Constants):
            yield prefix + name, value
            yield from _sections_within(value, f"{prefix}{name}.")


def _table(path: str, section: Section, usual: Section) -> Iterator[str]:
    """The lines of a section: what it is, what the keys of its rows mean, and each value under its meaning."""
    values = {name: value for name, value in section if not isinstance(value, Constants)}
    yield f"[{path}]"
    yield _comment(" ".join(str(section.__doc__).split()))
    for row in dict.fromkeys(type(value) for value in values.values() if isinstance(value, Row)):
        yield _comment("The keys within braces:")
        for name, field in row.model_fields.items():
            unless_given = "" if field.is_required() else f"; {field.default:g} unless given"
            yield _comment(f"  {name}: {_meaning(field)}{unless_given}")
    for name, value in values.items():
        field = type(section).model_fields[name]
        yield ""
        yield _comment(_description(field, value))
        if value != (usual_value := getattr(usual, name)):
            yield _comment(f"That standing is of {_toml(usual_value)}, which this world changes.")
        yield f"# {name} is drawn unless given" if value is None else f"{name} = {_toml(value)}"


def _description(field: FieldInfo, value: object) -> str:
    declared = _declared(field)
    standing = declared["standing"].capitalize()
    if (source := declared.get("source")) and source not in USUAL_SOURCES.values():
        standing += f": {source}"
    is_curve = isinstance(value, tuple) and isinstance(value[0], tuple)
    sentences = [_meaning(field), "Points of [KSS, value]" if is_curve else "", standing]
    return " ".join(f"{sentence}." for sentence in sentences if sentence)


def _meaning(field: FieldInfo) -> str:
    unit = _declared(field).get("unit")
    return f"{field.description or ''} ({unit})".strip() if unit else field.description or ""


def _toml(value: Any) -> str:
    if isinstance(value, Draw):
        return f"{{ {value.kind} = {_toml(value.parameters)} }}"
    if isinstance(value, Row):
        given = [f"{name} = {_toml(number)}" for name, number in value if name in value.model_fields_set]
        return f"{{ {', '.join(given)} }}"
    return json.dumps(value)


def _comment(text: str) -> str:
    return textwrap.fill(text, _WIDTH, initial_indent="# ", subsequent_indent="#   ")


def _declared(field: FieldInfo) -> dict[str, str]:
    """What a field has of unit, standing and source."""
    return cast(dict[str, str], field.json_schema_extra)
