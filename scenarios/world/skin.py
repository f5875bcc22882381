"""The constants of skin conductance."""

from typing import Annotated

from .constants import ByEventKind, Constants, Positive, Seconds, Size, Spread, assumed, between, published


class EvokedResponses(ByEventKind):
    """The skin response that an event evokes, against a usual one."""

    startle: Size = assumed(4)
    yawn: Size = assumed(1.7)
    lane_change: Size = assumed(1.4)


class SkinConstants(Constants):
    """Skin conductance responses, and the sweat that they leave."""

    rise_s: Annotated[float, between(0.05, 1.4)] = published(  # under any driver's `response_decay_s`
        0.8, "s", "Fast time constant of a response", source="cvxEDA has 0.7, and Ledalab 1"
    )
    latency_s: Seconds = assumed(1.2, "s", "From an event to its response")
    latency_sigma: Spread = assumed(0.3, "", "Its spread, in logarithms")
    nerve_s: Seconds = assumed(0.3, "s", "Time constant that spreads the burst of the nerve")
    size_sigma: Spread = assumed(0.9, "", "Spread of a response's size, in logarithms")
    largest_response: Positive = assumed(0.6, "", "Where the glands saturate, against the tonic level")
    cluster_sd: Spread = assumed(0.7, "", "Responses come in clusters: SD of the logarithm of their rate")
    cluster_s: Seconds = assumed(30, "s", "Time constant of those clusters")
    lingering: Spread = assumed(0.35, "", "The share of a response that soaks the skin")
    soaking_s: Seconds = assumed(3, "s", "Time constant with which it soaks in")
    drying_s: Seconds = assumed(70, "s", "Time constant with which it dries")
    evoked: EvokedResponses = EvokedResponses()
