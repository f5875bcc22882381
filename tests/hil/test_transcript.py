"""What a unit meant, where its words could flatter it."""

import pytest

from drowsebench.hil import Answer
from drowsebench.hil.units.cables import AlarmCable
from drowsebench.hil.units.decoders import TextDecoder
from drowsebench.hil.units.transcript import Transcript
from drowsebench.hil.wires.links import UnitError


def heard(lines, **texts):
    transcript = Transcript(TextDecoder(AlarmCable(score="SCORE {value}", **texts)), None, "alarm")
    for time_s, line in enumerate(["READY", *lines]):
        transcript.hear(f"{line}\n".encode(), time_s)
    transcript.check(10)
    return transcript.response().alarms(10).tolist()


@pytest.mark.parametrize("state", ["on", "off"])
def test_a_misspelt_state_is_an_error(state):
    lines = [f"ALARM {each} SCORE 0.5" for each in ("OFF", "OFF", "ON", "ON", "OFF")]
    assert heard(lines) == [[3, 5]]
    with pytest.raises(UnitError, match=f"{state} never matched"):
        heard(lines, **{state: f"ALARM_{state.upper()}"})


def test_a_unit_may_give_its_state_only_when_it_changes():
    assert heard(["SCORE 0.1", "ALARM ON SCORE 0.9", "SCORE 0.9", "SCORE 0.8"]) == [[2, 10]]


def test_a_restart_ends_the_alarm():
    assert heard(["ALARM ON", "ACK 1", "READY"]) == [[1, 3]]


def test_a_unit_that_keeps_crashing_has_broken():
    assert heard(["HardFault", "READY"] * 2 + ["READY"] * 3) == []
    with pytest.raises(UnitError, match="started again 3 times"):
        heard(["ALARM OFF", "HardFault", "READY"] * 3)


class Flags:
    def feed(self, data):
        return [Answer(ready=data == b"1", alarm=False, unready=data == b"0")]


def test_a_unit_that_is_mostly_unready_has_broken_unless_it_had_no_signal():
    transcript = Transcript(Flags(), None, "alarm")
    for time_s, flag in ((0, b"1"), (10, b"0"), (500, b"1")):
        transcript.hear(flag, time_s)
    transcript.check(600, lost_s=400)
    with pytest.raises(UnitError, match="not ready for 490 s of the drive's 600"):
        transcript.check(600)


def test_a_unit_that_stays_unready_has_broken():
    transcript = Transcript(Flags(), None, "alarm")
    for time_s, flag in ((0, b"1"), (10, b"0"), (20, b"1"), (100, b"0"), (150, b"0")):
        transcript.hear(flag, time_s)
    transcript.check(155)
    with pytest.raises(UnitError, match="no longer ready from 100 s"):
        transcript.check(200)
