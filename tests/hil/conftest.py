import sys
import textwrap
import tomllib

import numpy as np
import pytest

from drowsebench.hil.session import play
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
