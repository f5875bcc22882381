"""What is kept of a drive on wires, what a watcher learns of it, and playing it again."""

import os
import pickle
import signal
import subprocess
import sys
import textwrap
import time

import pytest

from drowsebench.hil.captures import LinkEvent, read_capture, writing
from drowsebench.hil.captures.listing import listing
from drowsebench.hil.session import play
from drowsebench.hil.session.explaining import last_words
from drowsebench.hil.session.replaying import first_difference, replay
from drowsebench.hil.units.banner import Banner
from drowsebench.hil.units.file import Unit, load_unit
from drowsebench.hil.units.status import DriveError
from drowsebench.hil.wires.links import UnitError
from drowsebench.scenarios import InputError
from drowsebench.scenarios.faults import Fault

# It notes all that it reads in a file of its own, which is what a capture is held against.
STEPPED = """
    import os, sys
    body, noted = os.open(sys.argv[1], os.O_RDWR | os.O_NOCTTY), open("read.bin", "wb", 0)
    print("unit 4.2 \\x1b[31mbooting\\nREADY")
    print("warming up", file=sys.stderr)
    for line in sys.stdin:
        _, step, time_s, size = line.split()
        data = b""
        while len(data) < int(size):
            data += os.read(body, int(size) - len(data))
        noted.write(data)
        assert float(time_s) < float(sys.argv[2]), "out of memory"
        print("ALARM", "ON" if float(time_s) > 2 else "OFF", "SCORE", sum(data))
        print("ACK", step)
"""
STREAMED = """
    import os, sys, time
    noted = open("read.bin", "wb", 0)
    print("READY")
    while True:
        try:
            body = os.open(sys.argv[1], os.O_RDWR | os.O_NOCTTY)
            while data := os.read(body, 1000):
                noted.write(data)
        except OSError:
            time.sleep(0.005)
"""


def stepped(breaks_at_s=99, **keys):
    command = [sys.executable, "-S", "unit.py", "{body}", str(breaks_at_s)]
    wiring = {"sensor": [{"port": "pty"}], "alarm": {"score": "SCORE {value}"}, "timeout": 60}
    return Unit(command=command, clock="lockstep", step=1, **wiring, **keys)


@pytest.fixture
def keep(write, tmp_path, waves):
    write("unit.py", STEPPED)

    def keep(unit, seconds=4, faults=(), **options):
        return play(unit, tmp_path, waves(seconds), faults, keep_in=tmp_path / "kept", **options)[0]

    return keep


def console(tmp_path):
    return [line.split(None, 2) for line in (tmp_path / "kept/console.txt").read_text().splitlines()]


def test_a_drive_keeps_its_banner_its_console_and_the_very_bytes_that_the_unit_read(keep, tmp_path):
    seen = []
    response = keep(stepped(version="unit {value}"), faults=[Fault(kind="garbage", seed=1)], watch=seen.append)
    assert response.diagnostics["banner"] == "unit 4.2 \\x1b[31mbooting\nREADY"
    assert response.diagnostics["version"] == "4.2"
    capture = read_capture(tmp_path / "kept")
    assert capture.sent("body") == (tmp_path / "read.bin").read_bytes()
    assert len(capture.sent("body")) > 4 * 192 * 9
    assert capture.shortfall is None
    lines = console(tmp_path)
    assert [(time_s, text[:9]) for time_s, _, text in lines if "ALARM" in text] == [
        *(("1.000", "ALARM OFF"), ("2.000", "ALARM OFF"), ("3.000", "ALARM ON "), ("4.000", "ALARM ON "))
    ]
    assert ["program", "warming up"] in [line[1:] for line in lines]
    assert not any("ACK" in text or "\x1b" in text for *_, text in lines)
    assert list(dict.fromkeys(each.stage for each in seen))[-4:] == ["starting", "playing", "ending", "done"]
    assert (seen[-1].time_s, seen[-1].alarm, seen[-1].links["body"].sent_bytes) == (4, True, len(capture.sent("body")))
    assert next(listing(capture, "alarm", 2, 2)).split()[:6] == ["2.000", "alarm", ">", "STEP", "2", "2.0"]
    assert next(listing(capture, "body", width=4)) == "     1.000  body    > AA 55 01 00"


