"""One run is about one version of a unit.

Where the unit file has a pattern for the version, that decides. Otherwise all that the unit says until it is ready
must stay the same, apart from what is plainly no version, and from numbers that change whenever the unit starts.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from ..scoring.checks import Check
from ..scoring.outcome import Outcome
from ..workers import Broken
from .spoilt import spoilt

Greet = Callable[[], Iterable[Mapping[str, Any]]]  # starts each board, and gives the diagnostics of that
Blank = tuple[str, int]  # a line without its numbers, and which of those
_STARTS, _LEAST_VALUES = 4, 3  # two values may be two images, which a board boots in turn
_NUMBER = re.compile(r"-?[\da-f]*\d[\da-f]*(?:[.:]\d+)*", re.IGNORECASE)
_ADVICE = 'if that is no other version, say where the version is, in the unit file: version = "firmware {value}"'
_NAMED = r"\b(?:{})\b[\s:=#]*(?:(?:number|no|nr|count|counter)\b[\s:=#.]*)?"
_NO_VERSION = re.compile(
    "|".join(
        [
            _NAMED.format("serial|s/?n|uid|uuid|mac|chip ?id") + r"(?!v\d|-)[\w:-]*\d[\w:-]*(?![\w.]*\.\d)",
            _NAMED.format(r"(?:re)?(?:boot|start|reset)(?:s|_?count|_?counter)?|pid|(?:free[ _])?heap")
            + r"\d+\b(?!\.\d)",
            _NAMED.format("uptime|temp|temperature|vbat|vcc|battery") + r"-?\d+(?:\.\d+)?",
            r"^\[ *(?:\d+|\d+\.\d{3,}|\d+:[\d:.,]+)\]",  # a log's time, as Linux and Zephyr write it
            r"^[EWIDV] \(\d+\)",  # and as ESP-IDF does
            r"^\[?(?:\d{4}-\d\d-\d\d[ T])?\d\d:\d\d:\d\d(?:[.,]\d+)?",  # and as a program on this machine does
            r"/dev/(?:pts/|tty)\w+|\S*[/\\]drowsebench-\S+|(?:127\.0\.0\.1|localhost):\d+",  # the ports of this drive
        ]
    ),
    re.IGNORECASE,
)


@dataclass(frozen=True)
class UnitVersion:
    lines: frozenset[str]  # the version alone, or else the banner
    is_matched: bool  # by the unit file's pattern

    def without(self, restless: Collection[Blank]) -> "UnitVersion":
        return replace(self, lines=frozenset(_blanked(line, restless) for line in self.lines))

    def beside(self, other: "UnitVersion") -> str:
        """In quotes, what this says and the other does not."""
        return repr(" / ".join(sorted(self.lines - other.lines))[:200]) if self.lines - other.lines else "nothing"

    def difference(self, other: "UnitVersion") -> str:
        words = f"{self.beside(other)} in place of {other.beside(self)}"
        return words if self.is_matched else f"{words}; {_ADVICE}"


def version_in(diagnostics: Mapping[str, Any]) -> UnitVersion:
    if version := diagnostics.get("version"):
        return UnitVersion(frozenset([version]), is_matched=True)
    lines = [_NO_VERSION.sub("*", line) for line in diagnostics.get("banner", "").splitlines()]
    if board := diagnostics.get("board"):
        lines = [re.sub(rf"(?<![\w.]){re.escape(board)}(?![\w.])", "*", line) for line in lines]
    return UnitVersion(frozenset(lines), is_matched=False)


def versions_of(outcomes: Mapping[int, Outcome | Broken]) -> dict[int, UnitVersion]:
    """Of the drives that finished, by their places."""
    return {
        place: version_in(each.diagnostics) for place, each in sorted(outcomes.items()) if isinstance(each, Outcome)
    }


def commonest(versions: Iterable[UnitVersion]) -> UnitVersion | None:
    return next((version for version, _ in Counter(versions).most_common(1)), None)


def restless_numbers(versions: Collection[UnitVersion], greet: Greet) -> set[Blank]:
    """Where banners differ, start the unit a few times. What keeps changing on one board is a reading or a count."""
    if len(set(versions)) < 2 or any(version.is_matched for version in versions):
        return set()
    values: dict[tuple[str | None, Blank], set[str]] = defaultdict(set)
    for said in (said for _ in range(_STARTS) for said in greet()):
        for line in version_in(said).lines:
            for place, number in enumerate(_NUMBER.findall(line)):
                values[said.get("board"), (_NUMBER.sub("*", line), place)].add(number)
    return {blank for (_, blank), seen in values.items() if len(seen) >= _LEAST_VALUES}


def _blanked(line: str, restless: Collection[Blank]) -> str:
    bare, places = _NUMBER.sub("*", line), count()
    return _NUMBER.sub(lambda number: "*" if (bare, next(places)) in restless else number[0], line)


def of_other_versions(outcomes: Mapping[int, Outcome | Broken]) -> dict[int, Broken]:
    """The drives in which the pattern matched another version than in most. They count as broken."""
    versions = versions_of(outcomes)
    usual = commonest(versions.values())
    broken = {}
    for place, outcome in outcomes.items():
        if usual and isinstance(outcome, Outcome) and (version := versions[place]).is_matched and version != usual:
            board = outcome.diagnostics.get("board")
            who = f"board {board}" if board else "the unit"
            cause = f"{who} ran another version than in other drives: {version.difference(usual)}"
            broken[place] = spoilt(outcome, cause)
    return broken


def banner_checks(outcomes: Mapping[int, Outcome | Broken], greet: Greet) -> list[Check]:
    """Banners that differ may be of one version, so their drives keep their figures. But the run cannot pass."""
    versions = list(versions_of(outcomes).values())
    restless = restless_numbers(versions, greet)
    versions = [version.without(restless) for version in versions]
    usual = commonest(versions)
    others = [version for version in versions if version != usual]
    if not (usual and others):
        return []
    detail = (
        f"the unit may have changed: at {len(others)} of {len(versions)} starts it said {others[0].difference(usual)}"
    )
    return [Check(name="one version of the unit", passed=False, detail=detail)]
