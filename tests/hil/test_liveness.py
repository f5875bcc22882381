"""Units that die, stand still or fall behind, beside sound ones that look much like them."""

import os
import re
import subprocess
import sys

import psutil
import pytest

from drowsebench.hil import Answer
from drowsebench.hil.units.cables import AlarmCable
from drowsebench.hil.units.decoders import TextDecoder
from drowsebench.hil.units.program import _kill_with_children
from drowsebench.hil.units.transcript import Transcript
from drowsebench.hil.wires.links import UnitError
from drowsebench.scenarios.faults import Fault

needs_ptys = pytest.mark.skipif(os.name != "posix", reason="needs pseudo-terminals")


def nothing_lost(since_s):
    return 0


def transcript_of(says, **keys):
    """Of 600 s. `says` gives what the unit prints in each second."""
    alarm = AlarmCable(score="SCORE {value}", time="TIME {value}", **keys)
    transcript = Transcript(TextDecoder(alarm), alarm.hold, "alarm")
    transcript.hear(b"READY\n", 0)
    for second in range(1, 601):
        transcript.hear(f"{says(second)}\n".encode(), second)
    return transcript


@pytest.mark.parametrize(
    ("says", "complaint"),
    [
        (lambda t: "ALARM OFF" if t <= 30 else "HardFault", "until 30 s of 600, and then said only .*'HardFault'"),
        (lambda t: f"SCORE {t}" if t <= 30 else "\xfe\xff", "then said only"),
        (lambda t: "ALARM OFF" if t <= 30 else "HardFault" if t == 31 else "", "then said only"),
        (lambda t: "ALARM OFF" if t <= 30 else "", "until 30 s of 600, and never again"),
        (lambda t: f"tick {t}\nTIME {t}" if t <= 30 else f"tick {t}", "never again"),
        (lambda t: "ALARM OFF" if t <= 30 else "READY", "never again"),
        (lambda t: "ALARM OFF" if t <= 30 else "ALARM ON" if t <= 40 else "", "until 40 s"),
    ],
    ids=["crashes", "scores, then noise", "last words", "mute", "only its log lives", "boot loop", "dies warning"],
)
def test_a_unit_that_stops_answering_has_died_even_without_silence(says, complaint):

    assert re.search(complaint, transcript_of(says).liveness.trouble(600, nothing_lost, may_be_quiet_s=0))


@pytest.mark.parametrize(
    "says",
    [
        lambda t: "",
        lambda t: {20: "ALARM ON", 30: "ALARM OFF"}.get(t, f"debug {t}" if t > 100 else ""),
        lambda t: "" if t > 120 else "ALARM ON" if t % 2 else "ALARM OFF",
        lambda t: "ALARM ON" if t <= 100 else "ALARM OFF" if t == 101 else "",
        lambda t: f"SCORE {t}" if t <= 9 else "",
        lambda t: "ALARM OFF" if t % 70 == 0 else f"debug {t}",
    ],
    ids=["silent", "a change, then a log", "many changes", "repeats its alarm", "a level that changes", "slow"],
)
def test_a_sound_unit_may_be_quiet(says):
    assert transcript_of(says).liveness.trouble(600, nothing_lost, may_be_quiet_s=0) is None


def test_a_unit_need_not_answer_without_its_signal_or_sooner_than_its_file_says():
    liveness = transcript_of(lambda t: "ALARM OFF" if t <= 300 else "").liveness
    assert liveness.trouble(600, nothing_lost, may_be_quiet_s=290)
    assert liveness.trouble(600, nothing_lost, may_be_quiet_s=310) is None
    assert liveness.trouble(600, lambda since_s: 295, may_be_quiet_s=0) is None


