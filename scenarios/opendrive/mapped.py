"""What a scenario keeps of an OpenDRIVE file, so that nothing needs the file once it is loaded."""

from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from ..files import InputError, Section
from .document import Floats, read_document
from .lanes import LEAST_WIDTH_M, STEP_M, DrivenLane
from .network import way_through

LEAST_LENGTH_M = 100
LEAST_RADIUS_M = 10
MOST_WIDTH_M = 10
MOST_LANES = 12
LIMIT_RANGE_KMH = (10, 250)


class MappedRoad(Section):
    """Values at even steps along the lane that is driven, from its start to its end."""

    length_m: float = Field(ge=LEAST_LENGTH_M, le=1e7)
    curvature_per_m: tuple[Annotated[float, Field(ge=-1 / LEAST_RADIUS_M, le=1 / LEAST_RADIUS_M)], ...]
    speed_limit_kmh: tuple[Annotated[float, Field(ge=LIMIT_RANGE_KMH[0], le=LIMIT_RANGE_KMH[1])], ...]
    lane_width_m: tuple[Annotated[float, Field(ge=LEAST_WIDTH_M, le=MOST_WIDTH_M)], ...]
    lanes: tuple[Annotated[int, Field(ge=1, le=MOST_LANES)], ...]

    @model_validator(mode="after")
    def _one_value_a_step(self) -> Self:
        sizes = {len(self.curvature_per_m), len(self.speed_limit_kmh), len(self.lane_width_m), len(self.lanes)}
        if len(sizes) > 1 or min(sizes) < 2:
            raise ValueError(f"got lists of {sorted(sizes)} values; allowed: the same number in each, 2 or more")
        return self


def read_opendrive(path: Path) -> MappedRoad:
    """The way through a file, or an `InputError` that says why it cannot be driven."""
    try:
        lanes = way_through(read_document(path))
        for name, lane in lanes.items():
            if problem := _problem(lane):
                raise InputError(f"road {name:.40}: {problem}")
        return _mapped(list(lanes.values()))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _problem(lane: DrivenLane) -> str | None:
    if (sharpest_per_m := np.abs(lane.curvature_per_m).max()) > 1 / LEAST_RADIUS_M:
        return f"got a bend or a kink of radius {1 / sharpest_per_m:.2g} m; allowed: {LEAST_RADIUS_M} m or more"
    if lane.lane_width_m.max() > MOST_WIDTH_M:
        return f"got a lane {lane.lane_width_m.max():.3g} m wide; allowed: up to {MOST_WIDTH_M} m"
    if lane.lanes.max() > MOST_LANES:
        return f"got {lane.lanes.max():g} lanes in one direction; allowed: up to {MOST_LANES}"
    low, high = LIMIT_RANGE_KMH
    for limit_kmh in (lane.speed_limit_kmh.min(), lane.speed_limit_kmh.max()):
        if not low <= round(limit_kmh, 1) <= high:
            return f"got a speed limit of {limit_kmh:.4g} km/h; allowed: {low} to {high}. Without a unit, it is in m/s"
    return None


def _mapped(lanes: list[DrivenLane]) -> MappedRoad:
    step_m = np.concatenate([lane.step_m for lane in lanes])
    length_m = round(float(step_m.sum()), 2)
    if not LEAST_LENGTH_M <= length_m <= 1e7:
        raise InputError(f"the way through it is {length_m:g} m long; allowed: {LEAST_LENGTH_M} m to 10,000 km")
    distance_m = np.linspace(0, length_m, round(length_m / STEP_M) + 1)

    def even(name: str, decimals: int) -> Floats:
        """Rounded, and without -0, so that the scenario's hash is the same on every processor."""
        values = np.concatenate([getattr(lane, name) for lane in lanes])
        return np.asarray(np.interp(distance_m, np.cumsum(step_m) - step_m / 2, values).round(decimals) + 0.0)

    return MappedRoad(
        length_m=length_m,
        curvature_per_m=even("curvature_per_m", 7).tolist(),
        speed_limit_kmh=even("speed_limit_kmh", 1).tolist(),
        lane_width_m=even("lane_width_m", 3).tolist(),
        lanes=even("lanes", 0).tolist(),
    )
