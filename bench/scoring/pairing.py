"""Whether several runs drove the very same drives by the same rules, as a ranking needs."""

from collections.abc import Iterator, Mapping

from ...scenarios import InputError
from .drive_results import DriveResult
from .results import Results

DriveKey = tuple[str, int | None, str | None]  # scenario, driver, and the world if the run has several


def keyed(results: Results) -> dict[DriveKey, int]:
    """The place of each drive in the run. Two runs need not have their drives in one order."""
    several = results.has_several_worlds
    return {
        (drive.scenario, drive.driver, drive.world if several else None): place
        for place, drive in enumerate(results.drives)
    }


def check_paired(variants: Mapping[str, Results]) -> None:
    if len(variants) < 2:
        raise InputError(f"side by side: got {len(variants)} of the two or more runs that a ranking needs")
    first, *others = variants
    for label in others:
        if reason := next(_mismatches(variants[first], variants[label]), None):
            raise InputError(f"{label}: cannot be ranked beside {first}: {reason}; run them on the same drives")


def _mismatches(first: Results, other: Results) -> Iterator[str]:
    conditions = first.run.conditions, other.run.conditions
    if any(drive.driver is not None for drive in first.drives):  # a recording has no driver
        for each, results in zip(conditions, (first, other), strict=True):
            each["generator version"] = results.run.versions.get("generator")
    for name, value in conditions[0].items():
        if conditions[1][name] != value:
            yield f"its {name} is {conditions[1][name]}, not {value}"
    ours, theirs = keyed(first), keyed(other)
    if (first.has_several_worlds or other.has_several_worlds) and first.worlds.keys() != other.worlds.keys():
        yield f"it was driven in {', '.join(other.worlds) or 'no one world'}, not {', '.join(first.worlds) or 'none'}"
    for key in ours | theirs:
        if key not in theirs:
            yield f"it has no {first.drives[ours[key]].label}"
        elif key not in ours:
            yield f"it alone has {other.drives[theirs[key]].label}"
        else:
            yield from _drive_mismatches(first.drives[ours[key]], other.drives[theirs[key]])


def _drive_mismatches(first: DriveResult, other: DriveResult) -> Iterator[str]:
    if not {first.hash, *first.former_hashes} & {other.hash, *other.former_hashes}:
        yield f"its {first.scenario} is another scenario or recording, or in another world"
    if first.status == other.status == "ok":
        if first.person != other.person:
            yield f"{first.label} is another person's in it, as with another --index"
        if first.duration_s != other.duration_s:
            yield f"{first.label} has another duration in it"
        if (first.kss_from_s is None) != (other.kss_from_s is None):
            yield "only one of the two was counted by the laxer rules of version 0.1"