@pytest.mark.parametrize(
    ("time_s", "stands_still", "crawls", "lag_s"),
    [
        (lambda t: t, False, False, 0),
        (lambda t: t - 38, False, False, 38),
        (lambda t: t // 70 * 70, False, False, 1),
        (lambda t: t if t > 300 else 0, False, False, 1),
        (lambda t: t % 256, False, False, 0),
        (lambda t: 0, True, False, 1),
        (lambda t: min(t, 500), True, False, 0),
        (lambda t: t / 60, False, True, 590),
    ],
    ids=["true", "behind", "coarse", "0 while it learns", "wraps", "never moves", "stops", "in minutes"],
)
def test_reported_time(time_s, stands_still, crawls, lag_s):
    reported = transcript_of(lambda t: f"ALARM OFF TIME {time_s(t)}").reported_time
    assert bool(reported.standstill(nothing_lost)) == stands_still
    assert bool(reported.crawl(nothing_lost)) == crawls
    assert reported.lag_s() == pytest.approx(lag_s, abs=1)


@pytest.mark.parametrize(("alarm_s", "lag_s"), [(120, 20), (300, 0)])
def test_a_passing_lag_counts_only_if_it_moves_an_alarm(alarm_s, lag_s):
    def says(t):
        return "" if 100 < t < 120 else f"ALARM {'ON' if t >= alarm_s else 'OFF'} TIME {100.5 if t == 120 else t}"

    assert transcript_of(says).reported_time.lag_s() == pytest.approx(lag_s, abs=0.5)


def test_an_ignored_line_says_nothing_and_a_named_one_is_a_sign_of_life():
    decoder = TextDecoder(AlarmCable(ignore=["dbg:", "boot"], alive="tick"))
    assert decoder.feed(b"dbg: would say ALARM ON\nbootloader 2\ntick 7\n") == [Answer(alive=True)]


EACH_SECOND = """
print("READY")
t = 0
while port.read(576):
    t += 1
    {}
"""
EACH_STEP = """
print("READY")
frames = 0
for line in sys.stdin:
    _, t, _, size = line.split()
    frames += len(port.read(int(size))) // 9
    {}
    print("ACK", t)
"""
SKIN = '[[sensor]]\nport = "pty"\nchannels = ["eda"]\n[alarm]\ntime = "TIME {value}"\n'


@needs_ptys
@pytest.mark.parametrize("keys", ["", "ignore = 'HardFault'"])
def test_only_what_is_understood_keeps_silence_off(drive, fake_time, keys):
    fake_time.may_go_on = lambda sent, heard: heard.count(b"HardFault\n") >= len(sent) // 576
    script = EACH_SECOND.format("print('HardFault')")
    with pytest.raises(UnitError, match=r"for 0.3 s that was understood.*HardFault"):
        drive(script, f"{SKIN}silence = 0.3\n{keys}", seconds=60, time_scale=20)


@needs_ptys
@pytest.mark.parametrize("says", ["f'ALARM OFF TIME {t}'", "'ALARM OFF'"], ids=["by its time", "by its port"])
def test_a_unit_that_cannot_keep_up_with_the_time_scale_is_an_error(drive, says):
    with pytest.raises(UnitError, match=r"fell \d+ s behind the drive at 200 times real time"):
        drive(EACH_SECOND.format(f"time.sleep(0.02); print({says})"), SKIN, seconds=60, time_scale=200)


@needs_ptys
def test_in_lockstep_a_crash_and_a_standstill_are_errors_but_a_lost_signal_is_none(drive):
    def play(act, faults=()):
        return drive(EACH_STEP.format(act), SKIN, seconds=60, faults=faults, clock="lockstep", step=1)[0]

    with pytest.raises(UnitError, match="until 30 s of 60, and then said only such things as 'HardFault'"):
        play("print('ALARM OFF' if int(t) <= 30 else 'HardFault')")
    with pytest.raises(UnitError, match="time stood still at 0 s from 1 s to 60 s"):
        play("print('ALARM OFF TIME 0')")
    assert play("print('ALARM OFF TIME', frames / 64)", [Fault(kind="unplug", at=20)]).time_s[-1] == 60


def test_the_way_that_windows_ends_a_unit_also_ends_its_children():
    child = "import subprocess, sys; print(subprocess.Popen(sys.argv[1:]).pid, flush=True); input()"
    words = [sys.executable, "-c", child, sys.executable, "-c", "import time; time.sleep(600)"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as unit:
        helper = psutil.Process(int(unit.stdout.readline()))
        _kill_with_children(unit.pid)
        assert unit.poll() is not None
        assert not helper.is_running() or helper.status() == psutil.STATUS_ZOMBIE
