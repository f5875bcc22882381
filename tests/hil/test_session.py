"""Units that know nothing about the bench, on real pseudo-terminals and sockets."""

import os
import threading
from contextlib import closing

import numpy as np
import pytest

from drowsebench.hil.session import play
from drowsebench.hil.units.file import Unit
from drowsebench.hil.wires.links import Pty, UnitError
from drowsebench.pipeline import Signal

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs pseudo-terminals")

BODY = '[[sensor]]\nport = "pty"\n[alarm]\n'
STEPS = """
print("READY")
for line in sys.stdin:
    _, step, time_s, size = line.split()
    data, step = port.read(int(size)), int(step)
    {}
    print("ACK", step)
"""


@pytest.mark.parametrize(
    ("alarm", "act", "alarms"),
    [
        ("", "print('ALARM ON' if 2 <= step < 5 else 'ALARM OFF')", [[0.5, 1.25]]),
        ("hold = 0.5", "if step in (1, 2, 6): print('ALARM ON')", [[0.25, 1.0], [1.5, 2.0]]),
        ("", "if step == 4: print('ALARM ON\\nALARM OFF')", [[1.0, 1.001]]),
    ],
    ids=["on and off", "hold", "a blip"],
)
def test_lockstep_stamps_an_answer_with_the_end_of_its_step(drive, alarm, act, alarms):
    response, _ = drive(STEPS.format(act), BODY + alarm, clock="lockstep")
    assert response.alarms(2).tolist() == alarms
    assert response.diagnostics["notices"] == []


@pytest.mark.parametrize("said", ["ALARM OFF\\nWake up", "Wake up SCORE 1"])
def test_words_that_match_nothing_are_pointed_out(drive, said):
    response, _ = drive(STEPS.format(f"print('{said}')"), BODY + "score = 'SCORE {value}'", clock="lockstep")
    assert "[alarm]" in response.diagnostics["notices"][0]


@pytest.mark.parametrize("way", ["profile", "decoder"])
def test_a_binary_answer(drive, write, root, way):
    write(
        "mine.py",
        """
        from drowsebench.hil import Answer

        class Fours:
            def __init__(self):
                self.held = b""

            def feed(self, data):
                self.held += data
                while len(self.held) >= 5:
                    (_, flags, score, step, _), self.held = self.held[:5], self.held[5:]
                    yield Answer(bool(flags & 1), bool(flags & 2), score / 100, ack=step)
        """,
    )
    script = """
        def say(*frame):
            sys.stdout.buffer.write(bytes([0xC3, *frame, (0xC3 + sum(frame)) % 256]))
        say(2, 0, 0)
        say(1, 0, 0)
        for line in sys.stdin:
            step = int(line.split()[1])
            port.read(int(line.split()[3]))
            say(3 if step >= 280 else 1, step // 4, step % 256)
    """
    source = root / "examples/unit/status-frame.toml" if way == "profile" else "mine.py:Fours"
    response, _ = drive(script, f"{BODY}{way} = '{source}'", seconds=3, clock="lockstep", step=0.01)
    assert response.alarms(3).tolist() == [[2.8, 3]]
    assert response.score_at(np.array([1.0, 2.0])) == pytest.approx([0.25, 0.5])


def test_the_wheel_reports_at_500_hz_in_the_range_that_the_unit_sets(drive):
    act = "print('SCORE', len(data) * 100000 + int.from_bytes(data[4:6], 'little'))"
    script = "port.write(bytes.fromhex('f881b400000000'))" + STEPS.format(act)
    file = '[wheel]\nport = "pty"\nreport_hz = 500\n[alarm]\nscore = "SCORE {value}"'
    response, _ = drive(script, file, signals={"steering": Signal(np.full(60, 45.0), 60)}, clock="lockstep")
    assert response.score.tolist() == [125 * 12 * 100000 + 16384] * 4


def test_a_board_on_one_serial_line_is_reset_before_the_drive(tmp_path, waves):
    with closing(Pty("adapter")) as board:
        board.write(b"READY\nALARM ON\n", 1)
        heard, done = bytearray(), threading.Event()

        def firmware():
            while not done.is_set():
                heard.extend(board.read(0.01))
                if heard == b"R\n":
                    board.write(b"ALARM ON\nREADY\n", 1)
                    heard.extend(b".")

        thread = threading.Thread(target=firmware)
        thread.start()
        try:
            wiring = {"sensor": [{"port": board.address}], "alarm": {"port": "body"}, "max_lateness": 600}
            response, _ = play(Unit(reset={"text": "R\n"}, **wiring), tmp_path, waves(0.25), ())
            with pytest.raises(UnitError, match=r"cannot reset through DTR of body \(/"):
                play(Unit(reset="dtr", **wiring), tmp_path, waves(0.25), ())
        finally:
            done.set()
            thread.join()
    assert heard.startswith(b"R\n.\xaa\x55")
    assert not response.alarm.any()
    assert "may have been dead" in response.diagnostics["notices"][0]
