"""The detector that this little project ships: it warns when the vehicle weaves more than it did at the start."""

import numpy as np

from drowsebench.pipeline import Block, Decision


class Weaving:
    channels = ("lane_offset",)
    step_s = 10.0

    def __init__(self, on: float = 1.6, off: float = 1.45) -> None:  # chosen on the drivers of --seed 1
        self.on, self.off, self.alarm = on, off, False
        self.spreads_m: list[float] = []

    def update(self, block: Block) -> Decision | None:
        offset_m = block["lane_offset"]
        if not 0 < np.abs(np.diff(offset_m)).max() < 1.5:  # lost, flat, or the camera went over to the next lane
            return None
        self.spreads_m.append(float(offset_m.std()))
        if len(self.spreads_m) < 30:
            return None
        score = float(np.mean(self.spreads_m[-18:]) / np.mean(self.spreads_m[:30]))
        self.alarm = score > (self.off if self.alarm else self.on)
        return Decision(self.alarm, score)
