"""Things that happen during a drive, at a scripted time or by chance.

`size` scales the usual strength. It is the number of cups of caffeine, divides the speed of a jam, multiplies the
junctions of a town and all of roadworks but the limit, and lets lane centring cope with fainter lines. Under 1 it is
the share of the speed's variation that cruise control takes out. A glance down of size 2 reads as shut eyes.
"""

from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from .files import Section, choices
from .quantities import MAX_DURATION_S, Time, Value, Within, bounds, seconds


class EventKind(NamedTuple):
    """What holds for a kind in every world. Its usual length, its rate and its effects are the world's."""

    longest_s: float = MAX_DURATION_S
    lowers_kss: bool = False
    shuts_eyes: bool = False


KINDS = {
    "microsleep": EventKind(longest_s=15, shuts_eyes=True),
    "yawn": EventKind(longest_s=15),
    "startle": EventKind(longest_s=15),
    "rest-break": EventKind(lowers_kss=True),
    "caffeine": EventKind(longest_s=1800, lowers_kss=True),
    "talking": EventKind(),
    "distraction": EventKind(),
    "lane-change": EventKind(),
    "jam": EventKind(),
    "town": EventKind(),
    "roadworks": EventKind(),
    "cruise-control": EventKind(),
    "lane-centring": EventKind(),
    "crosswind": EventKind(),
    "cabin-heat": EventKind(),
    "relaxing": EventKind(),
    "ectopic-beats": EventKind(),
    "movement": EventKind(),
    "loose-electrode": EventKind(),
    "belt-slip": EventKind(),
    "clipping": EventKind(),
    "eyes-shut": EventKind(longest_s=60, shuts_eyes=True),
    "long-blink": EventKind(longest_s=3, shuts_eyes=True),
    "glance-down": EventKind(longest_s=15),
    "squinting": EventKind(),
    "face-lost": EventKind(),
}


def _known(kind: str) -> str:
    if kind not in KINDS:
        raise ValueError(f"got {kind!r}; {choices(kind, KINDS)}")
    return kind


def _as_pair(rate: Any) -> Any:
    return rate if isinstance(rate, list | tuple) else (rate, rate)


KindName = Annotated[str, AfterValidator(_known), Field(json_schema_extra={"enum": [*KINDS]})]
_PerHour = Annotated[Value, Within(0, 600)]
Rate = Annotated[tuple[_PerHour, _PerHour], BeforeValidator(_as_pair, json_schema_input_type=_PerHour | list[_PerHour])]


class Event(Section):
    """Something that happens at a scripted time."""

    at: Time
    kind: KindName
    duration: Annotated[Value, Within(0.5, MAX_DURATION_S, seconds)] | None = None
    size: Annotated[Value, Within(0, 3)] = Field(1.0, description="Against the usual strength of its kind")
    channel: Literal["eda", "resp", "ppg"] | None = Field(None, description="For clipping; ppg unless given")
    moves: bool = Field(True, description="With sleepiness.shift. If not, `at` counts from the start of the drive")

    @model_validator(mode="after")
    def _suits_its_kind(self) -> Self:
        longest_s = KINDS[self.kind].longest_s
        if self.duration is not None and (given_s := bounds(self.duration)[1]) > longest_s:
            raise ValueError(f"duration: got {given_s:g} s; allowed for {self.kind}: up to {longest_s:g} s")
        if self.channel and self.kind != "clipping":
            raise ValueError(f"channel: got {self.channel!r}; only clipping takes a channel")
        return self
