"""A unit that fails gives an error that says how, and never a score."""

import os
import socket
import time
from contextlib import closing
from pathlib import Path

import pytest

from drowsebench.hil import session
from drowsebench.hil.session import play
from drowsebench.hil.units.file import Unit
from drowsebench.hil.wires.links import Listener, UnitError

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs pseudo-terminals")

BODY = '[[sensor]]\nport = "pty"\n[alarm]\n'
READ_ON = "\nwhile True: port.read(1)"
PATIENT = {"seconds": 60, "timeout": 60}  # for a unit that fails by what it does, whenever it gets to that


@pytest.mark.parametrize(
    ("script", "keys", "complaint"),
    [
        ("print('READY'); port.read(9); sys.exit('out of memory')", PATIENT, "ended with exit status 1.*out of memory"),
        ("print('READY\\nbusy\\n', end=''); time.sleep(60)", {}, r"stopped reading body \(/.*busy"),
        ("print('READY'); time.sleep(60)", {"seconds": 60, "time_scale": 200}, "stopped reading body"),
        ("print('READY')\nwhile True: print('ALARM ON')", PATIENT, "floods alarm.*ALARM ON"),
        ("print('READY\\nALARM ON', end='')" + READ_ON, {"seconds": 60}, "a line on alarm .* did not end"),
        (
            "print('READY'); port.read(90); print('ALARM ON AT 9000')" + READ_ON,
            PATIENT | {"file": BODY + 'time = "AT {value}"'},
            "alarm.time: got 9000",
        ),
        ("print('READY')" + READ_ON, {"file": BODY + "silence = 0.2", "seconds": 60}, "said nothing on alarm"),
        ("print('READY')" + READ_ON, {"clock": "lockstep"}, "did not acknowledge step 1, at 0.25 s"),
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
        "time in ms",
        "mute",
        "no ack",
        "no start",
    ],
)
def test_a_broken_unit_is_an_error_with_its_last_output(drive, script, keys, complaint):
    """A short timeout ends only the wait for what the unit will never do."""
    with pytest.raises(UnitError, match=complaint):
        drive(script, **{"seconds": 0.25, "timeout": 0.3} | keys)


@pytest.mark.parametrize("seconds", [0.25, 2], ids=["as the drive ends", "midway"])
def test_a_unit_that_hangs_up_for_good_is_an_error(drive, fake_time, seconds):
    script = "print('READY'); port.read(9); port.close(); print('gone'); time.sleep(60)"
    fake_time.may_go_on = lambda sent, heard: b"gone\n" in heard
    with pytest.raises(UnitError, match=r"did not come back to body.*gone"):
        drive(script, BODY.replace("pty", "listen://127.0.0.1:0"), seconds=seconds, timeout=0.3)


def test_a_write_does_not_wait_for_the_return_of_a_program_that_has_ended(drive, monkeypatch):
    offers = []

    def offer_to_nobody(link, data, wait_s):
        Path("end").touch()
        offers.append(time.sleep(0.01))
        assert len(offers) < 3000, "the bench is sitting out the unit's timeout"
        return 0

    monkeypatch.setattr(Listener, "offer", offer_to_nobody)
    script = "import os; print('READY')\nwhile not os.path.exists('end'): time.sleep(0.01)\nsys.exit(7)"
    with pytest.raises(UnitError, match="ended with exit status 7"):
        drive(script, BODY.replace("pty", "listen://127.0.0.1:0"), timeout=3600)


def test_a_unit_that_never_gets_ready_is_ended_with_its_children(tmp_path, waves, monkeypatch):
    start, held_by_the_child = session.start, []

    def start_once_the_child_runs(*arguments):
        held_by_the_child.append(server.accept()[0])
        start(*arguments)

    monkeypatch.setattr(session, "start", start_once_the_child_runs)
    with closing(socket.create_server(("127.0.0.1", 0))) as server:
        server.settimeout(60)
        child = f"exec 3<>/dev/tcp/127.0.0.1/{server.getsockname()[1]}; sleep 600"
        script = f"printf .; ({child}) & while :; do printf .; sleep 0.05; done"
        unit = Unit(command=["bash", "-c", script], timeout=0.3, sensor=[{"port": "pty"}], alarm={})
        with pytest.raises(UnitError, match=r"not get ready on alarm \(stdout\) within 0.3 s; its last output: \.+"):
            play(unit, tmp_path, waves(1), ())
    with closing(held_by_the_child[0]) as cable:
        cable.settimeout(30)
        assert cable.recv(1) == b""


def test_a_failed_reset_command_is_an_error(drive):
    with pytest.raises(UnitError, match="reset command ended with exit status 1: no probe"):
        drive("time.sleep(60)", reset=["{python}", "-c", "raise SystemExit('no probe')"])
