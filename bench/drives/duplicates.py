"""Refuses the same drive twice, which would count as two people."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from itertools import chain, combinations, product
from typing import NamedTuple

from ...pipeline.models.model import Stretch
from ...scenarios import InputError
from .generated import Generated
from .recordings import Recording
from .recordings.fingerprints import Fingerprint, share_time, whole_stretch


class _Samples(NamedTuple):
    source: Generated | Recording
    stretch: Stretch
    fingerprint: Fingerprint


def refuse_duplicates(generated: Sequence[Generated], recordings: Sequence[Recording]) -> None:
    """Refuse a recording that is another of these drives, or overlaps it."""
    if not recordings or len(generated) + len(recordings) < 2:
        return
    seen: dict[Hashable, list[Generated | Recording]] = {
        (each.digest, each.split, each.seed, each.driver, each.take): [each] for each in generated
    }
    exports = []
    others = []
    for recording in recordings:
        origin = _whole_origin(recording)
        same = seen.setdefault(origin or recording.digest, [])
        for earlier in same:
            _refuse_unless_one_person(earlier, recording)
        same.append(recording)
        if origin:
            exports.append(recording)
        else:
            others.append(recording)
    if others:  # exports say what they are, so they need not be read to be told from each other
        _refuse_same_samples(generated, exports, others)


def _whole_origin(recording: Recording) -> tuple[str, str, int, int, int] | None:
    """The scenario's hash, split, seed, driver and take, if this is the export of all of a generated drive."""
    export = recording.export
    if export and export.whole and recording.reading.span is None and (origin := export.origin):
        return origin.scenario_hash, origin.split, origin.seed, origin.driver, origin.take
    return None


def _refuse_same_samples(
    generated: Sequence[Generated], exports: Sequence[Recording], others: Sequence[Recording]
) -> None:
    unknown = _samples_of(others)
    known = _samples_of(exports)
    lengths_s = {round(each.stretch.end_s, 3) for each in unknown}
    for drive in generated:
        if _may_last(drive, lengths_s):  # or it is not worth simulating
            stretch = whole_stretch(drive.load())
            known.append(_Samples(drive, stretch, Fingerprint.stored_in(stretch)))
    for first, second in chain(combinations(unknown, 2), product(known, unknown)):
        overlap = first.source is not second.source and share_time(first.stretch, second.stretch)
        if overlap and first.fingerprint.matches(second.fingerprint):
            _refuse_unless_one_person(first.source, second.source)


def _samples_of(recordings: Sequence[Recording]) -> list[_Samples]:
    found = []
    for recording in recordings:
        with suppress(InputError):  # it is reported when the drive's turn comes
            found += [_Samples(recording, each, Fingerprint.stored_in(each)) for each in recording.stretches()]
    return found


def _may_last(drive: Generated, lengths_s: set[float]) -> bool:
    shortest_s, longest_s = drive.scenario.drive_bounds_s
    return any(each % 1 == 0 and shortest_s <= each <= longest_s for each in lengths_s)


def _are_one_person(first: Generated | Recording, second: Generated | Recording) -> bool:
    """Whether these are exports of one driver in two scenarios, which may differ only in their names or faults."""
    if isinstance(first, Generated) or isinstance(second, Generated) or first.driver is None:
        return False
    ours, theirs = first.export, second.export
    return first.driver == second.driver and ours is not None and theirs is not None and ours.name != theirs.name


def _refuse_unless_one_person(first: Generated | Recording, second: Generated | Recording) -> None:
    if not _are_one_person(first, second):
        raise InputError(f"{_label(second)} is the same drive as {_label(first)}; each counts once, so leave one out")


def _label(drive: Generated | Recording) -> str:
    if isinstance(drive, Generated):
        return f"driver {drive.driver} of {drive.name}"
    return "+".join(map(str, (drive.path, *drive.others)))
