"""How the true sleepiness of a drive is scripted, and how the driver reports it."""

from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from .files import Section
from .quantities import MAX_DURATION_S, Kss, Time, Value, Within, bounds, clock, seconds

_Clock = Annotated[Value, Within(0, 48 * 3600, clock)]
_Span = Annotated[Value, Within(0, 96 * 3600, seconds)]


class Day(Section):
    """A sleep, and the time awake after it."""

    sleep: _Span
    awake: _Span


class ThreeProcess(Section):
    """Sleepiness from sleep history and clock time (Åkerstedt and Folkard), plus time on task."""

    clock: _Clock = Field(description='When the drive starts, as "02:30"')
    history: tuple[Day, ...] = Field(min_length=1, description="Oldest first; the drive starts as the last one ends")
    start_level: Annotated[Value, Within(2.4, 14.3)] = Field(7.96, description="Process S before the first sleep")
    mapping: Literal["ingre", "fips"] = Field("ingre", description="From alertness to KSS; fips has sleep inertia")
    time_on_task: Annotated[Value, Within(0, 8)] = Field(
        default={"normal": [2, 0.7]}, validate_default=True, description="KSS that a long drive adds"
    )
    offset: Annotated[Value, Within(-8, 8)] = Field(
        default={"normal": [0, 0.84]}, validate_default=True, description="How much sleepier this driver is than most"
    )


class Sleepiness(Section):
    """How the true KSS runs over a drive.

    The times in a file are those of a story that begins `shift` into the drive. Until then the KSS holds its first
    value, and a negative shift cuts the beginning off. What is scripted at 0 stays at the start, and if it lasted
    throughout it still does. Events by chance do not move, nor do those given by --faults or --set.
    """

    kss: tuple[tuple[Time, Kss], ...] | None = Field(
        None, min_length=1, description="Keyframes of time and KSS: straight lines between, and the ends hold"
    )
    log: str | None = Field(None, description="A CSV file of time_s,kss, which loading turns into keyframes")
    three_process: ThreeProcess | None = None
    waxing: Annotated[Value, Within(0, 2)] = Field(0.0, description="SD of the KSS around its trend")
    waxing_time: Annotated[Value, Within(30, 7200, seconds)] = Field(240.0, description="How long a swing lasts")
    shift: Annotated[Value, Within(-MAX_DURATION_S, MAX_DURATION_S, seconds)] = Field(
        0.0, description="Moves the whole story later: the KSS, scripted events and faults, and the end of the drive"
    )

    @field_validator("kss")
    @classmethod
    def _in_order(cls, keyframes: tuple[tuple[Value, Value], ...] | None) -> tuple[tuple[Value, Value], ...] | None:
        for index, ((before, _), (after, _)) in enumerate(pairwise(keyframes or ()), 1):
            if (earliest_s := bounds(after)[0]) < (latest_s := bounds(before)[1]):
                raise ValueError(
                    f"keyframes are out of order: [{index}] can be at {earliest_s:g} s, "
                    f"before [{index - 1}] at {latest_s:g} s; times must increase"
                )
        return keyframes

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        given = [name for name in SOURCES if getattr(self, name) is not None]
        if len(given) != 1:
            raise ValueError(f"got {' and '.join(given) or 'no source'}; give one of {', '.join(SOURCES)}")
        if self.log is not None:
            raise ValueError("log is for scenario files; in Python, give kss=list(zip(*read_kss(path)))")
        return self


SOURCES = ("kss", "log", "three_process")


class Reports(Section):
    """The KSS that the driver says aloud. It is the truth of the last five minutes, with bias and noise, rounded."""

    every: Annotated[float, Within(60, 3600, seconds, draws=False)] = 300.0
    noise: Annotated[Value, Within(0, 3)] = 0.5
