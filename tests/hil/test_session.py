"""Units that know nothing about the bench, on real pseudo-terminals and sockets."""

import os
import socket
import threading
from contextlib import closing

import numpy as np
import pytest

from drowsebench.hil.clocks import RealTime
from drowsebench.hil.devices.g29 import G29
from drowsebench.hil.session import play
from drowsebench.hil.units.file import Unit
from drowsebench.hil.wires.line import Line
from drowsebench.hil.wires.links import Pty, UnitError
from drowsebench.pipeline import Signal
from drowsebench.scenarios.faults import Fault

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs pseudo-terminals")

BODY = '[[sensor]]\nport = "pty"\n[alarm]\n'
READ_ON = "\nwhile True: port.read(1)"
STEPS = """
print("READY")
for line in sys.stdin:
    _, step, time_s, size = line.split()
    data, step = port.read(int(size)), int(step)
    {}
    print("ACK", step)
"""


def test_an_alarm_is_stamped_on_arrival_and_a_stale_one_is_not_scored(drive):
    script = """
        print("ALARM ON\\nREADY")
        port.read(1728)
        print("ALARM", end="")
        port.read(1728)
        print(" ON")
        while True: port.read(1)
    """
    response, _ = drive(script, seconds=12, time_scale=8)
    assert len(response.time_s) == 1
    assert response.alarm[0]
    assert response.time_s[0] > 1.98
    health = response.diagnostics
    assert health["lines"] == {"body": {"sent_bytes": pytest.approx(12 * 1728, abs=20), "dropped_bytes": 0}}
    assert 0 <= health["lateness_ms"]["median"] <= health["lateness_ms"]["p99"] <= health["lateness_ms"]["worst"]
    assert health["response_is_lower_bound"]


def test_bytes_take_as_long_as_the_baud_rate_makes_them(waves):
    class Wire:
        paced = False

    held = [Fault(kind="bursts", every=0.5)]
    line, clock, sent = Line(G29(), Wire(), 10 / 9600, waves(1), held, 1), RealTime(20), []
    clock.play([line], 1, lambda line, data: sent.append((clock.now_s, len(data))), lambda: None)
    times_s, totals = np.array([time_s for time_s, _ in sent]), np.cumsum([size for _, size in sent])
    assert totals[-1] == 30 * 12
    assert (times_s >= 0.5 + totals * 10 / 9600 - 1e-6).all()


@pytest.mark.parametrize(
    ("script", "keys", "complaint"),
    [
        ("print('READY'); port.read(9); sys.exit('out of memory')", {}, "ended with exit status 1.*out of memory"),
        ("print('READY\\nbusy'); time.sleep(60)", {}, r"stopped reading body \(/.*busy"),
        ("print('READY'); time.sleep(60)", {"seconds": 60, "time_scale": 200}, "stopped reading body"),
        ("print('READY')\nwhile True: print('ALARM ON')", {"seconds": 60}, "floods alarm.*ALARM ON"),
        ("print('READY\\nALARM ON', end='')" + READ_ON, {"seconds": 60}, "a line on alarm .* did not end"),
        (
            "print('READY'); port.read(9); port.close(); time.sleep(60)",
            {"file": BODY.replace("pty", "listen://127.0.0.1:0"), "seconds": 8, "time_scale": 40},
            "did not come back to body",
        ),
        (
            "print('READY'); port.read(90); print('ALARM ON AT 9000')" + READ_ON,
            {"file": BODY + 'time = "AT {value}"'},
            "alarm.time: got 9000",
        ),
        ("print('READY')" + READ_ON, {"file": BODY + "silence = 0.2", "seconds": 60}, "said nothing on alarm"),
        ("print('READY')" + READ_ON, {"clock": "lockstep"}, "did not acknowledge step 1, at 0.25 s"),
        ("print('READY')" + READ_ON, {"max_lateness": 0.001, "time_scale": 1000, "seconds": 600}, "keep time|held up"),
        (
            "print('READY')" + READ_ON,
            {"file": '[[sensor]]\nport = "pty"\ndevice = "shimmer3"\n[alarm]'},
            "no start command to body",
        ),
    ],
    ids=[
        "dies",
        "deaf",
        "deaf for long",
        "floods",
        "no line end",
        "hangs up",
        "time in ms",
        "mute",
        "no ack",
        "bench late",
        "no start",
    ],
)
def test_a_broken_unit_is_an_error_with_its_last_output(drive, script, keys, complaint):
    patient = "exit" in script or "while True: print" in script or "max_lateness" in keys
    with pytest.raises(UnitError, match=complaint):
        drive(script, **{"seconds": 0.25, "timeout": 30 if patient else 0.3} | keys)


def test_a_unit_that_never_gets_ready_is_ended_with_its_children(tmp_path, waves):
    with closing(socket.create_server(("127.0.0.1", 0))) as server:
        child = (
            f"exec 3<>/dev/tcp/127.0.0.1/{server.getsockname()[1]}; sleep 60 & while :; do printf .; sleep 0.05; done"
        )
        unit = Unit(command=["bash", "-c", child], timeout=1.5, sensor=[{"port": "pty"}], alarm={})
        with pytest.raises(
            UnitError, match=r"did not get ready on alarm \(stdout\) within 1.5 s; its last output: \.+"
        ):
            play(unit, tmp_path, waves(1), ())
        with closing(server.accept()[0]) as held_by_the_child:
            held_by_the_child.settimeout(30)
            assert held_by_the_child.recv(1) == b""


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


