"""What the user tells the bench about recordings that do not speak for themselves."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Reading:
    columns: tuple[str, ...] = ()  # each as "steering=wheel:deg"
    rate_hz: float | None = None  # of a file without times
    kss: Path | None = None
    encoding: str = "utf-8-sig"
    span: str | None = None  # as "20min:50min"; either end may be left out
