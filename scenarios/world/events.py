"""How long events last, and how often they happen by chance."""

from typing import Annotated, Self

from pydantic import model_validator

from ..events import KINDS
from .constants import (
    ByEventKind,
    Constants,
    KssCurve,
    Row,
    Seconds,
    Share,
    Spread,
    assumed,
    between,
    column,
    published,
)

_PerHour = Annotated[float, between(0, 600)]


class Occurrence(Row):
    usual_s: Seconds = column("s", "Its length, unless a scenario gives one")
    alert_per_h: _PerHour = column("an hour", "By chance when alert, unless a scenario gives a rate", 0.0)
    drowsy_per_h: _PerHour = column("an hour", "The same at KSS 9", 0.0)


class Occurrences(ByEventKind):
    """The usual length and rate of each kind of event."""

    microsleep: Occurrence = published(Occurrence(usual_s=3, drowsy_per_h=45), source="Studies in simulators")
    yawn: Occurrence = assumed(Occurrence(usual_s=6, alert_per_h=1, drowsy_per_h=14))
    startle: Occurrence = assumed(Occurrence(usual_s=2, alert_per_h=2, drowsy_per_h=2))
    rest_break: Occurrence = assumed(Occurrence(usual_s=900))
    caffeine: Occurrence = assumed(Occurrence(usual_s=60))
    talking: Occurrence = assumed(Occurrence(usual_s=120))
    distraction: Occurrence = assumed(Occurrence(usual_s=20))
    lane_change: Occurrence = assumed(Occurrence(usual_s=25))
    jam: Occurrence = assumed(Occurrence(usual_s=480))
    town: Occurrence = assumed(Occurrence(usual_s=300))
    roadworks: Occurrence = assumed(Occurrence(usual_s=240))
    cruise_control: Occurrence = assumed(Occurrence(usual_s=900))
    lane_centring: Occurrence = assumed(Occurrence(usual_s=900))
    crosswind: Occurrence = assumed(Occurrence(usual_s=300))
    cabin_heat: Occurrence = assumed(Occurrence(usual_s=1200))
    relaxing: Occurrence = assumed(Occurrence(usual_s=900))
    ectopic_beats: Occurrence = assumed(Occurrence(usual_s=300))
    movement: Occurrence = assumed(Occurrence(usual_s=10))
    loose_electrode: Occurrence = assumed(Occurrence(usual_s=60))
    belt_slip: Occurrence = assumed(Occurrence(usual_s=300))
    clipping: Occurrence = assumed(Occurrence(usual_s=60))
    eyes_shut: Occurrence = assumed(Occurrence(usual_s=4))
    long_blink: Occurrence = assumed(Occurrence(usual_s=0.7))
    glance_down: Occurrence = assumed(Occurrence(usual_s=1.5))
    squinting: Occurrence = assumed(Occurrence(usual_s=60))
    face_lost: Occurrence = assumed(Occurrence(usual_s=10))

    @model_validator(mode="after")
    def _not_too_long(self) -> Self:
        for kind, occurrence in self.by_kind().items():
            if occurrence.usual_s > (longest_s := KINDS[kind].longest_s):
                raise ValueError(f"usual_s: got {occurrence.usual_s:g} s; allowed for {kind}: up to {longest_s:g} s")
        return self


class EventConstants(Constants):
    """Events that happen by chance."""

    urge: KssCurve = assumed(
        ((3, 0), (5.5, 0.13), (8, 0.45), (9, 1)),
        "",
        "How far a rate has gone from its alert value to that at KSS 9. Most of the way is covered after KSS 8",
    )
    length_sigma: Spread = assumed(0.4, "", "Spread of an event's length, in logarithms")
    microsleep_length: Annotated[float, between(1, 5)] = assumed(1.1, "", "At full urge, against its usual length")
    microsleep_shortening: Share = assumed(0.5, "", "A microsleep without any urge is this much shorter")
    kinds: Occurrences = Occurrences()
