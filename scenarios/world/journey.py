"""How the driver chooses speed and lane."""

from typing import Annotated

from .constants import Constants, Seconds, Size, Spread, assumed, between

_Manoeuvre = Annotated[float, between(1, 600)]


class JourneyConstants(Constants):
    """The choice of speed and lane."""

    pace_gain: Size = assumed(1.2, "", "How far `pace` moves the speed, before a tanh keeps it in the track's range")
    speed_sd: Spread = assumed(0.3, "", "SD of the speed's drift, on that same scale")
    speed_s: Seconds = assumed(40, "s", "Its time constant")
    lane_change_s: _Manoeuvre = assumed(10, "s", "From one lane to the next")
    stopping_s: _Manoeuvre = assumed(30, "s", "To stop for a break, and to get going again")
