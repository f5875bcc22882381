"""The column that says whose a table is. One file is one person's drive."""

import re

from .cells import EMPTY, Column, plain
from .sheets import Sheet

_WHO = "participant|ppt|subject|subj?|person|driver|proband|teilnehmer|patient|volunteer|user|pid|vpn?"
_HEADING = rf"({_WHO})(_?(id|no|nr|num|number|code|name))?"


def person_in(sheet: Sheet, sample_times: Column | None = None) -> str | None:
    """Whose rows these are, if a column says so. A table of several people is refused.

    A bare `ID` may number rows or events instead. Among samples, it means people only if these share their times.
    """
    person = None
    for index, heading in enumerate(sheet.headings):
        if re.fullmatch(_HEADING, plain(heading)):
            person = _only_name(*sheet.columns([index])) or person
        elif plain(heading) == "id" and (sample_times is None or not sample_times.cells.is_unique):
            (column,) = sheet.columns([index])
            if not column.cells.is_unique:
                _only_name(column)
    return person


def _only_name(column: Column) -> str | None:
    names = {cell: _name(cell) for cell in column.cells.unique()}
    first = next(filter(None, names.values()), None)
    if others := [cell for cell, name in names.items() if first and name and name.casefold() != first.casefold()]:
        way_out = "a file is one person's drive, so give each their own, or rename a column that means something else"
        column.require(~column.cells.isin(others), f"only {first}, as in the rows above: {way_out}")
    return first


def are_same_person(name: str, other: str) -> bool:
    """Files spell one person in several ways, such as P07 and 7. So where both names have numbers, those decide."""
    numbers, others = ([int(digits) for digits in re.findall(r"\d{1,18}", each)] for each in (name, other))
    return numbers == others if numbers and others else plain(name) == plain(other)


def _name(cell: object) -> str:
    name = f"{cell:.15g}" if isinstance(cell, float) else str(cell).strip()
    return "" if name in EMPTY else name
