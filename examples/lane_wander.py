"""A whole detector in one class: warn when the vehicle wanders more than it did in the first minutes.

drowsebench run standard --detector examples/lane_wander.py:LaneWander --param ratio=1.6
"""

import numpy as np

from drowsebench.pipeline import Block, Decision


class LaneWander:
    channels = ("lane_offset",)
    step_s = 5.0
    window_s = 240.0

    def __init__(self, ratio: float = 1.6) -> None:
        self.ratio = ratio
        self.usual_m: float | None = None

    def update(self, block: Block) -> Decision:
        offset_m = block["lane_offset"]
        if np.isnan(offset_m).mean() > 0.5:
            return Decision(alarm=False)
        wander_m = float(np.ptp(np.nanpercentile(offset_m, [15, 85])))  # unlike an SD, it passes over a change of lane
        if wander_m == 0:
            return Decision(alarm=False)
        self.usual_m = self.usual_m or wander_m
        return Decision(alarm=wander_m > self.ratio * self.usual_m, score=wander_m / self.usual_m)
