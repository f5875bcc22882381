import sys
import textwrap
import time
import tomllib

import numpy as np
import pytest

from drowsebench.hil import clocks
from drowsebench.hil.session import play, real_time
from drowsebench.hil.session.connection import Connection
from drowsebench.hil.units.file import Unit
from drowsebench.pipeline import CHANNELS, Signal
from drowsebench.pipeline.signals import USUAL_CHANNELS
from drowsebench.scenarios.files import check


@pytest.fixture(scope="session")
def waves():
    """Signals of so many seconds in which no stretch looks like another, so that a shift in time shows."""

    def samples(channel, count, luck):
        if channel.levels:
            return luck.choice(list(channel.levels.values()), count).astype(float)
        if channel.is_share:
            return luck.uniform(0, 1, count)
        return {"eda": 10, "speed": 25}.get(channel.name, 0) + luck.uniform(-3, 3, count)

    def waves(duration_s, channels=USUAL_CHANNELS):
        return {
            name: Signal(samples(each, round(duration_s * each.rate_hz), np.random.default_rng(index)), each.rate_hz)
            for index, (name, each) in enumerate(CHANNELS.items())
            if name in channels
        }

    return waves


@pytest.fixture
def drive(write, tmp_path, waves):
    """Play a drive to a script, which finds its first port open as `port`. The bench may be as late as it likes."""

    def drive(script, file='[[sensor]]\nport = "pty"\n[alarm]', seconds=2, faults=(), signals=None, **keys):
        opening = "import sys, time, serial\nport = serial.serial_for_url(sys.argv[1], timeout=30)\n"
        write("unit.py", opening + textwrap.dedent(script))
        data = tomllib.loads(textwrap.dedent(file))
        usual = {"command": [sys.executable, "unit.py", "{body}" if "sensor" in data else "{wheel}"]}
        unit = check(Unit, usual | {"timeout": 30, "max_lateness": 600} | data | keys, "unit.toml")
        return play(unit, tmp_path, signals or waves(seconds), faults, start_timeout_s=30)

    return drive


class FakeTime:
    """Stands in for the module `time`. It passes only while the bench sleeps, so no load makes anything late.

    After each write it stands still until `may_go_on(sent, heard)`, given all bytes so far, and the bench listens.
    """

    def __init__(self):
        self.now_s = 0.0
        self.stalls = []  # when the machine stalls, and for how long
        self.may_go_on = lambda sent, heard: True
        self.sent, self.heard = bytearray(), bytearray()

    def perf_counter(self):
        return self.now_s

    def sleep(self, duration_s):
        self.now_s += duration_s + 1e-9
        if self.stalls and self.now_s >= self.stalls[0][0]:
            self.now_s += self.stalls.pop(0)[1]

    def wait_for_the_unit(self, poll):
        deadline = time.perf_counter() + 60
        while not self.may_go_on(self.sent, self.heard):
            assert time.perf_counter() < deadline, f"the unit stopped after {bytes(self.heard[-200:])}"
            time.sleep(0.001)
            poll()


@pytest.fixture
def fake_time(monkeypatch):
    """Drives in real time go by a FakeTime. The waits before and after a drive keep the true clock."""
    fake, play_lines, hear = FakeTime(), clocks.RealTime.play, Connection.hear

    def play_and_wait(clock, lines, duration_s, send, poll, *more):
        def send_and_wait(line, data):
            send(line, data)
            fake.sent += data
            fake.wait_for_the_unit(poll)

        fake.heard.clear()
        play_lines(clock, lines, duration_s, send_and_wait, poll, *more)

    def hear_and_note(connection, data, time_s):
        fake.heard += data
        return hear(connection, data, time_s)

    monkeypatch.setattr(clocks, "time", fake)
    monkeypatch.setattr(real_time, "time", fake)
    monkeypatch.setattr(clocks.RealTime, "play", play_and_wait)
    monkeypatch.setattr(Connection, "hear", hear_and_note)
    return fake
