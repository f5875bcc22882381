"""How a unit's frames become answers."""

import math
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from drowsebench.hil import Answer
from drowsebench.hil.canbus import slcan
from drowsebench.hil.units.decoders import decoder_for
from drowsebench.hil.units.file import load_unit
from drowsebench.hil.wires.links import UnitError

STATUS = b"T18FF50E52"  # the start of a MonitorStatus


def answers(path, *said):
    unit = load_unit(path)
    decoder = decoder_for(unit.alarm, Path(), unit.can)
    return [answer for byte in b"\r".join([*said, b""]) for answer in decoder.feed(bytes([byte]))]


def test_only_the_named_values_are_an_alarm_and_a_value_out_of_range_is_no_score(example):
    starting, other, short_id = STATUS + b"0400", b"t1232FFFF", b"t0E520500"
    heard = answers(example(), starting, b"O", other, short_id, STATUS + b"0965", STATUS + b"0DFF1234")
    assert heard[:3] == [Answer(alarm=True, score=0), Answer(ready=True), Answer(alarm=True, score=50.5)]
    assert (len(heard), heard[3].alarm, math.isnan(heard[3].score)) == (4, False, True)


def test_a_score_can_be_turned_round_and_have_lost_values_within_its_range(example):
    score = 'score = { signal = "Drowsiness", invert = true, lost = ["NotAvailable"] }'
    path = example(('[0|100] "%" Vehicle', '[0|0] "%" Vehicle'), ('score = "Drowsiness"', score))
    scores = [each.score for each in answers(path, STATUS + b"01FE", STATUS + b"01FF")[1:]]
    assert scores == pytest.approx([-127, math.nan], nan_ok=True)


def test_a_multiplexed_alarm_is_read_only_from_its_page(example):
    path = example(
        ("MonitorState : 0", "MonitorState M : 0"),
        ("WarningLevel : 2", "WarningLevel m1 : 2"),
        ('score = "Drowsiness"', ""),
    )
    assert answers(path, STATUS + b"0500", STATUS + b"0300", STATUS + b"0100") == [
        Answer(ready=True),
        Answer(alarm=True),
        Answer(alarm=False),
    ]


def test_a_frame_that_is_shorter_than_the_dbc_says_is_an_error(example):
    with pytest.raises(UnitError, match="MonitorStatus with 1 bytes; the DBC says 2"):
        answers(example(), b"T18FF50E5105")


@given(chunks=st.lists(st.binary(max_size=20) | st.sampled_from([b"t123", b"T18FF50E5", b"F", b"2", b"0A", b"\r"])))
def test_no_bytes_crash_the_reader_or_fill_it(chunks):
    reader = slcan.Reader()
    for chunk in [*chunks, b"t" * 999]:
        reader.feed(chunk)
        assert len(reader.pending) < 200
    assert reader.feed(b"\rt0012ABCD\r") == [slcan.Frame(1, False, b"\xab\xcd")]


def lorry_decoder(example, *changes):
    unit = load_unit(example(*changes, name="j1939.toml"))
    return decoder_for(unit.alarm, Path(), unit.can)


def test_on_j1939_the_unit_is_known_by_its_address_at_any_priority(example):
    heard = [lorry_decoder(example).feed(b"T%08X8FD7DFFFFFFFFFFFF\r" % each) for each in (0x0CFF5080, 0x18FF5081)]
    assert heard == [[Answer(ready=True), Answer(alarm=True, score=50)], []]


def test_on_j1939_an_error_is_no_answer_just_as_not_available_is_none(example):
    heard = [lorry_decoder(example).feed(b"T18FF50808F%X7DFFFFFFFFFFFF\r" % (12 + code))[-1] for code in range(4)]
    assert [(each.alarm, bool(each.unavailable)) for each in heard] == [(0, 0), (1, 0), (0, 1), (0, 1)]


def test_frames_are_described_by_their_signals(example):
    text = b"80\rT18FF50808FD7DFFFFFFFFFFFF\rT18FF50801FD\rt1232ABCD\r"
    assert lorry_decoder(example).describe(text) == [
        "MonitorStatus: Warning = On, Drowsiness = 50 %",
        "MonitorStatus: bytes FD",
        "0x123: bytes AB CD",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"O\r", "no frame was heard"),
        (b"T18FF50810\r", "give source_address = 0x81"),
        (b"t1230\r", "MonitorStatus (0x18FF5080) was not heard, only 0x123"),
    ],
)
def test_why_the_alarms_message_is_missing(example, text, cause):
    decoder = lorry_decoder(example)
    assert cause in decoder.diagnose(text)
    assert decoder.diagnose(text + b"T18FF50800\r") is None
