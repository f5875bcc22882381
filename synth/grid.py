"""The slow grid, on which the generator works out all that changes slowly. One of its samples is a tick."""

from ..pipeline.signals import VEHICLE_HZ

GRID_HZ = 4
VEHICLE_SAMPLES_PER_TICK = VEHICLE_HZ // GRID_HZ


def samples_between(start_s: float, end_s: float, rate_hz: float = GRID_HZ) -> slice:
    return slice(max(round(start_s * rate_hz), 0), max(round(end_s * rate_hz), 0))
