"""A unit on CAN, with nothing of drowsebench. It warns when the car wanders in its lane more than it did at first."""

import sys
from collections import deque

import can
import cantools
import numpy as np

WINDOW, BASELINE = 1200, 3000  # frames of Motion, ten a second

dbc = cantools.database.load_file("car.dbc")
motion, status = dbc.get_message_by_name("Motion"), dbc.get_message_by_name("MonitorStatus")
assistance = dbc.get_message_by_name("Assistance")
first, latest = [], deque(maxlen=WINDOW)
keeps_lane = False  # the driver, and not lane centring, steers along a lane that the camera sees


def tell(level, drowsiness):
    data = status.encode({"MonitorState": "Active", "WarningLevel": level, "Drowsiness": drowsiness})
    bus.send(can.Message(arbitration_id=status.frame_id, is_extended_id=status.is_extended_frame, data=data))


with can.Bus(sys.argv[1], "slcan", sleep_after_open=0) as bus:
    tell("NotAvailable", "NotAvailable")
    for frame in bus:
        if frame.arbitration_id == assistance.frame_id:
            now = assistance.decode(frame.data)
            indicates = now["IndicatorLeft"] or now["IndicatorRight"]
            keeps_lane = now["LaneQuality"] > 30 and not indicates and now["LaneCentring"] != "Steering"
        if frame.arbitration_id != motion.frame_id:
            continue
        if keeps_lane:
            latest.append(motion.decode(frame.data)["LaneOffset"])
            if len(first) < BASELINE:
                first.append(latest[-1])
        if len(first) < BASELINE:
            tell("NotAvailable", "NotAvailable")
        else:
            growth = np.std(latest) / max(np.std(first), 1)
            tell("Drowsy" if growth > 1.4 else "None", min(40 * float(growth), 100))
