"""A drive in real time: when bytes leave, when answers count, and what the bench says of its own lateness."""

import os
import time
from pathlib import Path

import numpy as np
import pytest

from drowsebench.hil.clocks import RealTime
from drowsebench.hil.devices.g29 import G29
from drowsebench.hil.wires.line import Line
from drowsebench.hil.wires.links import UnitError
from drowsebench.scenarios.faults import Fault

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs pseudo-terminals")

BODY = '[[sensor]]\nport = "pty"\n[alarm]\n'
READS = "print('READY')\nwhile True: port.read(1728)"
SECOND = 1728  # bytes on the body's line


def test_an_alarm_is_stamped_on_arrival_and_a_stale_one_is_not_scored(drive, fake_time):
    script = """
        print("ALARM ON\\nREADY")
        port.read(1728)
        print("ALARM", end="")
        port.read(1728)
        print(" ON")
        while True: port.read(1728)
    """
    said_by_second = [b"", b"ALARM", b"ALARM ON\n"]
    fake_time.may_go_on = lambda sent, heard: heard.endswith(said_by_second[min(len(sent) // SECOND, 2)])
    response, _ = drive(script, seconds=12, time_scale=8)
    assert response.alarm.tolist() == [True]
    assert response.time_s[0] == pytest.approx(2, abs=0.02)
    health = response.diagnostics
    assert health["lines"] == {"body": {"sent_bytes": pytest.approx(12 * SECOND, abs=20), "dropped_bytes": 0}}
    assert health["response_is_lower_bound"]


@pytest.mark.parametrize("time_scale", [1, 2])
def test_a_stall_shows_in_the_lateness_in_wall_time(drive, fake_time, time_scale):
    """The writes that were due in the stall are 400 to 0 ms late. A hundredth of all are due in its first 100 ms."""
    fake_time.stalls = [(5, 0.4)]
    response, _ = drive(READS, seconds=10 * time_scale, time_scale=time_scale)
    assert response.diagnostics["lateness_ms"] == pytest.approx({"median": 0, "p99": 300, "worst": 400}, abs=20)


@pytest.mark.parametrize(
    ("max_lateness", "complaint"),
    [(0.35, r"time: lateness \d+ ms, allowed 350 ms"), (1, r"time: p99 lateness \d+ ms, allowed 200 ms")],
)
def test_a_bench_that_is_too_late_gives_no_result(drive, fake_time, max_lateness, complaint):
    fake_time.stalls = [(5, 0.4)]
    with pytest.raises(UnitError, match=complaint):
        drive(READS, seconds=10, max_lateness=max_lateness)


def test_a_drive_goes_by_one_clock_where_the_system_has_two(monkeypatch):
    """On Windows before Python 3.13, perf_counter and monotonic count from different moments."""
    perf_counter = time.perf_counter
    monkeypatch.setattr(time, "perf_counter", lambda: perf_counter() + 1e6)
    clock = RealTime(1)
    clock.play([], 0.01, None, lambda: None)
    assert 0.01 <= clock.now_s < 1e5


def test_bytes_take_as_long_as_the_baud_rate_makes_them(waves):
    class Wire:
        paced = False

    held = [Fault(kind="bursts", every=0.5)]
    line, clock, sent = Line(G29(), Wire(), 10 / 9600, waves(1), held, 1), RealTime(20), []
    clock.play([line], 1, lambda line, data: sent.append((clock.now_s, len(data))), lambda: None)
    times_s, totals = np.array([time_s for time_s, _ in sent]), np.cumsum([size for _, size in sent])
    assert totals[-1] == 30 * 12
    assert (times_s >= 0.5 + totals * 10 / 9600 - 1e-6).all()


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
        drive(script, f'[[sensor]]\nport = "{port}"\n[alarm]', seconds=60, faults=[unplug])


def test_what_is_due_while_the_unit_has_hung_up_counts_as_lost(drive, fake_time):
    script = """
        import os, socket
        print("READY")
        port.read(1728), port._socket.shutdown(socket.SHUT_WR)  # after a reset, a write might wait for its return
        print("gone")
        while not os.path.exists("come back"): time.sleep(0.01)
        again = serial.serial_for_url(sys.argv[1], timeout=30)
        print("back")
        while True: again.read(1728)
    """

    def is_away_for_the_next_second(sent, heard):
        if len(sent) >= 2 * SECOND:
            Path("come back").touch()
        return [b"", b"gone", b"back"][min(len(sent) // SECOND, 2)] in heard

    fake_time.may_go_on = is_away_for_the_next_second
    response, received = drive(script, BODY.replace("pty", "listen://127.0.0.1:0"), seconds=3)
    lost = sum(np.isnan(signal.values).sum() for signal in received.values())
    assert response.diagnostics["lines"]["body"]["dropped_bytes"] == 9 * lost == pytest.approx(SECOND, abs=54)
