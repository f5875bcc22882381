"""What the user tells the bench about recordings that do not speak for themselves."""

import io
import math
from dataclasses import dataclass
from pathlib import Path

from ....scenarios import InputError, seconds
from .columns import Mapped


@dataclass(frozen=True)
class Reading:
    columns: tuple[str, ...] = ()  # each as "steering=wheel:deg"
    rate_hz: float | None = None  # of a file without times
    kss: Path | None = None
    encoding: str = "utf-8-sig"
    span: str | None = None  # as "20min:50min"; either end may be left out

    def __post_init__(self) -> None:
        if self.rate_hz is not None and not 0 < self.rate_hz < math.inf:
            raise InputError(f"--rate: got {self.rate_hz:g}; allowed: samples a second, more than 0")
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding)
        except LookupError:
            raise InputError(f"--encoding: got {self.encoding!r}; allowed: a name such as cp1252 or gbk") from None

    @property
    def mappings(self) -> list[Mapped]:
        return [Mapped.parse(text) for text in dict.fromkeys(self.columns)]

    def span_s(self, name: str, duration_s: float) -> tuple[int, float]:
        """The start and end of the part in use, in a recording that lasts `duration_s`."""
        first, colon, last = (":" if self.span is None else self.span).partition(":")
        try:
            start_s, end_s = seconds(first.strip() or 0), seconds(last.strip() or duration_s)
        except ValueError:
            colon = ""
        if not colon:
            raise InputError(f"--span: got {self.span!r}; allowed: FROM:TO, such as 20min:1h, 90: or :30min")
        start_s, end_s = math.ceil(start_s), min(end_s, duration_s)
        if self.span is not None and not 0 <= start_s <= end_s - 1:
            raise InputError(
                f"{name}: --span: got {self.span!r}; allowed: a second or more of the {duration_s:g} s that it lasts"
            )
        return start_s, end_s
