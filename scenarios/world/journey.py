"""How the driver chooses speed and lane, and what traffic, junctions and the events of the road do to both."""

from typing import Annotated

from .constants import LOW_THEN_HIGH, Constants, Seconds, Share, Size, Spread, assumed, between, measured

_I24 = "Set to the spread of speed in 60 passes of Interstate 24"
_Brief = Annotated[float, between(1, 60)]
_BriefRange = Annotated[tuple[_Brief, _Brief], LOW_THEN_HIGH]
_Period = Annotated[float, between(10, 3600)]
_Length = Annotated[float, between(0, 3600)]
_LengthRange = Annotated[tuple[_Length, _Length], LOW_THEN_HIGH]
_Fraction = Annotated[float, between(0, 0.5)]
_FractionRange = Annotated[tuple[_Fraction, _Fraction], LOW_THEN_HIGH]
_Kmh = Annotated[float, between(1, 250)]
_Metres = Annotated[float, between(10, 10_000)]
_Braking = Annotated[float, between(0.3, 10)]
_Factor = Annotated[float, between(1, 5)]


class PaceConstants(Constants):
    """The speed that the driver would keep on an empty road. Its drifts add up, and a tanh keeps the sum in range."""

    reach: _Fraction = assumed(0.09, "", "The most by which it lies above or below the limit")
    gain: Size = assumed(1.2, "", "How far the trait `pace` moves it, before the tanh")
    wander_sd: Spread = assumed(0.3, "", "SD of its slow drift, on that same scale")
    wander_s: Seconds = assumed(40, "s", "The time constant of that drift")
    sleepy_wander: Spread = assumed(0.6, "", "Growth of that drift at full impairment, in logarithms")
    pedal_sd: Spread = assumed(0.22, "", "SD of the quick drift of the foot on the pedal")
    pedal_s: Seconds = assumed(3, "s", "Its time constant")
    unrest_sd: Spread = assumed(0.3, "", "How much both drifts swell and fade at any KSS, in logarithms")
    unrest_s: Seconds = assumed(150, "s", "The time constant of that")
    cruise_ripple: Share = assumed(0.15, "", "The share of the quick drift that is left under cruise control")


class PedalConstants(Constants):
    """How the vehicle is brought to the speed that is wanted."""

    easing_s: _Brief = assumed(4, "s", "Time constant towards the speed that the driver wishes for")
    response_s: _Brief = assumed(1.2, "s", "The same, towards the speed that a bend or a junction allows")
    foresight_s: _Brief = assumed(3, "s", "The driver means to be that slow this long before getting there")
    braking_mps2: _Braking = assumed(1.3, "m/s²", "Planned braking")
    hardest_braking_mps2: _Braking = assumed(3, "m/s²", "Braking is never harder")
    jerk_mps3: _Braking = assumed(2, "m/s³", "Acceleration never changes faster")
    power_fade: Annotated[float, between(0, 0.95)] = assumed(0.7, "", "Of acceleration that is lost at top speed")
    crawl_mps: Annotated[float, between(0.1, 3)] = assumed(0.5, "m/s", "Rather than go half as fast, the driver stops")


class TrafficConstants(Constants):
    """Other vehicles, where the road's `traffic` is 1. A loss of speed is in logarithms, and grows with traffic."""

    flow_sd: _Fraction = measured(0.04, "", "SD of the speed of the flow", source=_I24)
    flow_s: Seconds = measured(35, "s", "Its time constant", source=_I24)
    unrest_sd: Spread = measured(0.5, "", "How much that SD swells and fades, in logarithms", source=_I24)
    unrest_s: Seconds = assumed(200, "s", "The time constant of that")
    jostle_sd: _Fraction = measured(0.04, "", "SD of the quick changes that keep the gap ahead", source=_I24)
    jostle_s: Seconds = assumed(5, "s", "Their time constant")
    largest_gain: _Fraction = assumed(0.15, "", "The flow never adds more speed")
    slower_every_s: _Period = assumed(130, "s", "The driver comes up behind a slower vehicle this often")
    slower_by: _FractionRange = assumed((0.03, 0.22), "", "The loss of speed behind it")
    closing_s: _Brief = assumed(5, "s", "Time constant of taking on its speed")
    waiting_s: _LengthRange = assumed((0, 20), "s", "Behind it, where there is a lane to pass in")
    following_s: _LengthRange = assumed((20, 100), "s", "Behind it on a single lane")
    passing_s: _LengthRange = assumed((12, 40), "s", "From pulling out to pulling in")
    passing_gain: _Fraction = assumed(0.04, "", "Of speed while passing")
    passing_share: Share = assumed(0.7, "", "Of slower vehicles that a driver at the limit passes; the rest move over")
    passing_power: Size = assumed(3, "", "That share goes with this power of the driver's speed against the limit")
    passing_kmh: _Kmh = assumed(55, "km/h", "Nobody overtakes at a lower speed")
    oncoming_share: Share = assumed(0.5, "", "Of those overtakes that are dared by the oncoming lane")
    oncoming_s: _Brief = assumed(9, "s", "From pulling out to pulling in there")
    oncoming_radius_m: _Metres = assumed(600, "m", "In a tighter bend nobody dares")


