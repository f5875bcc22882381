"""Frames may be encoded before they are due, and some of them twice. That must not show."""

from pathlib import Path

import numpy as np
import pytest

from drowsebench.hil.canbus.traffic import as_messages
from drowsebench.hil.wires.line import Line
from drowsebench.pipeline import Signal

DBC = """
BO_ 1 Wheel: 4 Column
 SG_ Angle : 0|8@1+ (1,0) [0|0] "deg" Monitor
 SG_ Rate : 8|8@1+ (1,0) [0|0] "deg/s" Monitor
 SG_ Counter : 16|8@1+ (1,0) [0|0] "" Monitor
"""
SEND = 'send.steering = ["Angle", { signal = "Rate", derivative = true, magnitude = true }]\n'
HOOK = """
calls = []

def finish(identifier, data, number):
    data[3] = len(calls)
    calls.append(number)
    return data
"""


@pytest.mark.parametrize("hooked", [False, True])
def test_rates_counters_and_hooks_are_right_in_each_frame(sender, write, hooked):
    write(Path("hook.py"), HOOK)
    bus = sender(DBC, SEND + ('messages.Wheel.hook = "hook.py:finish"' if hooked else ""))
    signals = {"steering": Signal(np.arange(240.0), 60)}
    bus.prepare(signals)
    line, chunks = Line(bus, None, 0, signals, [], 4), []
    for step in range(1, 81):
        chunks.append((0, line.take(step / 20, ahead_s=0.13)))
        if step % 17 == 0:
            line.hear(b"t0020\r")
    frames = [list(each.data) for each in as_messages(chunks, received=False)]
    assert frames == [[number, 60 if number else 0, number, number if hooked else 0] for number in range(240)]
