import os
import shutil
import textwrap
import tomllib
from pathlib import Path

import numpy as np
import pytest

from drowsebench.hil.canbus.sender import Sender
from drowsebench.hil.canbus.settings import BusSettings
from drowsebench.hil.canbus.traffic import as_messages
from drowsebench.hil.samples import distort
from drowsebench.hil.units.file import load_unit
from drowsebench.hil.wires.line import Line
from drowsebench.scenarios.files import check


@pytest.fixture
def example(root, write, tmp_path):
    """An example's unit file, after replacing words in it or in its DBC file."""
    if os.name != "posix":
        pytest.skip("needs pseudo-terminals")

    def example(*changes, name="unit.toml"):
        shutil.copytree(root / "examples/can", tmp_path, dirs_exist_ok=True)
        files = [Path(name), Path("lorry.dbc" if name == "j1939.toml" else "car.dbc")]
        for old, new in changes:
            (path,) = [each for each in files if old in each.read_text()]
            path.write_text(path.read_text().replace(old, new))
        return Path(name)

    return example


@pytest.fixture
def frames():
    """The twentieth frame of each message that has one of these channels."""

    def frames(path, **values):
        sender = load_unit(path).can.build(Path())
        samples = {name: np.array([value]) for name, value in values.items()}
        given = [number for number, stream in enumerate(sender.streams) if set(stream.channels) & set(values)]
        return [sender.frames(number, np.array([19]), samples)[0] for number in given]

    return frames


@pytest.fixture
def sender(write):
    """The sender for the lines of a DBC file, and the keys of [can]."""

    def sender(dbc, keys):
        write("bus.dbc", dbc)
        return Sender(check(BusSettings, {"dbc": "bus.dbc"} | tomllib.loads(textwrap.dedent(keys)), "unit"), Path())

    return sender


@pytest.fixture(scope="session")
def sent():
    """All that a sender puts on the bus in a drive, as python-can's messages. It is taken in steps, as in a run."""

    def sent(sender, signals, faults=()):
        sender.prepare(signals)
        duration_s = min(signal.duration_s for signal in signals.values())
        line = Line(sender, None, 0, distort(signals, faults, [list(signals)], 900), faults, duration_s)
        ends_s = np.arange(0.35, duration_s + 1, 0.35)
        return list(as_messages([(end_s, line.take(end_s)) for end_s in ends_s], received=False))

    return sent
