"""Which of a file's columns or signals is which channel, by its name or by the user's --column."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ....pipeline import CHANNELS
from ....scenarios import InputError
from ....scenarios.files import choices
from ....scenarios.tables.cells import plain, unit_in
from .units import QUANTITIES, Conversion, find_unit, typed_unit


@dataclass(frozen=True)
class Mapped:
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
        if quantity not in QUANTITIES:
            raise InputError(f"--column: got {quantity!r}; {choices(quantity, QUANTITIES)}")
        name, colon, written = label.rpartition(":")
        if not colon or not written:
            return cls(quantity, label.removesuffix(":"), None)
        if not (unit := typed_unit(quantity, written)):
            allowed = QUANTITIES[quantity].listed or "a waveform, not a rate"
            raise InputError(f"--column {text}: got the unit {written!r}; allowed: {allowed}")
        return cls(quantity, name.strip(), unit)

    def places(self, labels: Sequence[str]) -> list[int]:
        """By its very name; else by that in any case, or without its unit; else by number, from 1."""
        for spelt in (str.strip, plain, lambda label: plain(label.split("(")[0].split("[")[0])):
            if found := [
                at for at, label in enumerate(labels) if spelt(label) in {self.label, plain(self.label)} - {""}
            ]:
                return found
        return [int(self.label) - 1] if self.label.isdecimal() and 0 < int(self.label) <= len(labels) else []


@dataclass(frozen=True)
class Choice:
    index: int
    unit: Conversion | None  # None only for time, which may be written as a clock
    mapped: Mapped | None


def is_known(label: str, mappings: Sequence[Mapped]) -> bool:
    named = any(not each.label.isdecimal() and each.places([label]) for each in mappings)
    return named or any(_own_unit(label, quantity) is not None for quantity in QUANTITIES)


def choose(
    path: Path, labels: Sequence[str], units: Sequence[str], mappings: Sequence[Mapped], among: Collection[str]
) -> dict[str, Choice]:
    """A mapped channel is not also looked for by name. Time is, since each of several files has its own."""
    given = [(each, index) for each in mappings if each.quantity in among for index in each.places(labels)]
    chosen = {}
    for quantity in among:
        found: list[tuple[Mapped | None, int]] = [pair for pair in given if pair[0].quantity == quantity]
        spoken_for = any(each.quantity == quantity and (quantity != "time" or not each.label) for each in mappings)
        if not found and not spoken_for:
            free = [at for at in range(len(labels)) if all(at != index for _, index in given)]
            named = [at for at in free if _own_unit(labels[at], quantity) is not None]
            found = [(None, at) for at in [at for at in named if plain(labels[at]).startswith(quantity)] or named]
        if quantity == "time" and len(found) > 1:
            found = [pair for pair in found if plain(labels[pair[1]]) == "time_s"] or found
        if len(found) > 1:
            first, second = (f"{labels[index]!r} (number {index + 1})" for _, index in found[:2])
            raise InputError(
                f"{path}: both {first} and {second} could be {quantity}; pick one: --column {quantity}=NUMBER"
            )
        for mapped, index in found:
            unit = (mapped and mapped.unit) or _stated(path, quantity, labels[index], units[index])
            chosen[quantity] = Choice(index, unit, mapped)
    return chosen


def no_unit(path: Path, quantity: str, label: str, cause: str) -> InputError:
    fix = f'--column "{quantity}={label.strip()}:UNIT" ({QUANTITIES[quantity].listed or "any but a rate"})'
    return InputError(
        f"{path}: {label.strip()}: {cause}; give {fix}"
        + f", or leave it out: --column {quantity}=" * (quantity != "time")
    )


def _own_unit(label: str, quantity: str) -> str | None:
    return unit_in(label, QUANTITIES[quantity].names, QUANTITIES[quantity].units or ("au", "mv", "v"))


def _stated(path: Path, quantity: str, label: str, beside: str) -> Conversion | None:
    """The unit that the file states. Only a channel's own name, as in a plain recording, stands for one."""
    names = {_own_unit(label, quantity) or unit_in(label, ".+?", QUANTITIES[quantity].units) or "", plain(beside)} - {
        ""
    }
    units = {find_unit(quantity, name) for name in names}
    if len(units) == 1 and None not in units:
        return units.pop()
    if quantity == "time":
        return None
    if not names and (not QUANTITIES[quantity].units or (quantity in CHANNELS and plain(label) == quantity)):
        return Conversion()
    raise no_unit(path, quantity, label, f"got the unit {' and '.join(sorted(names))}" if names else "names no unit")
