"""What only the files of a drive together can tell: whose they are, and what a rating's `05:10` means."""

from collections.abc import Sequence
from dataclasses import replace

from ....scenarios import InputError
from ....scenarios.tables.people import are_same_person
from ....scenarios.tables.times import SAY_WHICH, are_minutes
from .formats.part import Part


def person_of(parts: Sequence[Part]) -> str | None:
    """Who drove, by the first file that says so. Ratings of someone else are refused."""
    first, *others = [part for part in parts if part.person] or [parts[0]]
    for part in others:
        if part.has_only_ratings and not are_same_person(str(first.person), str(part.person)):
            raise InputError(
                f"{part.path}: is of {part.person}, and {first.path} of {first.person}; "
                "if they are one person, give them one name"
            )
    return first.person


def with_settled_minutes(parts: Sequence[Part]) -> list[Part]:
    """The parts, where ratings whose times may be hh:mm or mm:ss have the reading that fits the recording."""
    if not any(part.may_be_minutes for part in parts):
        return list(parts)
    drive_s = max(part.duration_s for part in parts if not part.has_only_ratings)
    return [_settled(part, drive_s) if part.may_be_minutes else part for part in parts]


def _settled(log: Part, drive_s: float) -> Part:
    trace = log.traces["kss"]
    in_minutes = are_minutes(log.zero_s + trace.time_s, drive_s)
    if in_minutes is None:
        raise InputError(f"{log.path}: its times do not fit a recording of {drive_s:.0f} s; allowed: {SAY_WHICH}")
    if not in_minutes:
        return log
    traces = {"kss": replace(trace, time_s=trace.time_s / 60)}
    return replace(log, traces=traces, clock="elapsed", zero_s=log.zero_s / 60)
