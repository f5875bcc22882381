"""Faults on the wires between the devices and the unit."""

from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, Field, model_validator

from .files import Section, check, choices, read_toml
from .quantities import MAX_DURATION_S, Draw, Time, Value, Within, bounds, seconds

# The channels that a fault may name. This layer cannot import the table of channels, so a test keeps the two alike.
CHANNEL_NAMES = (
    "eda",
    "resp",
    "ppg",
    "lane_offset",
    "speed",
    "steering",
    "lane_quality",
    "yaw_rate",
    "indicator",
    "assist",
    "eyelid",
    "eye_quality",
    "since_beat",
)


class FaultKind(NamedTuple):
    devices: Literal["wheel", "recorders", "all"]  # that it can befall; recorders send every channel but steering
    defaults: dict[str, float]  # of its parameters
    needs_wires: bool = False  # it acts on bytes or on their timing, so a direct run cannot have it

    def can_befall(self, channel: str) -> bool:
        return self.devices in ("all", "wheel" if channel == "steering" else "recorders")


KINDS = {
    "lost-frames": FaultKind("all", {"share": 0.05}),
    "dropout": FaultKind("recorders", {}),
    "unplug": FaultKind("all", {}),
    "bit-flips": FaultKind("recorders", {"share": 0.02}, needs_wires=True),
    "garbage": FaultKind("recorders", {"share": 0.02, "size_bytes": 32}, needs_wires=True),
    "overrun": FaultKind("recorders", {"every": 1.0, "size_bytes": 512}, needs_wires=True),
    "delay": FaultKind("all", {"by": 0.5}, needs_wires=True),
    "bursts": FaultKind("all", {"every": 0.4}, needs_wires=True),
    "clock-drift": FaultKind("recorders", {"ppm": 500}, needs_wires=True),
    "wrong-range": FaultKind("wheel", {"range_deg": 200}),
    "dead-zone": FaultKind("wheel", {"width_deg": 5.6}),  # what SDL hides of a wheel that has not moved yet
    "jitter-filter": FaultKind("wheel", {"width_deg": 3.5}),  # the fuzz that Linux gives a wheel under hid-generic
    "stuck-axis": FaultKind("wheel", {}),
    "startup-zeros": FaultKind("wheel", {}),
}
_PARAMETERS = sorted({name for kind in KINDS.values() for name in kind.defaults})
_Pause = Annotated[Value, Within(0.001, 600, seconds)]


def _known(kind: str) -> str:
    if kind not in KINDS:
        raise ValueError(f"got {kind!r}; {choices(kind, KINDS)}")
    return kind


class Fault(Section):
    at: Time = 0.0
    kind: Annotated[str, AfterValidator(_known), Field(json_schema_extra={"enum": [*KINDS]})]
    duration: Annotated[Value, Within(0.02, MAX_DURATION_S, seconds)] | None = Field(
        None, description="To the end of the drive, unless given"
    )
    seed: int | None = Field(None, ge=0, description="Drawn for each drive, unless given")
    channel: str | None = Field(None, description="All that this kind can befall, unless given")
    share: Annotated[Value, Within(1e-6, 1)] | None = Field(None, description="Of the frames")
    size_bytes: Annotated[Value, Within(1, 65536)] | None = Field(None, description="Of the garbage, or the buffer")
    every: _Pause | None = Field(None, description="Between bursts, or between reads of the buffer")
    by: _Pause | None = Field(None, description="The delay")
    ppm: Annotated[Value, Within(-100_000, 100_000)] | None = Field(None, description="Positive: the clock is fast")
    range_deg: Annotated[Value, Within(40, 900)] | None = Field(None, description="That the wheel is really set to")
    width_deg: Annotated[Value, Within(0.001, 450)] | None = Field(None, description="To either side")
    moves: bool = Field(True, description="With sleepiness.shift. If not, `at` counts from the start of the drive")

    @model_validator(mode="after")
    def _suits_its_kind(self) -> Self:
        kind = KINDS[self.kind]
        for name in _PARAMETERS:
            if getattr(self, name) is not None and name not in kind.defaults:
                raise ValueError(
                    f"{name}: {self.kind} does not take it; it takes: {', '.join(kind.defaults) or 'none'}"
                )
        allowed = [name for name in CHANNEL_NAMES if kind.can_befall(name)]
        if self.channel is None and self.kind == "dropout":
            raise ValueError(f"channel: is missing; a dropout is of one recorder: {', '.join(allowed)}")
        if self.channel is not None and self.channel not in allowed:
            raise ValueError(f"channel: got {self.channel!r} for {self.kind}; {choices(self.channel, allowed)}")
        return self

    def befalls(self, channel: str) -> bool:
        return channel == self.channel if self.channel else KINDS[self.kind].can_befall(channel)

    @property
    def is_random(self) -> bool:
        """Whether what it does depends on a draw, or on a seed that is drawn."""
        by_chance = self.seed is None and "share" in KINDS[self.kind].defaults
        return by_chance or any(isinstance(value, Draw) for _, value in self)

    @property
    def span_s(self) -> tuple[float, float]:
        """Its start and end, once its draws are settled."""
        start_s = bounds(self.at)[0]
        return start_s, start_s + bounds(self.duration or MAX_DURATION_S)[0]

    def covers(self, time_s: Any) -> Any:
        """Whether it is on at this time, or at each in an array."""
        start_s, end_s = self.span_s
        return (time_s >= start_s) & (time_s < end_s)

    def number(self, parameter: str) -> float:
        """A settled parameter, or its default."""
        given = getattr(self, parameter)
        return KINDS[self.kind].defaults[parameter] if given is None else bounds(given)[0]


class _FaultFile(Section):
    format: Literal[1] = 1
    faults: tuple[Fault, ...] = Field(min_length=1)


def load_faults(path: Path) -> tuple[Fault, ...]:
    """A file that holds only [[faults]], to lay over any scenario or recording."""
    return check(_FaultFile, read_toml(path), path).faults
