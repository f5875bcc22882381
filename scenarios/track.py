"""The road that a scenario is driven on, and the vehicle."""

import reprlib
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field, TypeAdapter

from .files import Section, choices
from .identity import digest_of
from .opendrive import MappedRoad, read_opendrive
from .quantities import Value, Within, metres

MAX_STRETCHES = 1000

RoadName = Literal["ring-highway", "bus-track", "motorway", "country-road"]
VehicleName = Literal["car", "bus", "lorry"]


_Written = RoadName | Annotated[str, Field(pattern=r"\.[xX][oO][dD][rR]$", description="An OpenDRIVE file")]


def _names_a_file(road: object) -> bool:
    return isinstance(road, str | Path) and str(road).lower().endswith(".xodr")


def _road(given: Any) -> Any:
    """A shipped road's name as it is, and in place of a file's name, the road in it."""
    if _names_a_file(given):
        return read_opendrive(Path(given).expanduser())
    if isinstance(given, MappedRoad) or (isinstance(given, dict) and "curvature_per_m" in given):
        return MappedRoad.model_validate(given)
    if given not in get_args(RoadName):
        allowed = choices(str(given)[:100], get_args(RoadName))
        raise ValueError(f"got {reprlib.repr(given)}; {allowed}, a file that ends in .xodr, or a list of stretches")
    return given


class RoadStretch(Section):
    """A part of a chain of roads."""

    road: Annotated[RoadName | MappedRoad, BeforeValidator(_road, json_schema_input_type=_Written)]
    length: Annotated[Value, Within(100, 1e7, metres)] | None = Field(
        None, description="Only the last stretch may leave it out, and then lasts to the end of the drive"
    )


_CHAIN = TypeAdapter(tuple[RoadStretch, ...])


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


Track = Annotated[
    RoadName | MappedRoad | tuple[RoadStretch, ...],
    BeforeValidator(_track, json_schema_input_type=_Written | list[RoadStretch]),
]


def with_track_files(track: Any, folder: Path) -> Any:
    """A file's `track`, with the roads that it names found from `folder`."""
    if isinstance(track, list):
        return [with_track_files(stretch, folder) for stretch in track]
    if isinstance(track, dict) and "road" in track:
        return track | {"road": with_track_files(track["road"], folder)}
    return str(folder / Path(track).expanduser()) if _names_a_file(track) else track


def track_name(track: Track) -> str:
    """A short name, which no path of the user's machine enters. It keys a drive's noise."""
    if isinstance(track, tuple):
        return "+".join(dict.fromkeys(track_name(stretch.road) for stretch in track))
    return f"opendrive-{digest_of(track)[:8]}" if isinstance(track, MappedRoad) else track
