"""The column that says whose a table is. One file is one person's drive."""

import re

from .cells import plain, stripped
from .sheets import Sheet

_HEADING = (
    r"(participant|subject|subj|person|driver|proband|patient|volunteer|pid|vpn?)(_?(id|no|nr|num|number|code|name))?"
)


def person_in(sheet: Sheet) -> str | None:
    """Whose rows these are, if a column says so. A table of several people is refused."""
    person = None
    for index, heading in enumerate(sheet.headings):
        if not re.fullmatch(_HEADING + "|id", plain(heading)):
            continue
        (column,) = sheet.columns([index])
        names = {cell: _name(cell) for cell in column.cells.unique()}
        people = stripped(column.cells.map(names)) if len(set(names.values())) > 1 else None
        if plain(heading) == "id" and (people is None or people.is_unique):
            continue  # it may well number the rows, or the device
        if people is not None and people.notna().any():
            first = people.dropna().iloc[0]
            allowed = f"only {first}, as in the rows above: a file is one person's drive, so give each their own"
            column.require((people.str.casefold() == first.casefold()).fillna(True), allowed)
        person = person or next(filter(None, names.values()), None)
    return person


def are_same_person(name: str, other: str) -> bool:
    """Files spell one person in several ways, such as P07 and 7. So where both names have numbers, those decide."""
    numbers, others = ([int(digits) for digits in re.findall(r"\d{1,18}", each)] for each in (name, other))
    return numbers == others if numbers and others else plain(name) == plain(other)


def _name(cell: object) -> str:
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell).strip()
