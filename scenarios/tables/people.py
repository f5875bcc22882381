"""The columns that say whose a table is, and of which drive. One file is one person's drive."""

import re

import numpy as np

from .cells import EMPTY, Column, plain
from .sheets import Sheet

_OF_WHOM = "(_?(id|identifier|no|nr|num|number|code|name|label))?"
_WHO = "participant|ppt|subject|subj?|person|driver|proband|teilnehmer|patient|volunteer|respondent|user|pid|vpn?"
_PERSON = rf"({_WHO}){_OF_WHOM}"
_DRIVE = rf"(session|drive|trip|recording){_OF_WHOM}"
_NOBODY = (  # what recorders and anonymisers fill in, and what a column `driver` holds that says who is in control
    r"x[x_]+|00+|anon[a-z]*|unknown|none|n_?a|no_?name|(patient|subject)?_?(id|name|code)?|test|default|admin.*|eeg"
    r"|true|false|manual|human|auto(mat|nom|pilot)?(ed|ic|ion|ous)?"
)
_MOST_NAMES = 0.01  # of the samples: a column with more values than this is a signal
_ONE_PERSON = "a file is one person's drive, so give each their own, or rename a column that means something else"


def person_in(sheet: Sheet, are_ratings: bool) -> str | None:
    """Whose ratings or alarms these are, if a column says so. A table of several people is refused."""
    for column in _columns(sheet, "id|name" if are_ratings else "id"):
        if not column.cells.is_unique:  # or it numbers the rows
            _only_name(column, _ONE_PERSON)
    return _first([_only_name(column, _ONE_PERSON) for column in _columns(sheet, _PERSON)])


def person_among_samples(sheet: Sheet, times: Column | None) -> str | None:
    """As `person_in`, but among samples such a heading may also be that of a signal, as `PID` and `person` are."""
    share_times = times is None or not times.cells.is_unique
    for column in _columns(sheet, "id") if share_times else []:
        if not column.cells.is_unique:
            _only_name(column, _ONE_PERSON)
    columns = [each for each in _columns(sheet, _PERSON) if not _is_signal(each, share_times)]
    return _first([_only_name(column, _ONE_PERSON) for column in columns])


def check_one_drive(sheet: Sheet, may_follow: bool) -> None:
    """Refuse rows of several sessions, unless these `may_follow` each other on one time axis and do so."""
    for column in _columns(sheet, _DRIVE):
        if not may_follow or _comes_back(column):
            _only_name(column, "a file is one drive, so give each its own, or rename that column")


def are_same_person(name: str, other: str) -> bool:
    """Files spell one person in several ways, as P07, 7 and P07_night2. Where both have numbers, the first decide."""
    numbers, others = ([int(digits) for digits in re.findall(r"\d{1,18}", each)] for each in (name, other))
    shared = min(len(numbers), len(others))
    return numbers[:shared] == others[:shared] if shared else plain(name) == plain(other)


def is_nobody(name: str) -> bool:
    """Whether this only fills the place of a name."""
    return re.fullmatch(_NOBODY, plain(name)) is not None


def _columns(sheet: Sheet, pattern: str) -> list[Column]:
    return [
        sheet.columns([at])[0] for at, heading in enumerate(sheet.headings) if re.fullmatch(pattern, plain(heading))
    ]


def _first(names: list[str | None]) -> str | None:
    return next((name for name in names if name and not is_nobody(name)), None)


def _is_signal(column: Column, share_times: bool) -> bool:
    names = column.cells.unique()
    if len(names) > max(2, _MOST_NAMES * len(column.cells)) or (_comes_back(column) and not share_times):
        return True
    return all(is_nobody(str(name)) for name in names)


def _comes_back(column: Column) -> bool:
    """Whether a value returns after another."""
    return bool((np.diff(column.cells.factorize()[0]) < 0).any())


def _only_name(column: Column, way_out: str) -> str | None:
    names = {cell: _name(cell) for cell in column.cells.unique()}
    first = next(filter(None, names.values()), None)
    if others := [cell for cell, name in names.items() if first and name and name.casefold() != first.casefold()]:
        column.require(~column.cells.isin(others), f"only {first}, as in the rows above: {way_out}")
    return first


def _name(cell: object) -> str:
    name = f"{cell:.15g}" if isinstance(cell, float) else str(cell).strip()
    return "" if name in EMPTY else name
