from collections import deque

from drowsebench.pipeline import load_detector

make = load_detector("eyes")


class SlowEyes:
    """Says all that `eyes` says, but later."""

    def __init__(self, delay_s=0.5):
        self.inner = make()
        self.channels, self.step_s = self.inner.channels, self.inner.step_s
        self.waiting = deque([None] * round(delay_s / self.step_s))

    def update(self, block):
        self.waiting.append(self.inner.update(block))
        return self.waiting.popleft()
