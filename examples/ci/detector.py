"""The detector that this little project ships: it warns when steering grows larger than it was at the start."""

import numpy as np

from drowsebench.pipeline import Block, Decision


class BigCorrections:
    channels = ("steering",)
    step_s = 10.0

    def __init__(self, on: float = 1.3, off: float = 1.15) -> None:
        self.on, self.off, self.alarm = on, off, False
        self.spreads_deg: list[float] = []

    def update(self, block: Block) -> Decision | None:
        spread_deg = float(block["steering"].std())
        if not spread_deg > 0:  # lost or flat
            return None
        self.spreads_deg.append(spread_deg)
        if len(self.spreads_deg) < 30:
            return None
        score = float(np.mean(self.spreads_deg[-18:]) / np.mean(self.spreads_deg[:30]))
        self.alarm = score > (self.off if self.alarm else self.on)
        return Decision(self.alarm, score)
