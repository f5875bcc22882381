"""The states that a unit names, in each way that it can."""

from pathlib import Path

import numpy as np
import pytest
from pydantic import ValidationError

from drowsebench.hil import Answer
from drowsebench.hil.health import answer_notices, state_notices
from drowsebench.hil.units.cables import AlarmCable
from drowsebench.hil.units.decoders import TextDecoder, decoder_for
from drowsebench.hil.units.file import load_unit
from drowsebench.hil.units.transcript import Transcript
from drowsebench.hil.wires.links import UnitError
from drowsebench.scenarios import InputError

OWN_WORDS = {"none": "EYES OPEN", "microsleep": "MICROSLEEP", "sleep": ["SLEEP", "DEEP SLEEP"]}


def listened(decoder, messages, hold_s=None):
    transcript = Transcript(decoder, hold_s, "alarm")
    for time_s, data in enumerate(messages):
        transcript.hear(data, time_s)
    transcript.check(20)
    return transcript


def said(lines, **keys):
    alarm = AlarmCable(**keys)
    return listened(TextDecoder(alarm), [f"{line}\n".encode() for line in ["READY", *lines]], alarm.hold)


def changes(transcript):
    response = transcript.response()
    at = np.flatnonzero(np.diff(response.depth, prepend=0))
    return list(zip(response.time_s[at].round(6).tolist(), response.depth[at].tolist(), strict=True))


@pytest.mark.parametrize(
    ("lines", "keys"),
    [
        (["STATE microsleep", "ALARM ON", "[3] STATE sleep TIME 0.1", "STATE none"], {"time": "TIME {value}"}),
        (["e=microsleep;", "ALARM ON", "e=sleep;", "e=none;"], {"state": "e={value};"}),
        (
            ["E1", "ALARM ON", "E12", "E0"],
            {"state": "E{value}", "states": {"none": "0", "microsleep": "1", "sleep": "12"}},
        ),
        (["MICROSLEEP!", "ALARM ON", "DEEP SLEEP", "EYES OPEN"], {"states": OWN_WORDS}),
    ],
)
def test_a_state_counts_from_its_arrival_until_the_next(lines, keys):
    transcript = said(lines, **keys)
    assert changes(transcript) == [(1, 1), (3, 2), (4, 0)]
    assert transcript.response().alarms(20).tolist() == [[2, 20]]


def test_a_unit_that_only_names_states_is_told_of_its_coarse_step_and_not_of_scores(root):
    unit = load_unit(root / "examples/unit/lockstep.toml", {"step": 0.25})
    transcript = said(["STATE sleep", "STATE none"])
    assert not answer_notices(unit, transcript)
    assert "up to 0.25 s late" in state_notices(unit, transcript, [])[0].text
    assert "gave scores" in answer_notices(unit, said(["STATE sleep", "SCORE 1"], score="SCORE {value}"))[0].text


def test_states_that_arrive_together_all_count():
    lines = ["STATE sleep\nSTATE none\nSTATE sleep\nSTATE none"]
    assert changes(said(lines)) == [(1, 2), (1.001, 0), (1.002, 2), (1.003, 0)]


def test_a_state_ends_with_a_restart_or_its_hold():
    assert changes(said(["STATE sleep", "READY"])) == [(1, 2), (2, 0)]
    assert changes(said(["ZZZ", "ZZZ"], states={"sleep": "ZZZ"}, hold=1.5)) == [(1, 2), (3.5, 0)]
    with pytest.raises(ValidationError, match="no state would end"):
        AlarmCable(states={"sleep": "ZZZ"})


@pytest.mark.parametrize(
    ("lines", "keys"),
    [
        (["STATE microsleep", "ALARM OFF STATE asleep"], {}),
        (["STATE sleepy"], {"state": "STATE {value}"}),
        (["Microsleep"], {"states": OWN_WORDS}),
    ],
)
def test_an_unknown_state_breaks_the_drive(lines, keys):
    with pytest.raises(UnitError, match="unknown state"):
        said(lines, **keys)


def test_a_unit_that_uses_the_word_state_for_other_things_is_scored_as_ever():
    chatty = said(["STATE idle", "ALARM ON STATE SLEEP"])
    assert chatty.summary()["unknown_state"] == "STATE idle"
    own_words = said(["STATE none", "STATE sleep"], on="STATE sleep", off="STATE none")
    for transcript in (chatty, own_words, said(["STATE sleep", "ALARM ON"], state="")):
        assert (transcript.response().depth, transcript.response().alarms(20).tolist()) == (None, [[2, 20]])


def test_a_unit_that_speaks_only_when_its_state_changes_has_not_died():
    transcript = said(["STATE microsleep", "STATE none"] * 6)
    assert transcript.liveness.trouble(600, lambda _: 0, 0) is None


def test_a_status_frame_names_a_state_under_a_mask(write):
    write(
        "status.toml",
        """
        alarm = { field = "flags", mask = 1 }
        state = { field = "flags", mask = 0x0E, values = { none = 0, microsleep = 2, sleep = [4, 6] } }
        frame = { sync = "C3", fields = [{ name = "flags", type = "u8" }] }
        """,
    )

    def sent(*flags):
        return listened(decoder_for(AlarmCable(profile="status.toml"), Path()), [bytes([0xC3, each]) for each in flags])

    assert changes(sent(0, 3, 7, 4, 1)) == [(1, 1), (2, 2), (4, 0)]
    with pytest.raises(UnitError, match="flags = 8"):
        sent(0, 8)


def test_a_can_signal_names_a_state_by_its_value_table(root, write):
    folder = root / "examples/can"

    def sent(path, *codes):
        unit = load_unit(path)
        frames = [b"t2601%02X\r" % (code << 1) for code in codes]
        return listened(decoder_for(unit.alarm, path.parent, unit.can), frames)

    assert changes(sent(folder / "camera.toml", 0, 1, 2, 3, 7)) == [(1, 1), (2, 2), (3, 3), (4, 0)]
    with pytest.raises(UnitError, match="DriverState = 5"):
        sent(folder / "camera.toml", 0, 5)
    write("camera.dbc", (folder / "camera.dbc").read_text())
    with pytest.raises(InputError, match=r"must say which values .* Awake, Microsleep"):
        sent(write("bare.toml", (folder / "camera.toml").read_text().partition("values =")[0]), 0)


def test_a_decoder_may_name_only_the_states_that_there_are():
    class Words:
        def feed(self, data):
            return [Answer(ready=True, state=data.decode())]

    assert changes(listened(Words(), [b"none", b"unresponsive", b"none"])) == [(1, 3), (2, 0)]
    with pytest.raises(TypeError, match="'asleep'; allowed: none, microsleep"):
        listened(Words(), [b"asleep"])
