"""The manual's tables of traits and constants.

`python -m drowsebench.scenarios.world.manual docs/model.md` writes them anew.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

from pydantic.fields import FieldInfo

from ..driver import Driver
from ..quantities import Draw
from . import DEFAULT_WORLD
from .constants import USUAL_SOURCES, Constants, Row

MARK = "<!-- The rest of this page is generated: python -m drowsebench.scenarios.world.manual docs/model.md -->"


def with_current_tables(page: str) -> str:
    """The page, with the tables of the drivers and of the default world in place of all that follows the mark."""
    blocks = [block for name, section in DEFAULT_WORLD for block in _section(name, section)]
    return "\n\n".join([page[: page.index(MARK)] + MARK, "### Drivers", _traits(), "### Constants", *blocks]) + "\n"


def _traits() -> str:
    lines = ["| Trait | Default | Standing | Meaning |", "|---|---|---|---|"]
    for name, value in Driver():
        field = Driver.model_fields[name]
        if isinstance(value, Draw):
            default = f"{value.kind} {_numbers(value.parameters, ', ')}"
        else:
            default = "see meaning" if value is None else f"{value:g}"
        lines.append(f"| `{name}` | {default} | {_declared(field)['standing']} | {field.description} |")
    return "\n".join(lines)


def _section(path: str, section: Constants) -> Iterator[str]:
    """Blocks of Markdown for a section, and then for the sections within it."""
    fields = type(section).model_fields
    constants = {name: value for name, value in section if not isinstance(value, Constants)}
    yield f"#### `{path}`"
    yield str(section.__doc__)
    lines = ["| Name | Value | Standing | Meaning and source |", "|---|---|---|---|"]
    for name, value in constants.items():
        field = fields[name]
        lines.append(f"| `{name}` | {_value(value, field)} | {_declared(field)['standing']} | {_meaning(field)} |")
    yield "\n".join(lines)
    for row in dict.fromkeys(type(value) for value in constants.values() if isinstance(value, Row)):
        lines = ["| In those rows | Meaning |", "|---|---|"]
        for name, field in row.model_fields.items():
            unless_given = "" if field.is_required() else f"; {field.default:g} unless given"
            lines.append(f"| `{name}` | {field.description}{unless_given} |")
        yield "\n".join(lines)
    for name, value in section:
        if isinstance(value, Constants):
            yield from _section(f"{path}.{name}", value)


def _value(value: Any, field: FieldInfo) -> str:
    if isinstance(value, Row):
        columns = type(value).model_fields
        given = [(name, number) for name, number in value if number != columns[name].default]
        return ", ".join(f"`{name}` {_value(number, columns[name])}" for name, number in given)
    if isinstance(value, tuple) and isinstance(value[0], tuple):
        levels, numbers = zip(*value, strict=True)
        return f"{_numbers(numbers, ', ')} at KSS {_numbers(levels, ', ')}"
    return f"{_numbers(value if isinstance(value, tuple) else (value,), ' to ')} {_declared(field)['unit']}".strip()


def _numbers(numbers: tuple[float, ...], separator: str) -> str:
    return separator.join(f"{number:.10g}" for number in numbers)


def _meaning(field: FieldInfo) -> str:
    sentences = [field.description] if field.description else []
    if (source := _declared(field)["source"]) not in USUAL_SOURCES.values():
        sentences.append(f"*{source}*")
    return ". ".join(sentences)


def _declared(field: FieldInfo) -> dict[str, str]:
    """The unit of a field, and its standing and source unless it is a row's."""
    return cast(dict[str, str], field.json_schema_extra)


if __name__ == "__main__":
    file = Path(sys.argv[1])
    file.write_text(with_current_tables(file.read_text(encoding="utf-8")), encoding="utf-8")
