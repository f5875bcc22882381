"""Which of a file's columns or signals is which channel, by its name or by the user's --column."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ....pipeline.beats import BEATS
from ....scenarios import InputError
from ....scenarios.files import choices
from ....scenarios.tables.cells import OTHER_ENCODING, UNDECODED, plain, plain_unit, unit_in
from .flaws import about_channel
from .heart_columns import BEAT_SOURCES, beat_columns
from .states import SIDES
from .units import Conversion, Quantity, find_unit, quantities, typed_unit

_WAVEFORM_UNITS = ("au", "mv", "v", "percent")  # those that may end a heading without brackets, as in ppg_mv


@dataclass(frozen=True)
class ColumnOption:
    """One --column. An empty `label` leaves the channel out."""

    quantity: str
    label: str
    unit: Conversion | None

    @classmethod
    def parse(cls, text: str) -> Self:
        quantity, equals, label = (part.strip() for part in text.partition("="))
        if not equals:
            raise InputError(f"--column: got {text!r}; allowed: CHANNEL=NAME:UNIT, such as steering=wheel:deg")
        quantity = "time" if plain(quantity) == "time_s" else plain(quantity)
        if quantity not in quantities():
            raise InputError(f"--column: got {quantity!r}; {choices(quantity, quantities())}")
        name, colon, written = label.rpartition(":")
        if not colon or not written or written.endswith((")", "]")):  # the last is a heading such as Time (mm:ss)
            return cls(quantity, label.removesuffix(":"), None)
        if not (unit := typed_unit(quantity, written)):
            allowed = quantities()[quantity].units.listed or "a waveform, not a rate"
            raise InputError(f"--column {text}: got the unit {written!r}; allowed: {allowed}")
        return cls(quantity, name.strip(), unit)

    def indexes_in(self, labels: Sequence[str]) -> list[int]:
        """The columns that this option names: exactly; else in any case, or without their unit; else by number."""
        wanted = {self.label, plain(self.label)} - {""}
        for spelling in (str.strip, plain, _without_unit):
            if found := [index for index, label in enumerate(labels) if spelling(label) in wanted]:
                return found
        return [int(self.label) - 1] if self.label.isdecimal() and 0 < int(self.label) <= len(labels) else []


@dataclass(frozen=True, kw_only=True)
class ChosenColumn:
    index: int
    unit: Conversion | None  # None only for time, which may be written as a clock
    option: ColumnOption | None  # None if it was found by its name


def is_known(label: str, options: Sequence[ColumnOption]) -> bool:
    """Whether this heading is that of a quantity, or one that an option names."""
    named = any(not each.label.isdecimal() and each.indexes_in([label]) for each in options)
    return named or any(_unit_in_heading(label, each) is not None for each in quantities().values())


def choose_columns(
    path: Path, labels: Sequence[str], units: Sequence[str], options: Sequence[ColumnOption], among: Collection[str]
) -> dict[str, ChosenColumn]:
    """The column for each quantity of `among` that the file has."""
    mapped = [(each, index) for each in options if each.quantity in among for index in each.indexes_in(labels)]
    unmapped = {index: label for index, label in enumerate(labels) if all(index != taken for _, taken in mapped)}
    chosen: dict[str, ChosenColumn] = {}
    for quantity in among:
        found: list[tuple[ColumnOption | None, int]] = [pair for pair in mapped if pair[0].quantity == quantity]
        if not found and _may_be_found_by_name(quantity, options):
            if quantity in BEAT_SOURCES:
                named = beat_columns(quantity, unmapped, units, [*chosen, *(each.quantity for each, _ in mapped)])
            else:
                named = _found_by_name(quantity, unmapped, units)
            found = [(None, index) for index in named]
        if quantity == "time" and len(found) > 1:
            found = [(option, index) for option, index in found if plain(labels[index]) == "time_s"] or found
        with about_channel(quantity):
            if len(found) > 1:
                first, second = (f"{labels[index]!r} (number {index + 1})" for _, index in found[:2])
                raise InputError(
                    f"{path}: both {first} and {second} could be {quantity}; pick one: --column {quantity}=NUMBER"
                )
            for option, index in found:
                unit = (option and option.unit) or _stated_unit(path, quantity, labels[index], units[index])
                chosen[quantity] = ChosenColumn(index=index, unit=unit, option=option)
    return chosen


def unit_error(path: Path, quantity: str, label: str, cause: str) -> InputError:
    allowed = quantities()[quantity].units.listed or "any but a rate"
    message = f'{path}: {label.strip()}: {cause}; give --column "{quantity}={label.strip()}:UNIT" ({allowed})'
    if quantity != "time":
        message += f", or leave it out: --column {quantity}="
    return InputError(message)


def _may_be_found_by_name(quantity: str, options: Sequence[ColumnOption]) -> bool:
    """Not if an option is about it. Time may be unless it is left out, since each of several files has its own."""
    about_it = [each for each in options if each.quantity == quantity]
    if quantity == "indicator" or quantity in SIDES:  # an option about one form settles the other
        other_form = SIDES if quantity == "indicator" else ("indicator",)
        about_it += [each for each in options if each.quantity in other_form]
    if quantity in BEAT_SOURCES:
        about_it += [each for each in options if each.quantity == BEATS]
    return all(each.label for each in about_it) if quantity == "time" else not about_it


def _found_by_name(name: str, labels: dict[int, str], units: Sequence[str]) -> list[int]:
    """The indexes of the headings that name the quantity, in a unit that it can have if any does.

    Its own name goes before its aliases, and those before a fallback, which is taken only if it leaves no doubt.
    """
    quantity = quantities()[name]

    def matching(pattern: str) -> list[int]:
        return [index for index, label in labels.items() if _unit_in_heading(label, quantity, pattern) is not None]

    def usable(indexes: list[int]) -> list[int]:
        return [index for index in indexes if name == "time" or _conversion(name, labels[index], units[index])]

    named = matching(quantity.pattern)
    if not usable(named):
        fallbacks = (usable(matching(pattern)) for pattern in quantity.fallbacks)
        named = next((found for found in fallbacks if len(found) == 1), named)
    named = usable(named) or named
    return [index for index in named if plain(labels[index]).startswith(name)] or named


def _without_unit(label: str) -> str:
    return plain(label.split("(")[0].split("[")[0])


def _unit_in_heading(label: str, quantity: Quantity, pattern: str = "") -> str | None:
    """The unit that the heading gives, or "" if it gives none. None if it is not a heading of this quantity."""
    pattern = pattern or "|".join([quantity.pattern, *quantity.fallbacks])
    return unit_in(label, pattern, quantity.units.factors or _WAVEFORM_UNITS)


def _spellings(quantity: Quantity, label: str, beside: str) -> set[str]:
    """The units that the file states, in a heading or beside it."""
    in_heading = _unit_in_heading(label, quantity) or unit_in(label, ".+?", quantity.units.factors) or ""
    return {in_heading, plain_unit(beside)} - {""}


def _conversion(name: str, label: str, beside: str) -> Conversion | None:
    """From the unit that the file states. None if that is not one of the quantity's, or is needed and missing."""
    quantity = quantities()[name]
    if spellings := _spellings(quantity, label, beside):
        conversions = {find_unit(name, spelling) for spelling in spellings}
        return conversions.pop() if len(conversions) == 1 else None
    may_be_bare = not quantity.units.factors or quantity.units.may_be_bare or plain(label) in quantity.own_headings
    return Conversion(assumed=True) if may_be_bare else None


def _stated_unit(path: Path, name: str, label: str, beside: str) -> Conversion | None:
    if (unit := _conversion(name, label, beside)) or name == "time":
        return unit
    if UNDECODED in label + beside:
        raise InputError(f"{path}: {label.strip()}: its unit is in another encoding; {OTHER_ENCODING}")
    spellings = " and ".join(sorted(_spellings(quantities()[name], label, beside)))
    raise unit_error(path, name, label, f"got the unit {spellings}" if spellings else "names no unit")
