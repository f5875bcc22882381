"""The base of all that results.json holds, and how it shows in a terminal or a notebook."""

from collections.abc import Iterator, Mapping, Sequence
from html import escape
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict

Item = TypeVar("Item")
_LONGEST_FIELD = 100  # characters
_MOST_ITEMS = 6


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    def __repr_args__(self) -> Iterator[tuple[str | None, Any]]:
        """The fields that say something, with long ones cut short."""
        for name, value in self:
            if value not in (None, [], {}):
                yield name, value if len(repr(value)) <= _LONGEST_FIELD else _Elided(value)


class _Elided:
    def __init__(self, value: object) -> None:
        self._value = value

    def __repr__(self) -> str:
        if isinstance(self._value, list | dict):
            return f"<{len(self._value)} items>"
        return f"{repr(self._value)[:_LONGEST_FIELD]}..."


class Tabular:
    """A value that shows as a title over a short table."""

    def _shown(self) -> tuple[str, Sequence[Sequence[str]]]:
        """The title, and the rows with the headings first."""
        raise NotImplementedError

    def __repr__(self) -> str:
        title, rows = self._shown()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join([title, *("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)])

    def __str__(self) -> str:
        return repr(self)

    def _repr_html_(self) -> str:
        title, rows = self._shown()
        lines = [
            "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row) + "</tr>"
            for row, tag in zip(rows, ["th", *["td"] * len(rows)], strict=False)
        ]
        return f"<p>{escape(title)}</p><table>{''.join(lines)}</table>"


class ShortList(list[Item]):
    """A list that shows only its first items."""

    def __repr__(self) -> str:
        more = [f"... {len(self) - _MOST_ITEMS} more"] if len(self) > _MOST_ITEMS else []
        return "[" + ",\n ".join([*map(repr, self[:_MOST_ITEMS]), *more]) + "]"


class Groups(Tabular, dict[str, Item]):
    """The figures of each scenario or world, which show as a row each."""

    def _shown(self) -> tuple[str, list[list[str]]]:
        names = ("episodes", "in_time_rate", "false_alarms_per_hour")
        summaries = {key: vars(group)["summary"] for key, group in self.items()}
        rows = [[key, *(short_number(each[name]) for name in names)] for key, each in summaries.items()]
        return f"A dict of {len(self)}, by name", [["", *names], *rows]


def metric_rows(columns: Mapping[str, Mapping[str, Any]], names: Sequence[str]) -> list[list[str]]:
    """A row for each of these metrics that the first column has, under the columns' headings."""
    first = next(iter(columns.values()))
    filled = {heading: column for heading, column in columns.items() if column}
    shown = [name for name in names if first.get(name) is not None]
    return [["", *filled], *([name, *(short_number(each.get(name)) for each in filled.values())] for name in shown)]


def short_number(value: float | tuple[float | None, float | None] | None) -> str:
    """Of a number or an interval, whose end is None where it is a miss."""
    if isinstance(value, tuple):
        return " to ".join("missed" if end is None else short_number(end) for end in value)
    if value is None:
        return ""
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"
