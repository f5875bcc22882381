"""Whether a unit was understood in a run: from what it says in each drive, and then as a user runs it."""

from pathlib import Path

import pytest

from drowsebench.bench.scoring.drive_results import DriveResult
from drowsebench.bench.scoring.tally import EpisodeResult, Tally
from drowsebench.bench.scoring.understanding import misunderstandings
from drowsebench.hil import Answer
from drowsebench.hil.units.cables import AlarmCable
from drowsebench.hil.units.decoders import TextDecoder, decoder_for
from drowsebench.hil.units.file import load_unit
from drowsebench.hil.units.transcript import Transcript


def drive_result(decoder, said, ready=False, drowsy=False):
    """The unit says one thing a second, from time 0. Its banner may last for the first second."""
    transcript = Transcript(decoder, None, "alarm", banner_s=1)
    transcript.ready = ready
    for time_s, data in enumerate(said):
        transcript.hear(data, time_s)
    episodes = (EpisodeResult(onset_s=700, end_s=900, latency_s=None, in_time=False),) if drowsy else ()
    counts = dict.fromkeys(Tally.__dataclass_fields__, 0)
    tally = Tally(**counts | {"episodes": episodes, "alert_s": 300})
    return DriveResult.model_construct(
        diagnostics={"heard": transcript.summary()}, tally=tally, metrics={"signal_lost_share": 0}
    )


def complaint(*drives):
    return " ".join(check.detail for check in misunderstandings(drives) if not check.passed)


def of_text(*drives, **keys):
    """Each drive is what the unit prints after its banner."""
    alarm = AlarmCable(score="SCORE {value}", **keys)
    start = [b"boot\nREADY\n", b"build 12\nalarm on pin 5\n"]
    return complaint(*(drive_result(TextDecoder(alarm), [*start, f"{text}\n".encode()]) for text in drives))


@pytest.mark.parametrize(
    ("drives", "expected"),
    [
        (["", "Alarm on"], "on never matched, but the unit said 'Alarm on'"),
        (["ALARM OFF", "ALARM OFF\n[12.5] alarm_on!"], "on never matched"),
        (["SCORE 0.1\nAlarm on SCORE 0.9"], "on never matched"),
        (["ALARM OFF\nalarm on at 12 s"], "on never matched"),
        (["ALARM ON\nALARM  OFF"], "off never matched"),
        (["ALARM OFF SCORE nan", "ALARM OFF SCORE nan"], "its score was 'nan' throughout"),
        (["ACK 1\nUSED stack 9", "WAKE UP"], "never understood: it gave no alarm state, score or time in any drive"),
    ],
)
def test_a_unit_in_other_words_is_not_understood(drives, expected):
    assert expected in of_text(*drives)


def test_a_misspelt_off_that_holds_the_text_of_on_is_found():
    assert "off never matched" in of_text("ALARM\nALARM off", on="ALARM", off="ALARM OFF")


@pytest.mark.parametrize(
    ("drives", "keys"),
    [
        ([""], {}),
        (["ALARM OFF SCORE nan", "ALARM OFF SCORE 0.1"], {}),
        (["ALARM OFF SCORE nan\nALARM ON SCORE nan"], {}),
        (["debug 1\nALARM OFF\nalarm_on=0\nalarm on: no"], {}),
        (["debug 1\nSCORE 0.1"], {}),
        (["debug 1", "debug 1\nALARM ON"], {}),
        (["turning the alarm on\nALARM ON"], {}),
        (["debug 1"], {"ignore": "debug"}),
        (["debug 1\ntick"], {"alive": "tick"}),
        (["ALARM ON\nalarm off"], {"hold": 10}),
    ],
)
def test_a_sound_unit_may_be_silent_or_chatty(drives, keys):
    assert of_text(*drives, **keys) == ""


def test_a_decoder_must_make_something_of_what_the_unit_sends():
    class Decoder:
        def feed(self, data):
            return {b"R": [Answer(ready=True)], b"1": [Answer(alarm=True)]}.get(data, [])

    assert "x01" in complaint(drive_result(Decoder(), [b"R", b"", b"\x01"]))
    assert complaint(drive_result(Decoder(), [b"R", b"", b"\x01", b"1"])) == ""


def test_a_unit_that_need_not_say_ready_must_be_heard_once_a_driver_is_drowsy():
    def silent(drowsy):
        return drive_result(TextDecoder(AlarmCable(ready="", boot=1)), [], ready=True, drowsy=drowsy)

    assert complaint(silent(drowsy=False)) == ""
    assert "never heard" in complaint(silent(drowsy=False), silent(drowsy=True))


def test_a_unit_on_can_that_is_never_available_has_given_no_answer(root):
    def on_can(*levels):
        unit = load_unit(path := root / "examples/can/unit.toml")
        frames = [b"T18FF50E52%02X10\r" % (level << 2 | 1) for level in levels]
        return complaint(drive_result(decoder_for(unit.alarm, path.parent, unit.can), frames))

    assert "only 'MonitorStatus.WarningLevel = NotAvailable'" in on_can(3, 3, 3)
    assert on_can(3, 3, 0) == ""


def test_a_run_that_was_not_understood_gives_exit_3(cli, write_unit):
    write_unit(on="Alarm on")
    done = cli("run", "hil-smoke", "--set", "duration=40", "--unit", "unit.toml", "--jobs", 1)
    assert (done.returncode, done.results["verdict"]) == (3, "error")
    for report in (done.stdout, Path("out/junit.xml").read_text()):
        assert "on never matched" in report
