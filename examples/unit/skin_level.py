"""A whole unit in lockstep, with nothing of drowsebench. It warns when the skin's conductance has sunk by a tenth."""

import binascii
import statistics
import struct
import sys

import serial

FRAME = struct.Struct("<2sBHHH")  # sync, id, counter, value, CRC

body = serial.serial_for_url(sys.argv[1], timeout=10)
pending, levels = b"", []
print("READY", flush=True)
for line in sys.stdin:
    _, step, time_s, size = line.split()
    pending, values = pending + body.read(int(size)), []
    while len(pending) >= FRAME.size:
        sync, recorder, counter, value, crc = FRAME.unpack_from(pending)
        good = sync == b"\xaa\x55" and crc == binascii.crc_hqx(pending[2:7], 0xFFFF)
        if good:
            values.append(value / 1000)
        pending = pending[FRAME.size if good else 1 :]
    if values:
        levels.append(statistics.fmean(values))
    if len(levels) > 240:
        fall = 1 - sum(levels[-60:]) / 60 / (sum(levels[:240]) / 240)
        print("ALARM", "ON" if fall > 0.1 else "OFF", "SCORE", fall)
    print("ACK", step, flush=True)
