"""The detector that this little project ships: it warns when the vehicle weaves more than it did at the start."""

import numpy as np

from drowsebench.pipeline import Block, Decision


class Weaving:
    channels = ("lane_offset",)
    step_s = 10.0

    def __init__(self, on: float = 1.5, off: float = 1.35) -> None:  # chosen on the drivers of --seed 1
        self.on, self.off, self.alarm = on, off, False
        self.spreads_m: list[float] = []

    def update(self, block: Block) -> Decision | None:
        spread_m = float(block["lane_offset"].std())
        if not spread_m > 0:  # lost or flat
            return None
        self.spreads_m.append(spread_m)
        if len(self.spreads_m) < 30:
            return None
        score = float(np.mean(self.spreads_m[-18:]) / np.mean(self.spreads_m[:30]))
        self.alarm = score > (self.off if self.alarm else self.on)
        return Decision(self.alarm, score)
