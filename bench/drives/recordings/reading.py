"""What the user tells the bench about recordings that do not speak for themselves."""

import io
import math
import os
import re
from dataclasses import dataclass, fields
from pathlib import Path

from ....scenarios import InputError, seconds
from .columns import ColumnOption
from .dbc_options import DbcOption

_ALWAYS_HASHED = ("columns", "rate_hz", "kss", "encoding", "span")  # stored hashes hold these, even at their defaults


@dataclass(frozen=True)
class Reading:
    """How to read recordings: their columns, rate, ratings and clocks."""

    columns: tuple[str, ...] = ()  # each as "steering=wheel:deg"
    rate_hz: float | None = None  # of a file without times
    kss: str | Path | float | None = None  # a file of ratings, or one rating for all of every recording
    encoding: str = "utf-8-sig"
    span: str | None = None  # as "20min:50min"; either end may be left out
    clocks: str | None = None  # "together", if the files began so whatever they say; or local time's lead, as "+01:00"
    dbc: tuple[str, ...] = ()  # of a CAN log, each as "car.dbc", "2=car.dbc" or "unit.toml"

    def __post_init__(self) -> None:
        given = [self.dbc] if isinstance(self.dbc, str | os.PathLike) else self.dbc or ()
        object.__setattr__(self, "dbc", tuple(map(str, given)))
        if self.kss is not None:
            object.__setattr__(self, "kss", rating_or_file(self.kss))
        if self.rate_hz is not None and not 0 < self.rate_hz < math.inf:
            raise InputError(f"--rate: got {self.rate_hz:g}; allowed: samples a second, more than 0")
        if self.clocks not in (None, "together") and self.utc_offset_s is None:
            raise InputError(f"--clocks: got {self.clocks!r}; allowed: together, or a time zone such as +01:00")
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding)
        except LookupError:
            raise InputError(f"--encoding: got {self.encoding!r}; allowed: a name such as cp1252 or gbk") from None

    @property
    def utc_offset_s(self) -> float | None:
        match = re.fullmatch(r"([-+])(0?\d|1[0-4])(?::([0-5]\d))?", self.clocks or "")
        return float(f"{match[1]}{3600 * int(match[2]) + 60 * int(match[3] or 0)}") if match else None

    @property
    def kss_file(self) -> Path | None:
        return self.kss if isinstance(self.kss, Path) else None

    @property
    def constant_kss(self) -> float | None:
        return self.kss if isinstance(self.kss, float) else None

    @property
    def hashed_text(self) -> str:
        """These options as a recording's hash covers them. A field that is new, and at its default, changes no hash."""
        values = vars(self) | {"kss": self.constant_kss}  # a file of ratings counts by its content, not its name
        values["dbc"] = tuple((each.bus, each.digest) for each in map(DbcOption.parse, self.dbc))  # and so does a DBC
        names = [each.name for each in fields(self) if each.name in _ALWAYS_HASHED or values[each.name] != each.default]
        return f"Reading({', '.join(f'{name}={values[name]!r}' for name in names)})"

    @property
    def mappings(self) -> list[ColumnOption]:
        return [ColumnOption.parse(text) for text in dict.fromkeys(self.columns)]

    def span_s(self, name: str, duration_s: float) -> tuple[int, float]:
        """The start and end of the part in use, in a recording that lasts `duration_s`."""
        first, colon, last = (":" if self.span is None else self.span).partition(":")
        try:
            start_s, end_s = seconds(first.strip() or 0), seconds(last.strip() or duration_s)
        except ValueError:
            colon = ""
        if not colon:
            raise InputError(f"--span: got {self.span!r}; allowed: FROM:TO, such as 20min:1h, 90: or :30min")
        start_s = math.ceil(start_s)
        end_s = min(end_s, duration_s)
        if self.span is not None and not 0 <= start_s <= end_s - 1:
            raise InputError(
                f"{name}: --span: got {self.span!r}; allowed: a second or more of the {duration_s:g} s that it lasts"
            )
        return start_s, end_s


def rating_or_file(given: str | Path | float) -> float | Path:
    """What --kss names. A number, or text that is one, is a constant rating; anything else is a file."""
    if isinstance(given, os.PathLike) or (isinstance(given, str) and not _is_number(given)):
        path = Path(given)
        return path.absolute() if _is_number(str(path)) else path  # Path drops the ./ that a replay would need
    if isinstance(given, str) and Path(given).is_file():
        raise InputError(
            f"--kss: {given} is both a rating and a file here; write ./{given} for the file, "
            f"or {float(given):.2f} for the rating"
        )
    if not 1 <= float(given) <= 9:
        raise InputError(f"--kss: got {given}; allowed: a rating from 1 to 9, or a file of time_s,kss")
    return float(given)


def _is_number(text: str) -> bool:
    return re.fullmatch(r"-?\d+(\.\d*)?", text) is not None