def test_a_banner_without_the_version_is_an_error(keep):
    with pytest.raises(DriveError, match=r"'firmware \{value\}' matches nothing.*unit 4\.2"):
        keep(stepped(version="firmware {value}"))


def test_a_long_banner_is_cut_but_searched_whole_and_ends_with_ready():
    banner = Banner(stepped(version="app {value}"))
    banner.add(b"first\r\n" + b"log\n" * 5000 + b"app 7\n" + b"log\n" * 5000 + b"READY at last\napp 8\n")
    banner.end()
    assert banner.version == "7"
    assert banner.text.startswith("first\nlog") and banner.text.endswith("READY at last")
    assert "characters are left out" in banner.text and len(banner.text) < 2100


def test_a_failure_is_told_in_a_line_and_comes_again_from_its_capture(keep, tmp_path):
    with pytest.raises(DriveError) as failure:
        keep(stepped(breaks_at_s=3))
    error = pickle.loads(pickle.dumps(failure.value))
    assert str(error).startswith("the unit's program ended with exit status 1 at 3 s of the drive")
    assert str(error).endswith("unit.py, line 12 | AssertionError: out of memory")
    assert (error.status.stage, error.status.time_s, error.status.exit_status) == ("playing", 3, 1)
    assert "Traceback (most recent call last):" in [text for *_, text in console(tmp_path)]
    capture, lines = read_capture(tmp_path / "kept"), []
    with pytest.raises(DriveError, match=r"at 3 s of the drive.*out of memory"):
        replay(capture, stepped(breaks_at_s=3), tmp_path, None, lines.append)
    mended = replay(capture, stepped(), tmp_path, None, lines.append)
    assert (tmp_path / "read.bin").read_bytes() == capture.sent("body") == mended.sent("body")
    assert first_difference(capture, mended)[:2] == (3, "")
    assert first_difference(mended, mended) is None
    assert lines[-1].split()[:4] == ["3.000", "alarm", "ALARM", "ON"]
    with pytest.raises(InputError, match="has the links alarm, wheel; allowed: those of the capture, alarm, body"):
        replay(capture, Unit(command=["x"], wheel={"port": "pty"}, alarm={}), tmp_path, None, print)


def test_last_words_keep_the_cause_of_a_traceback_whose_start_is_lost():
    output = (
        b'll(a)\n  File "/a/b.py", line 3, in f\n    g()\n  File "/a/c.py", line 9, in g\n    x\n    ^\nKeyError: 4\n'
    )
    assert last_words(output) == "ll(a) | c.py, line 9 | KeyError: 4"


def test_a_capture_in_real_time_is_played_again_at_its_pace_with_its_unplug(keep, write, tmp_path):
    write("unit.py", STREAMED)
    unit = stepped().model_copy(update={"clock": "realtime", "time_scale": 4, "max_lateness": 600})
    keep(unit, seconds=3, faults=[Fault(kind="unplug", at=1, duration=1)])
    capture = read_capture(tmp_path / "kept")
    events = [chunk.event for chunk in capture.drive if not chunk.data]
    assert events == [LinkEvent.STARTED, LinkEvent.UNPLUGGED, LinkEvent.PLUGGED, LinkEvent.ENDED]
    again = replay(capture, unit, tmp_path, None, lambda line: None)
    before, after = ([chunk for chunk in each.drive if chunk.event == LinkEvent.SENT] for each in (capture, again))
    assert [chunk.data for chunk in before] == [chunk.data for chunk in after]
    assert all(new.time_s >= old.time_s for old, new in zip(before, after, strict=True))
    assert (tmp_path / "read.bin").read_bytes()[:9] == capture.sent("body")[:9]


