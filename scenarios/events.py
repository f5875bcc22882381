"""Things that happen during a drive, at a scripted time or by chance."""

from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from .files import Section, choices
from .quantities import MAX_DURATION_S, Time, Value, Within, bounds, seconds


class EventKind(NamedTuple):
    usual_s: float
    longest_s: float = MAX_DURATION_S
    per_hour: tuple[float, float] = (0.0, 0.0)  # by chance, when alert and at KSS 9


KINDS = {
    "microsleep": EventKind(3, 15, (0, 45)),
    "yawn": EventKind(6, 15, (1, 14)),
    "startle": EventKind(2, 15, (2, 2)),
    "rest-break": EventKind(900),
    "caffeine": EventKind(60, 1800),
    "talking": EventKind(120),
    "distraction": EventKind(20),
    "lane-change": EventKind(25),
    "crosswind": EventKind(300),
    "cabin-heat": EventKind(1200),
    "relaxing": EventKind(900),
    "ectopic-beats": EventKind(300),
    "movement": EventKind(10),
    "loose-electrode": EventKind(60),
    "belt-slip": EventKind(300),
    "clipping": EventKind(60),
}


def _known(kind: str) -> str:
    if kind not in KINDS:
        raise ValueError(f"got {kind!r}; {choices(kind, KINDS)}")
    return kind


def _pair(rate: Any) -> Any:
    return rate if isinstance(rate, list | tuple) else (rate, rate)


KindName = Annotated[str, AfterValidator(_known), Field(json_schema_extra={"enum": [*KINDS]})]
_PerHour = Annotated[Value, Within(0, 600)]
Rate = Annotated[tuple[_PerHour, _PerHour], BeforeValidator(_pair, json_schema_input_type=_PerHour | list[_PerHour])]


class Event(Section):
    at: Time
    kind: KindName
    duration: Annotated[Value, Within(0.5, MAX_DURATION_S, seconds)] | None = None
    size: Annotated[Value, Within(0, 3)] = Field(1.0, description="Against the usual strength of its kind")
    channel: Literal["eda", "resp", "ppg"] | None = Field(None, description="For clipping; ppg unless given")

    @model_validator(mode="after")
    def _suits_its_kind(self) -> Self:
        longest_s = KINDS[self.kind].longest_s
        if self.duration is not None and (given_s := bounds(self.duration)[1]) > longest_s:
            raise ValueError(f"duration: got {given_s:g} s; allowed for {self.kind}: up to {longest_s:g} s")
        if self.channel and self.kind != "clipping":
            raise ValueError(f"channel: got {self.channel!r}; only clipping takes a channel")
        return self
