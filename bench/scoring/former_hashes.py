"""Results of version 0.1, whose hash of a recording changed with its line ends, beside those of today."""

from collections.abc import Mapping

from .results import Results


def todays_hashes(results: Results) -> dict[str, str]:
    """The hash of each drive, by each one that it had before."""
    return {former: drive.hash for drive in results.drives for former in drive.former_hashes}


def rehashed(results: Results, todays: Mapping[str, str]) -> Results:
    drives = [
        drive.model_copy(update={"hash": todays[drive.hash]}) if drive.hash in todays else drive
        for drive in results.drives
    ]
    return results.model_copy(update={"drives": drives})
