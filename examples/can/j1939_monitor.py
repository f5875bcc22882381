"""A unit on J1939, with nothing of drowsebench. It warns when the lorry wanders more than it did at first."""

import sys
from collections import deque

import can
import numpy as np

LANE, STATUS = 0x18FF10E8, 0x18FF5080  # from the camera at address E8, and from this unit at 80
WINDOW, BASELINE = 1200, 3000  # frames of Lane, ten a second
OFF, ON, NOT_AVAILABLE = 0xFC, 0xFD, 0xFF

first, latest = [], deque(maxlen=WINDOW)


def is_intact(frame):
    total = sum(frame.data[:7]) + (frame.data[7] & 0x0F) + sum(frame.arbitration_id.to_bytes(4))
    return ((total >> 4) + total) & 0x0F == frame.data[7] >> 4


def tell(warning, drowsiness):
    bus.send(can.Message(arbitration_id=STATUS, data=[warning, drowsiness, *[NOT_AVAILABLE] * 6]))


with can.Bus(sys.argv[1], "slcan", sleep_after_open=0) as bus:
    tell(NOT_AVAILABLE, NOT_AVAILABLE)
    for frame in bus:
        if frame.arbitration_id != LANE or not is_intact(frame):
            continue
        latest.append(int.from_bytes(frame.data[:2], "little"))  # millimetres
        if len(first) < BASELINE:
            first.append(latest[-1])
            tell(NOT_AVAILABLE, NOT_AVAILABLE)
        else:
            growth = np.std(latest) / max(np.std(first), 10)
            tell(ON if growth > 1.4 else OFF, min(round(100 * growth), 250))