@pytest.mark.parametrize("port", ["pty", "listen://127.0.0.1:0"])
def test_an_unplugged_port_goes_away_and_comes_back(drive, port):
    script = """
        print("READY")
        try:
            while True: port.read(1)
        except OSError:
            print("ALARM ON")
        while True:
            try:
                port = serial.serial_for_url(sys.argv[1], timeout=30)
                break
            except OSError:
                time.sleep(0.01)
        port.read(1)
        sys.exit("the port is back")
    """
    unplug = Fault(kind="unplug", at=0.1, duration=0.3)
    with pytest.raises(UnitError, match=r"ALARM ON.*the port is back"):
        drive(script, f'[[sensor]]\nport = "{port}"\n[alarm]', seconds=60, faults=[unplug], timeout=3)


def test_what_is_due_while_the_unit_has_hung_up_counts_as_lost(drive):
    script = """
        import socket
        print("READY")
        port.read(90), port._socket.shutdown(socket.SHUT_WR)  # after a reset, a write might wait for its return
        time.sleep(1)
        again = serial.serial_for_url(sys.argv[1], timeout=30)
        while True: again.read(1)
    """
    file = BODY.replace("pty", "listen://127.0.0.1:0")
    response, received = drive(script, file, seconds=12, time_scale=4)
    lost = sum(np.isnan(signal.values).sum() for signal in received.values())
    assert lost > 0 and response.diagnostics["lines"]["body"]["dropped_bytes"] == 9 * lost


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


def test_a_failed_reset_command_is_an_error(drive):
    with pytest.raises(UnitError, match="reset command ended with exit status 1: no probe"):
        drive("time.sleep(60)", reset=["{python}", "-c", "raise SystemExit('no probe')"])


def test_pyshimmer_reads_the_shimmer(waves):
    import serial
    from pyshimmer import EChannelType, ShimmerBluetooth
    from pyshimmer.dev.channels import ESensorGroup

    from drowsebench.hil.devices.shimmer import Shimmer

    signals, packets, done = waves(2), [], threading.Event()
    with closing(Pty("shimmer")) as link:
        line = Line(Shimmer(signals), link, 0, signals, (), 2)

        def device():
            while not done.is_set():
                link.write(line.hear(link.read(0.01)), 30)
                if line.device.streaming:
                    link.write(line.take(2), 30)

        def client():
            with ShimmerBluetooth(serial.Serial(link.address, 115200)) as shimmer:
                shimmer.set_sampling_rate(64)
                shimmer.set_sensors([ESensorGroup.GSR, ESensorGroup.CH_A7, ESensorGroup.CH_A13])
                rates.append(shimmer.get_sampling_rate())
                shimmer.add_stream_callback(packets.append)
                shimmer.start_streaming()
                shimmer.stop_streaming()

        rates, threads = [], [threading.Thread(target=each, daemon=True) for each in (client, device)]
        for thread in threads:
            thread.start()
        threads[0].join(30)
        done.set()
        threads[1].join()
    assert rates == [64]
    assert [each[EChannelType.TIMESTAMP] for each in packets] == list(range(0, 128 * 512, 512))
    for name, channel in (("resp", EChannelType.EXTERNAL_ADC_7), ("ppg", EChannelType.INTERNAL_ADC_13)):
        assert [(each[channel] - 2048) / 256 for each in packets] == pytest.approx(signals[name].values, abs=0.002)
    gsr = np.array([each[EChannelType.GSR_RAW] for each in packets])
    skin_kohm = np.array([40.2, 287, 1000, 3300])[gsr >> 14] / ((gsr & 4095) * 3 / 4095 / 0.5 - 1)
    assert 1000 / skin_kohm == pytest.approx(signals["eda"].values, abs=0.003)


def test_an_unmodified_pygame_script_sees_a_g29_that_is_right_from_its_first_frame(write, tmp_path, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    write(
        "game.py",
        """
        import sys, time, pygame
        pygame.init()
        pygame.joystick.quit()
        pygame.joystick.init()
        pygame.display.set_mode((9, 9))
        wheel = pygame.joystick.Joystick(0)
        first = [round(wheel.get_axis(axis), 3) for axis in range(wheel.get_numaxes())]
        print("READY")
        while wheel.get_axis(0) < 0:
            pygame.event.pump()
            time.sleep(0.005)
        guid = wheel.get_guid()
        sys.exit(f"{wheel.get_name()} {guid[8:12]} {guid[16:20]} {wheel.get_numbuttons()} {first} {wheel.get_axis(0)}")
        """,
    )
    unit = Unit(command=["game.py"], wheel={"port": "sdl"}, alarm={}, timeout=60, max_lateness=600)
    with pytest.raises(UnitError) as ending:
        play(unit, tmp_path, {"steering": Signal(np.repeat([45, -112.5], [6, 3600]), 60)}, ())
    assert "Logitech G29 Driving Force Racing Wheel 6d04 4fc2 25 [-0.1, 1.0, 1.0, 1.0] 0.25" in str(ending.value)