class JunctionConstants(Constants):
    """Stops and turns. A turn is a right angle, whose curvature rises and falls as a bell."""

    stop_share: Share = assumed(0.15, "", "Of a road's junctions at which the driver stops")
    turn_share: Share = assumed(0.15, "", "The same, turns")
    town_stop_share: Share = assumed(0.35, "", "Of a town's junctions at which the driver stops")
    town_turn_share: Share = assumed(0.3, "", "The same, turns")
    town_every_m: _Metres = assumed(250, "m", "Between a town's junctions")
    wait_s: _BriefRange = assumed((2, 30), "s", "At a stop")
    radius_m: _Metres = assumed(12, "m", "Of the tightest turn")
    radius_lengths: _Factor = assumed(1.6, "", "A turn's radius is also at least this many lengths of the vehicle")
    widest: _Factor = assumed(1.5, "", "The widest turn, against the tightest")
    clearance_m: _Metres = assumed(30, "m", "So soon after one stop or turn, the driver makes no other")


class LaneChangeConstants(Constants):
    """Changes of lane, and the indicator."""

    change_s: _BriefRange = assumed((5, 7), "s", "From one lane to the next in a car")
    heavy_power: Share = assumed(0.15, "", "That time goes with this power of the vehicle's mass against the car's")
    full_speed_kmh: _Kmh = assumed(40, "km/h", "At a lower speed a change takes the same distance, and so longer")
    lead_s: _BriefRange = assumed((1, 3), "s", "The indicator comes on this long before a change of lane")
    turn_lead_s: _BriefRange = assumed((2, 5), "s", "The same, before the driver arrives at a turn")
    turn_notice_m: Size = assumed(2, "m", "To be this near is to have arrived, as a driver stops a little short")
    indicated_part: Share = assumed(0.7, "", "Of a change or a turn, after which it goes off")


class RoadEventConstants(Constants):
    """Jams, towns, roadworks and lane centring, at size 1."""

    jam_kmh: _Kmh = assumed(22, "km/h", "The speed about which a jam swings")
    jam_swing_kmh: _Kmh = assumed(20, "km/h", "SD of that swing")
    jam_wave_s: _Period = assumed(80, "s", "From one wave of stop and go to the next")
    town_kmh: _Kmh = assumed(50, "km/h", "The limit in a town")
    works_limit: Annotated[float, between(0.1, 1)] = assumed(0.67, "", "The limit in roadworks, against the road's")
    works_narrowing_m: Spread = assumed(0.5, "m", "Of the lane")
    works_room_m: Spread = assumed(0.7, "m", "A narrowed lane stays this much wider than the vehicle")
    works_shift_m: Size = assumed(2, "m", "The lanes swing this far to the left, and back at the end")
    works_shift_length_m: _Metres = assumed(150, "m", "Of each swing")
    works_roughness: Size = assumed(0.6, "", "The share by which the surface is rougher")
    onset_s: _Brief = assumed(15, "s", "Over which lanes, lines and surface change")
    markings_loss: Share = assumed(0.45, "", "Mean loss of the lines' clarity in a town or in roadworks")
    markings_sigma: Spread = assumed(0.45, "", "Its spread from place to place, in logarithms")
    markings_patch_m: _Metres = assumed(60, "m", "The length of such a place")
    centring_markings: Share = assumed(0.25, "", "Lane centring needs clearer lines than this")
    centring_return_s: _Brief = assumed(3, "s", "It takes over again after this long")


class JourneyConstants(Constants):
    """The choice of speed and lane."""

    bend_smoothing_s: _Brief = assumed(2, "s", "The driver rounds off a step in curvature over this time")
    width_smoothing_s: _Brief = assumed(5, "s", "The same, in the width of the lane")
    pace: PaceConstants = PaceConstants()
    pedals: PedalConstants = PedalConstants()
    traffic: TrafficConstants = TrafficConstants()
    junctions: JunctionConstants = JunctionConstants()
    lane_changes: LaneChangeConstants = LaneChangeConstants()
    events: RoadEventConstants = RoadEventConstants()
