"""A unit that, like a production ECU, uses only frames whose counter and checksum are right. opendbc checks them.

It warns when the wheel stands still more often than it did at first.
Arguments: the port, opendbc's name of the DBC, the steering message, its angle, and the angle's sign if it has one.
"""

import sys
from collections import deque

import can
import numpy as np
from opendbc.can.parser import CANParser

FRAMES_PER_SECOND, WINDOW_S, BASELINE_S = 100, 120, 300
STILL_DEG = 0.15  # within a second

port, dbc, message, angle, *signs = sys.argv[1:]
parser = CANParser(dbc, [(message, FRAMES_PER_SECOND)], 0)
first, latest = [], deque(maxlen=WINDOW_S)
angles_deg = []

with can.Bus(port, "slcan", sleep_after_open=0) as bus:
    print("READY", flush=True)
    for frame in bus:
        if not parser.update([(int(frame.timestamp * 1e9), [(frame.arbitration_id, bytes(frame.data), 0)])]):
            continue  # another message, or a frame that fails its checks
        signals = parser.vl[message]
        angles_deg.append(-signals[angle] if any(signals[sign] for sign in signs) else signals[angle])
        if len(angles_deg) < FRAMES_PER_SECOND:
            continue
        latest.append(np.ptp(angles_deg) < STILL_DEG)
        angles_deg.clear()
        if len(first) < BASELINE_S:
            first.append(latest[-1])
            print("ALARM OFF", flush=True)
        else:
            growth = np.mean(latest) - np.mean(first)  # in the share of still seconds
            print(f"SCORE {growth:.3f} ALARM {'ON' if growth > 0.08 else 'OFF'}", flush=True)
