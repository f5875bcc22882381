import numpy as np


class Blind:
    """Slower the nearer a drive is to 108 km/h and 9 microsiemens, and too late only very near."""

    channels, step_s, wait_s = ("speed", "eda"), 5, None

    def update(self, block):
        if self.wait_s is None:
            far = np.hypot((block["speed"].mean() * 3.6 - 108) / 20, (block["eda"].mean() - 9) / 10)
            self.wait_s = 330 / (1 + (far / 0.1) ** 2)
        return bool(block.time_s >= 360 + self.wait_s)
