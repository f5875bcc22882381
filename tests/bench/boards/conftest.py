import pytest

# A board in lockstep. What becomes of it is written in files, which outlast its restarts.
BOARD = """
import os, sys, socket, time
from pathlib import Path
name = sys.argv[1] + ".fate"
fate = Path(name).read_text() if Path(name).exists() else ""
if fate == "dead":
    sys.exit(1)
port = socket.create_connection(("127.0.0.1", int(sys.argv[2])))
print("fw", "2" if fate == "newer" else "1")
print("READY")
for line in sys.stdin:
    _, step, time_s, size = line.split()
    port.recv(int(size), socket.MSG_WAITALL) if int(size) else None
    if float(time_s) >= 40 and fate == "dies":
        Path(name).write_text("dead")
    if float(time_s) >= 40 and fate in ("dies", "weak") or float(time_s) > 70 and fate == "buggy":
        sys.exit(1)
    if float(time_s) == 40 and fate == "kills":
        Path(name).write_text("")
        Path("orphan").write_text(str(os.getpid()))
        time.sleep(2)
        os.kill(os.getppid(), 9)
        time.sleep(60)
    print("ALARM OFF SCORE", "nan" if fate == "deaf" else 0.5)
    print("ACK", step)
"""
POOL = """
command = ["{python}", "-S", "board.py", "{board}", "{body.port}"]
clock = "lockstep"
step = "2s"
timeout = 60
version = "fw {value}"
[[sensor]]
channels = ["eda"]
port = "listen://127.0.0.1:0"
[alarm]
score = "SCORE {value}"
"""


@pytest.fixture
def pool(write):
    """Writes pool.toml, with a board for each name and fate. A buggy one crashes only in long.toml."""

    def pool(**fates):
        write("board.py", BOARD)
        for name, duration in (("short", "1min"), ("long", "2min")):
            write(f"{name}.toml", f'duration = "{duration}"\n[sleepiness]\nkss = [["0min", 3]]')
        for name, fate in fates.items():
            write(f"{name}.fate", fate)
        return write("pool.toml", POOL + "".join(f'[[board]]\nname = "{name}"\n' for name in fates))

    return pool
