"""The road that a scenario is driven on, and the vehicle."""

import reprlib
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field, TypeAdapter

from .files import Section, choices
from .quantities import Value, Within, metres

MAX_STRETCHES = 1000

RoadName = Literal["ring-highway", "bus-track", "motorway", "country-road"]
VehicleName = Literal["car", "bus", "lorry"]


def _road(given: Any) -> Any:
    if given not in get_args(RoadName):
        raise ValueError(f"got {reprlib.repr(given)}; {choices(str(given), get_args(RoadName))}")
    return given


class Stretch(Section):
    """A part of a chain of roads."""

    road: Annotated[RoadName, BeforeValidator(_road)]
    length: Annotated[Value, Within(100, 1e7, metres)] | None = Field(
        None, description="Only the last stretch may leave it out, and then lasts to the end of the drive"
    )


_CHAIN = TypeAdapter(tuple[Stretch, ...])


def _track(given: Any) -> Any:
    """Checks only the form that was given, so that an error speaks of that one."""
    if not isinstance(given, list | tuple):
        return _road(given)
    if not 1 <= len(given) <= MAX_STRETCHES:
        raise ValueError(f"got {len(given)} stretches; allowed: 1 to {MAX_STRETCHES}")
    chain = _CHAIN.validate_python(given)
    for index, stretch in enumerate(chain[:-1]):
        if stretch.length is None:
            raise ValueError(f"stretch {index} has no length; only the last may leave it out")
    return chain


Track = Annotated[RoadName | tuple[Stretch, ...], BeforeValidator(_track)]


def with_track_files(track: Any, folder: Path) -> Any:
    """A file's `track`, with the roads that it names found from `folder`."""
    return track


def track_name(track: Track) -> str:
    """A short name, which no path of the user's machine enters. It keys a drive's noise."""
    if isinstance(track, tuple):
        return "+".join(dict.fromkeys(track_name(stretch.road) for stretch in track))
    return track
