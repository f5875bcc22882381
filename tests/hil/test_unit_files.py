import os
from pathlib import Path

import pytest

from drowsebench.hil.units.file import load_unit
from drowsebench.scenarios import InputError

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs pseudo-terminals")

BODY = '[[sensor]]\nport = "pty"\n[alarm]\n'


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[alarm]", "has no device"),
        ('[wheel]\nport = "pty"', "alarm: is missing"),
        (BODY, "body.port: got 'pty', which needs a command"),
        ('command = ["u", "{bdy}"]\n' + BODY, "did you mean 'body'"),
        ('command = ["u"]\nreset = "dtr"\n' + BODY, "no modem lines"),
        ('command = ["u"]\nreset = "DTR"\n' + BODY, "reset: got 'DTR'; allowed"),
        ('command = ["u"]\nclock = "lockstep"\ntime_scale = 2\n' + BODY, "time_scale: got 2"),
        ('command = ["u"]\n' + BODY + 'port = "bod"', "alarm.port: got 'bod'; allowed: 'stdout', 'body'"),
        ('command = ["u"]\n' + BODY + 'on = "ALARM\N{NO-BREAK SPACE}ON"', "allowed: plain text"),
        ('command = ["u"]\n' + BODY + 'ignore = ["dbg", "ALARM"]', "ignore: got 'ALARM', which would hide on"),
        ('command = ["u"]\n' + BODY + 'ignore = "dbg"\ndecoder = "a.py:B"', "got ignore and decoder"),
        ('command = ["u"]\n' + BODY + 'ignore = " "', "ignore: got ' '; allowed: text"),
        ('command = ["u"]\n' + BODY + 'score = "SCORE"', "text with one {value}"),
        ('command = ["u"]\n' + BODY + 'on = "A"\ndecoder = "a.py:B"', "got on and decoder"),
        ('command = ["u"]\n[[sensor]]\nport = "pty"\nbaud = 9600\n[alarm]', "baud: got 9600; its frames need 17280"),
        ('command = ["u"]\n[[sensor]]\nport = "pty"\ndevice = "kingfr"\n[alarm]', "did you mean 'kingfar'"),
        ('command = ["u"]\n[[sensor]]\nport = "pty"\nchannels = ["speed"]\n[alarm]', "got 'speed' for kingfar"),
        ('command = ["u"]\n[[sensor]]\nport = "pty"\nname = "b"\n' + BODY, "another device sends eda too"),
        ('command = ["u"]\n[wheel]\nport = "tcp://localhost:1"\n[alarm]', "wheel.port: got 'tcp://localhost:1'"),
    ],
)
def test_a_wrong_unit_file_is_explained(write, text, complaint):
    with pytest.raises(InputError) as refusal:
        load_unit(Path(write("unit.toml", text).name))
    assert str(refusal.value).startswith("unit.toml: ")
    assert complaint in str(refusal.value)


@pytest.mark.parametrize("name", ["board", "lockstep", "pygame"])
def test_the_example_unit_files_load(root, name):
    assert load_unit(root / f"examples/unit/{name}.toml").cables
