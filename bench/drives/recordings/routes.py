"""The true route of a drive in its folder: a table with a column for each of the route's arrays."""

from dataclasses import fields, replace
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ConfigDict, PositiveFloat

from ....pipeline import Signal
from ....scenarios import InputError
from ....scenarios.tables.sheets import read_sheet
from ....synth import Route
from ....synth.grid import GRID_HZ, samples_between

ROUTE_FILE = "route.csv"
_COLUMNS = [each.name for each in fields(Route) if each.name not in ("vehicle", "vehicle_size_m")]


class StoredVehicle(BaseModel):
    """The rest of a route, which drive.json holds."""

    model_config = ConfigDict(allow_inf_nan=False)

    name: str
    size_m: tuple[PositiveFloat, PositiveFloat]


def route_columns(route: Route) -> dict[str, Signal]:
    return {name: Signal(getattr(route, name), GRID_HZ) for name in _COLUMNS}


def crop_route(route: Route, start_s: float, end_s: float) -> Route:
    """Distances stay those along the whole road."""
    return replace(route, **{name: getattr(route, name)[samples_between(start_s, end_s)] for name in _COLUMNS})


def read_route(path: Path, vehicle: StoredVehicle, duration_s: float) -> Route:
    sheet = read_sheet(path, lambda heading: heading in _COLUMNS, f"the columns {', '.join(_COLUMNS)}")
    if missing := [name for name in _COLUMNS if name not in sheet.headings]:
        raise InputError(f"{path}: has lost its column {missing[0]}")
    arrays = {}
    for name, column in zip(_COLUMNS, sheet.columns([sheet.headings.index(name) for name in _COLUMNS]), strict=True):
        arrays[name] = column.numbers()
        column.require(~np.isnan(arrays[name]), "a number")
    found_s = len(arrays["distance_m"]) / GRID_HZ
    if not duration_s - 1 / GRID_HZ <= found_s <= duration_s + 1:  # EDF leaves out the last part of a second
        raise InputError(f"{path}: holds {found_s:g} s of a drive of {duration_s:g} s; it was cut short or edited")
    return Route(vehicle=vehicle.name, vehicle_size_m=vehicle.size_m, **arrays)
