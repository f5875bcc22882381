"""The constants of breathing."""

from typing import Annotated

from .constants import LOW_THEN_HIGH, Constants, Positive, Seconds, Share, Size, Spread, assumed, between, measured

_InhaleShare = Annotated[float, between(0.05, 0.95)]
_BreathLength = Annotated[float, between(0.5, 60)]
_ExhaleSpeed = Annotated[float, between(0.5, 20)]


class BreathingConstants(Constants):
    """Breath by breath. A breath's variation is the driver's `breath_variation`, as the body's state moves it."""

    rate_range_per_min: Annotated[tuple[Positive, Positive], LOW_THEN_HIGH] = assumed(
        (4, 40), "a minute", "Limits of the mean rate"
    )
    length_range_s: Annotated[tuple[_BreathLength, _BreathLength], LOW_THEN_HIGH] = assumed(
        (1.2, 18), "s", "Limits of one breath"
    )
    largest_variation: Share = assumed(0.6, "", "Limit of the variation")
    inhale_share_range: Annotated[tuple[_InhaleShare, _InhaleShare], LOW_THEN_HIGH] = measured(
        (0.27, 0.43), "", "Of a breath; each driver has a share in this range"
    )
    speech_inhale_share: _InhaleShare = assumed(0.17, "", "The same when talking")
    inhale_variation: Spread = assumed(1.2, "", "Sigma of inhalation's length over exhalation's, against the variation")
    exhale_speed_range: Annotated[tuple[_ExhaleSpeed, _ExhaleSpeed], LOW_THEN_HIGH] = measured(
        (3.5, 7), "", "Time constants in one exhalation; each driver has a number in this range"
    )
    exhale_variation: Spread = assumed(1.2, "", "Sigma of that number, against the variation")
    bout_sd: Spread = measured(0.55, "", "Uneven breathing comes in bouts: SD of the logarithm of the variation")
    bout_s: Seconds = assumed(30, "s", "Time constant of those bouts")
    yawn_depth: Size = assumed(1.6, "", "How much deeper a yawn is, in usual breaths")
    sigh_share: Share = assumed(0.015, "", "Of breaths, at the variation below. It grows with the variation")
    sigh_variation: Positive = assumed(0.15, "", "The variation at which that share holds")
    largest_sigh_factor: Size = assumed(2, "", "Limit of that growth")
    sigh_depth: Size = assumed(1.3, "", "How much deeper a sigh is, in usual breaths")
    sigh_length: Size = assumed(0.45, "", "How much longer")
    sigh_sigma: Spread = assumed(0.5, "", "Spread of both, in logarithms")
    sigh_kept: Share = measured(0.3, "", "Of the extra volume of a sigh or yawn, what is left in the lungs after it")
    memory: Share = assumed(0.35, "", "Of one breath's length and depth in the next")
    length_variation: Spread = assumed(1.15, "", "Sigma of a breath's length, against the variation")
    depth_variation: Spread = assumed(1.1, "", "Sigma of its depth, against the variation")
    depth_by_length: Annotated[float, between(-1, 1)] = assumed(0.6, "", "Correlation of depth and length")
    floor_variation: Spread = assumed(0.45, "", "SD of the volume that is left after a breath, against the variation")
    floor_memory: Share = assumed(0.7, "", "Of that volume in the next breath's")
    least_exhaled: Share = assumed(0.5, "", "Of what was inhaled")
