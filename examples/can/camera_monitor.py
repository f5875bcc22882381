"""A unit on CAN, with nothing of drowsebench. It names a state by how long the eyes have been shut."""

import sys

import can
import cantools

SHUT_PERCENT, LEAST_QUALITY_PERCENT = 20, 30
FRAMES_A_SECOND = 50
STATES = {"Unresponsive": 6, "Asleep": 3, "Microsleep": 1, "Awake": 0}  # from so many seconds

dbc = cantools.database.load_file("camera.dbc")
eyes, status = dbc.get_message_by_name("Eyes"), dbc.get_message_by_name("MonitorStatus")
shut_frames = 0


def tell(state):
    data = status.encode({"Warning": int(state != "Awake"), "DriverState": state})
    bus.send(can.Message(arbitration_id=status.frame_id, is_extended_id=False, data=data))


with can.Bus(sys.argv[1], "slcan", sleep_after_open=0) as bus:
    tell("Awake")
    while True:
        frame = bus.recv(timeout=0.2)
        if frame is None:  # the camera is silent
            shut_frames = 0
        elif frame.arbitration_id == eyes.frame_id:
            now = eyes.decode(frame.data)
            is_shut = now["EyelidOpening"] < SHUT_PERCENT and now["EyeQuality"] >= LEAST_QUALITY_PERCENT
            shut_frames = shut_frames + 1 if is_shut else 0
        tell(next(state for state, from_s in STATES.items() if shut_frames >= from_s * FRAMES_A_SECOND))
