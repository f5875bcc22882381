"""The channels, and the one type that carries their samples."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

BODY_HZ = 64
VEHICLE_HZ = 60


@dataclass(frozen=True)
class Channel:
    rate_hz: int
    column: str  # its heading in a table, with the unit if it has one


CHANNELS = {
    "eda": Channel(BODY_HZ, "eda_us"),
    "resp": Channel(BODY_HZ, "resp"),
    "ppg": Channel(BODY_HZ, "ppg"),
    "steering": Channel(VEHICLE_HZ, "steering_deg"),
    "lane_offset": Channel(VEHICLE_HZ, "lane_offset_m"),
    "speed": Channel(VEHICLE_HZ, "speed_mps"),
}
BODY = ("eda", "resp", "ppg")
VEHICLE = ("steering", "lane_offset", "speed")


@dataclass(frozen=True, eq=False)
class Signal:
    """Evenly spaced samples from time 0, NaN where lost."""

    values: Floats
    rate_hz: float

    @property
    def duration_s(self) -> float:
        return len(self.values) / self.rate_hz

    @property
    def time_s(self) -> Floats:
        return np.arange(len(self.values), dtype=np.float64) / self.rate_hz


F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile a loop over samples. It may call kernels of its own file only: numba's cache misses edits to others."""
    return _compiled(function, fastmath=False)


def vector_kernel(function: F) -> F:
    """A kernel for finite numbers only, whose sums the compiler may reorder so that they use vector instructions."""
    return _compiled(function, fastmath=True)


def _compiled(function: F, fastmath: bool) -> F:
    """In a read-only install numba keeps its cache in the user's home, or where NUMBA_CACHE_DIR says."""
    compiled = numba.njit(error_model="numpy", fastmath=fastmath)(function)
    with suppress(RuntimeError):  # nowhere to write, as in some containers: compile in each process
        compiled.enable_caching()
    return cast(F, compiled)
