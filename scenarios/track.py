"""The road that a scenario is driven on, and the vehicle."""

from pathlib import Path
from typing import Any, Literal

Track = Literal["ring-highway", "bus-track"]
VehicleName = Literal["car", "bus", "lorry"]


def with_track_files(track: Any, folder: Path) -> Any:
    """A file's `track`, with the roads that it names found from `folder`."""
    return track


def track_name(track: Track) -> str:
    """A short name, which no path of the user's machine enters. It keys a drive's noise."""
    return track
