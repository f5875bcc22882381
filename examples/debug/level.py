"""A unit with a planted bug. It should warn when the skin's conductance has sunk by a tenth."""

import statistics
import sys

import serial

body = serial.serial_for_url(sys.argv[1], timeout=10)
levels = []
print("level-unit 1.0\nREADY", flush=True)
for line in sys.stdin:
    _, step, time_s, size = line.split()
    data = body.read(int(size))
    frames = [data[start : start + 9] for start in range(0, len(data), 9)]
    counts = [int.from_bytes(frame[5:7]) for frame in frames]
    levels.append(statistics.fmean(counts) / 1000)
    print(f"level {levels[-1]:.3f} uS, last count {counts[-1]}")
    if len(levels) > 240:
        fall = 1 - statistics.fmean(levels[-60:]) / statistics.fmean(levels[:240])
        print("ALARM", "ON" if fall > 0.1 else "OFF", f"SCORE {fall:.3f}")
    print("ACK", step, flush=True)
