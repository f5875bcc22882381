from collections import deque

import numpy as np

from drowsebench.pipeline import extract, load_detector

make = load_detector("fusion")


class Planted:
    """Gives `fusion` a minute at a time, which is quick, and can do it one harm."""

    channels, context_channels, step_s = make().channels, make().context_channels, 60.0

    def __init__(self, harm="none", margin=0.25):
        self.harm, self.margin, self.inner, self.late, self.mute = harm, margin, make(), deque([False]), False

    def update(self, block):
        signals = dict(block)
        if self.harm in ("dead", "dead vehicle"):
            signals["lane_offset"][:] = 0
        if self.harm == "dead vehicle":
            signals["steering"][:] = 0
        if block.time_s == 60 and self.harm == "bus":
            self.mute = block["speed"].max() < 26
        if block.time_s == 60 and self.harm == "fast hearts":  # about one driver in ten
            self.mute = extract("physio", {"ppg": block["ppg"]})["heart_rate_mean"][-1] > 82
        _, alarm, score = self.inner.push(signals)
        self.late.append(bool(alarm[-1] or (self.harm == "jumpy" and np.nan_to_num(score[-1], nan=-1) > -self.margin)))
        before = self.late.popleft()
        return (before if self.harm == "slow" else self.late[0]) and not self.mute
