"""The channels, and the one type that carries their samples."""

import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

BODY_HZ = 64
VEHICLE_HZ = 60
CAMERA_HZ = 60
LEAST_EYE_QUALITY = 0.3  # under this, `eye_quality` says that the face is lost


@dataclass(frozen=True, kw_only=True)
class Channel:
    """One kind of signal. Exports, readers, faults, devices and CAN all ask the table below."""

    name: str
    rate_hz: int
    unit: str  # as it is printed; empty for a waveform without a scale
    column: str  # its heading in an exported table, with the unit if it has one
    group: str  # the channels of a group have one rate, and share a file in exports
    aliases: tuple[str, ...] = ()  # its other headings in recordings, as patterns for lower case with underscores
    is_state: bool = False  # a state holds from one sample to the next, and is never interpolated or filtered
    levels: Mapping[str, int] = field(default_factory=dict, hash=False)  # by name, of a state that has only these
    is_share: bool = False  # it runs from 0 to 1
    may_be_constant: bool = False  # otherwise, a flat stretch means that the signal was lost
    on_request: bool = False  # the generator makes it only for who asks for it by name


CHANNELS = {
    channel.name: channel
    for channel in (
        Channel(
            name="eda",
            rate_hz=BODY_HZ,
            unit="uS",
            column="eda_us",
            group="body",
            aliases=("gsr", "skin_conductance", r"\w+_gsr_skin_conductance_cal"),  # the last is Shimmer's
        ),
        Channel(name="resp", rate_hz=BODY_HZ, unit="", column="resp", group="body", aliases=("rsp", "respiration")),
        Channel(
            name="ppg",
            rate_hz=BODY_HZ,
            unit="",
            column="ppg",
            group="body",
            aliases=("bvp", "pleth", r"\w+_ppg_a\d+_cal"),  # the last is Shimmer's
        ),
        Channel(
            name="steering",
            rate_hz=VEHICLE_HZ,
            unit="deg",
            column="steering_deg",
            group="vehicle",
            aliases=("steering_wheel", "steering_angle", "steering_wheel_angle"),
        ),
        Channel(name="lane_offset", rate_hz=VEHICLE_HZ, unit="m", column="lane_offset_m", group="vehicle"),
        Channel(
            name="speed", rate_hz=VEHICLE_HZ, unit="m/s", column="speed_mps", group="vehicle", may_be_constant=True
        ),
        Channel(
            name="lane_quality",
            rate_hz=VEHICLE_HZ,
            unit="",
            column="lane_quality",
            group="adas",
            aliases=("lanequality", "lane_?confidence"),
            is_state=True,
            is_share=True,
            may_be_constant=True,
        ),
        Channel(
            name="yaw_rate",
            rate_hz=VEHICLE_HZ,
            unit="deg/s",
            column="yaw_rate_deg_s",
            group="adas",
            aliases=("yawrate", "yaw_?velocity"),
        ),
        Channel(
            name="indicator",
            rate_hz=VEHICLE_HZ,
            unit="",
            column="indicator",
            group="adas",
            aliases=("turn_?signal", "turn_?indicator", "blinker"),
            is_state=True,
            levels={"left": 1, "off": 0, "right": -1},
            may_be_constant=True,
        ),
        Channel(
            name="assist",
            rate_hz=VEHICLE_HZ,
            unit="",
            column="assist",
            group="adas",
            aliases=("lane_?cente?ring(_?active)?",),
            is_state=True,
            levels={"on": 1, "off": 0},
            may_be_constant=True,
        ),
        Channel(
            name="eyelid",
            rate_hz=CAMERA_HZ,
            unit="",
            column="eyelid",
            group="camera",
            aliases=("eye_?(lid_?)?open(ing|ness)",),
            may_be_constant=True,
        ),
        Channel(
            name="eye_quality",
            rate_hz=CAMERA_HZ,
            unit="",
            column="eye_quality",
            group="camera",
            aliases=("eye_?(lid_?)?(open(ing|ness)_?)?(q|quality|confidence)",),
            is_state=True,
            is_share=True,
            may_be_constant=True,
        ),
        Channel(name="since_beat", rate_hz=BODY_HZ, unit="s", column="since_beat_s", group="heart", on_request=True),
    )
}
USUAL_CHANNELS = tuple(name for name, channel in CHANNELS.items() if not channel.on_request)


# Readers of exports may count on these groups' channels and places. So a new channel joins another group.
FIXED_GROUPS = ("body", "vehicle")


def channel_groups() -> dict[str, tuple[str, ...]]:
    """The names of the channels in each group, in the order of the table."""
    groups = dict.fromkeys(channel.group for channel in CHANNELS.values())
    return {group: tuple(name for name, channel in CHANNELS.items() if channel.group == group) for group in groups}


BODY, VEHICLE = channel_groups()["body"], channel_groups()["vehicle"]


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
    # Each version of the file gets a cache of its own: numba fails on an outdated one whose types have been renamed.
    function.__qualname__ += f"_{zlib.crc32(Path(function.__code__.co_filename).read_bytes()):08x}"
    compiled = numba.njit(error_model="numpy", fastmath=fastmath)(function)
    with suppress(RuntimeError):  # nowhere to write, as in some containers: compile in each process
        compiled.enable_caching()
    return cast(F, compiled)
