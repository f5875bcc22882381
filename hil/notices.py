"""What a reader must know before trusting the figures of a drive."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Notice:
    text: str
    idle_fault: str | None = None  # the kind of fault that tested nothing, if that is what it tells

    @classmethod
    def of_idle_fault(cls, kind: str, why: str, line: str | None = None) -> Self:
        where = f" on {line}" if line else ""
        return cls(f"{kind} tested nothing{where}: {why}", idle_fault=kind)


def as_diagnostics(notices: Sequence[Notice]) -> dict[str, list[str]]:
    """The entries that hold these notices in a drive's diagnostics."""
    return {
        "notices": [notice.text for notice in notices],
        "idle_faults": list(dict.fromkeys(notice.idle_fault for notice in notices if notice.idle_fault)),
    }