def test_full_files_are_cut_and_say_so(keep, tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "MOST_BYTES", 5000)
    monkeypatch.setattr(writing, "CONSOLE_BYTES", writing._ENDING_BYTES + 300)
    monkeypatch.setattr(writing, "LAST_LINES", 2)
    kept = keep(stepped(), seconds=20).diagnostics["capture"]
    capture = read_capture(tmp_path / "kept")
    assert (tmp_path / "kept/bytes.cap").stat().st_size <= 5000
    assert kept["bytes_cut_s"] == 3 and "cut at 3 s" in capture.shortfall
    assert capture.sent("body") == (tmp_path / "read.bin").read_bytes()[: 2 * 192 * 9]
    *start, gap, before_last, last = (tmp_path / "kept/console.txt").read_text().splitlines()
    assert gap == f"[The console was full at {kept['console_cut_s']:g} s: {23 - len(start) - 2} lines are left out.]"
    assert (before_last.split()[0], last.split()[0]) == ("19.000", "20.000")


def test_a_damaged_capture_is_refused_and_one_that_breaks_off_is_read_so_far(keep, tmp_path):
    keep(stepped())
    path = tmp_path / "kept/bytes.cap"
    whole = path.read_bytes()
    path.write_bytes(whole[:-2500])
    assert "breaks off at 3 s" in read_capture(path).shortfall
    head = whole.index(b"\n") + 1
    for damaged, why in ((b"", "no capture"), (whole[9:], "no capture"), (whole[:head] + b"\xff" * 99, "damaged")):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match=why):
            read_capture(path)
    path.unlink()
    with pytest.raises(InputError, match=r"only its console was kept.*--capture"):
        read_capture(path.parent)


@pytest.mark.slow
def test_a_bench_that_is_killed_leaves_all_that_it_sent(write, tmp_path):
    hang = 'while float(time_s) == 3: open("hung", "w").close(); sys.stdin.read(); sys.exit()\n        assert'
    write("unit.py", STEPPED.replace("assert", hang))
    script = f"""
        import numpy as np, pathlib, pickle
        from drowsebench.hil.session import play
        from drowsebench.pipeline import Signal
        unit = pickle.loads({pickle.dumps(stepped())!r})
        play(unit, pathlib.Path(), {{"eda": Signal(np.ones(640), 64)}}, (), keep_in=pathlib.Path("kept"))
    """
    with subprocess.Popen(
        [sys.executable, "-c", textwrap.dedent(script)], env=os.environ | {"TMPDIR": str(tmp_path)}
    ) as bench:
        while bench.poll() is None and not (tmp_path / "hung").exists():
            time.sleep(0.05)
        bench.send_signal(signal.SIGKILL)
    capture = read_capture("kept")
    assert capture.sent("body") == (tmp_path / "read.bin").read_bytes() != b""
    assert "breaks off at 3 s" in capture.shortfall
    assert console(tmp_path)[-1][0] == "2.000"


@pytest.mark.slow
def test_can_goes_to_a_blf_file_and_an_error_shows_decoded_signals(root, tmp_path, waves):
    import can
    import cantools

    folder = root / "examples/can"
    unit = load_unit(folder / "unit.toml", {"time_scale": 1, "max_lateness": 600, "timeout": 60})

    troubles = [UnitError("pulled out")]

    def pull_out(status):
        if status.time_s > 2 and troubles:
            raise troubles.pop()

    with pytest.raises(DriveError, match=r"pulled out; its last output: MonitorStatus: \w+ = "):
        play(unit, folder, waves(9), (), watch=pull_out, keep_in=tmp_path)
    dbc, capture = cantools.database.load_file(folder / "car.dbc"), read_capture(tmp_path)
    with can.BLFReader(tmp_path / "can.blf") as reader:
        messages = list(reader)
    sent = [each for each in messages if not each.is_rx]
    assert len(sent) == capture.sent("can").count(b"\r") > 100
    assert {dbc.get_message_by_frame_id(each.arbitration_id).name for each in messages if each.is_rx} == {
        "MonitorStatus"
    }
    last = [chunk for chunk in capture.drive if chunk.event == LinkEvent.SENT][-1]
    assert sent[-1].timestamp == pytest.approx(last.time_s, abs=1e-6)
    assert last.data.endswith(sent[-1].data.hex().upper().encode() + b"\r")
    assert "can     " in (tmp_path / "console.txt").read_text()
