"""The detectors behind the stored results. They need no training, so they never change."""

from drowsebench.pipeline import Decision


class Swing:
    channels = ("steering",)

    def __init__(self, limit_deg=2.0, window_s=30.0, step_s=5.0):
        self.limit_deg = limit_deg
        self.window_s = window_s
        self.step_s = step_s

    def update(self, block):
        swing_deg = float(block["steering"].std())
        return Decision(swing_deg > self.limit_deg, swing_deg)


class Raises(Swing):
    def update(self, block):
        if block.time_s > 600:
            raise RuntimeError("out of order")
        return super().update(block)
