"""Counters, checksums and hooks."""

from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from drowsebench.bench.subjects import SubjectOptions
from drowsebench.bench.subjects.unit import OutsideUnit
from drowsebench.pipeline import Signal
from drowsebench.scenarios import InputError
from drowsebench.scenarios.faults import Fault

LONG = 'BO_ 291 M: 32 A\n SG_ Speed : 240|16@1+ (0.01,0) [0|0] "m/s" B\n'
SHORT = """
BO_ 291 M: 4 A
 SG_ Speed : 0|16@1+ (0.01,0) [0|0] "m/s" B
 SG_ Spare : 16|8@1+ (1,0) [0|0] "" B
 SG_ Guard : 24|8@1+ (1,0) [0|0] "" B
"""
SPEED = 'send.speed = "Speed"\n'
HOOKED = ("[can.send]", '[can.messages.Steering]\nhook = "hooks.py:finish"\n[can.send]')


def steady(count):
    return {"speed": Signal(np.full(count, 46.6), 60)}  # 0x1234 counts


@pytest.mark.parametrize(
    ("profile", "counter", "counts"),
    [
        ("p01", lambda header: header[1] & 15, 15),
        ("p02", lambda header: header[1] & 15, 16),
        ("p04", lambda header: int.from_bytes(header[2:4]), 2**16),
        ("p05", lambda header: header[2], 256),
        ("p06", lambda header: header[4], 256),
        ("p07", lambda header: int.from_bytes(header[12:16]), 2**32),
        ("p11", lambda header: header[1] & 15, 15),
    ],
)
def test_e2e_frames_are_those_of_the_library_counting_for_itself(sender, sent, profile, counter, counts):
    library, offset = import_module(f"e2e.{profile}"), 0 if profile == "p02" else 2
    data_id, options = (bytes([7] * 16), {}) if profile == "p02" else (7, {"offset": offset})
    keys = f'{{ kind = "e2e-{profile}", data_id = 7{", offset = 2" if offset else ""} }}'
    messages = sent(sender(LONG, f"{SPEED}messages.M.checksum = {keys}"), steady(300))
    assert [counter(each.data[offset:]) for each in messages] == [number % counts for number in range(300)]
    assert getattr(library, f"e2e_{profile}_check")(messages[0].data, data_id, **options)
    own = bytearray(messages[0].data)
    assert own[-2:] == b"\x34\x12"
    for message in messages[1:]:
        getattr(library, f"e2e_{profile}_protect")(own, data_id, **options)
        assert message.data == own


@pytest.mark.parametrize(
    ("mode", "frames"),  # from the examples of profile 1 in AUTOSAR's E2E protocol specification
    [("both", ["cc00000000000000", "9101000000000000"]), ("nibble", ["2a10000000000000", "7711000000000000"])],
)
def test_profile_1_on_a_part_of_the_frame(sender, sent, mode, frames):
    keys = f'{{ kind = "e2e-p01", data_id = 0x123, data_id_mode = "{mode}", span = [4, 11] }}'
    messages = sent(sender(LONG, f"{SPEED}messages.M.checksum = {keys}"), steady(2))
    assert [each.data[4:12].hex() for each in messages] == frames


@pytest.mark.parametrize(
    ("keys", "guard"),
    [
        ('kind = "sum"', 0x34 + 0x12),
        ('kind = "sum", after = ["id", "length"]', 0x34 + 0x12 + 0x23 + 0x01 + 4),
        ('kind = "sum", negate = true', 0x100 - 0x46),
        ('kind = "sum", nibbles = true, span = [1, 2], initial = 5', 1 + 2 + 5),
        ('kind = "xor", final_xor = 0xFF', 0x34 ^ 0x12 ^ 0xFF),
    ],
)
def test_sums_and_xors_are_as_worked_out_by_hand(sender, sent, keys, guard):
    (message,) = sent(sender(SHORT, f'{SPEED}messages.M.checksum = {{ signal = "Guard", {keys} }}'), steady(1))
    assert list(message.data) == [0x34, 0x12, 0, guard]


@pytest.mark.parametrize(
    ("layout", "keys", "check"),  # the catalogue's values for "123456789"
    [
        ("16|8@1+", "polynomial = 0x1D, initial = 0xFF, final_xor = 0xFF", "4b00"),  # SAE J1850
        ("23|16@0+", "polynomial = 0x1021, initial = 0xFFFF", "29b1"),  # IBM 3740
        ("16|16@1+", "polynomial = 0x8005, initial = 0xFFFF, reflected = true", "374b"),  # Modbus
    ],
)
def test_crcs_have_their_catalogued_check_values(sender, sent, layout, keys, check):
    dbc = f'BO_ 5 M: 4 A\n SG_ Speed : 0|16@1+ (1,0) [0|0] "m/s" B\n SG_ Guard : {layout} (1,0) [0|0] "" B\n'
    around = f"span = [0, 1], before = {list(b'123')}, after = {list(b'6789')}"
    bus = sender(dbc, f'{SPEED}messages.M.checksum = {{ signal = "Guard", kind = "crc", {keys}, {around} }}')
    (message,) = sent(bus, {"speed": Signal(np.array([0x3534]), 60)})  # "45"
    assert message.data[2:].hex() == check


@pytest.mark.parametrize(("kind", "last_byte"), [("j1939", 0x61), ("j1939-tsc1", 0x41)])
def test_j1939s_checksums_are_as_worked_out_by_hand(sender, sent, kind, last_byte):
    # 34 + 12 + five FF + the counter 1 + the identifier's 0C + 00 + 00 + 03 are 551. (55 + 551) & F is 6,
    # and (1 + AA + 551) & 7 is 4.
    dbc = """
    BO_ 2348810494 M: 8 A
     SG_ Speed : 0|16@1+ (0.01,0) [0|0] "m/s" B
     SG_ MessageCounter : 56|4@1+ (1,0) [0|7] "" B
     SG_ Guard : 60|4@1+ (1,0) [0|7] "" B
    """
    keys = f'j1939 = true\nmessages.M = {{ source_address = 3, checksum = {{ signal = "Guard", kind = "{kind}" }} }}'
    message = sent(sender(dbc, SPEED + keys), steady(2))[1]
    assert (message.arbitration_id, message.data.hex()) == (0x0C000003, f"3412ffffffffff{last_byte:02x}")


@pytest.mark.parametrize("name", ["CHECKSUM", "LWI_01_CRC", "CF_Esc_Chksum", "EPAS_sysStatusChecksum", "Brk_No_Cs"])
def test_an_evident_checksum_is_never_sent_as_zero_unasked(sender, sent, name):
    bus = sender(SHORT.replace("Guard", name), SPEED)
    with pytest.raises(InputError, match=rf"messages.M.checksum: is needed, as M.{name} .* {{ {name} = 0 }}"):
        sent(bus, steady(1))
    (message,) = sent(sender(SHORT.replace("Guard", name), f"{SPEED}constants.{name} = 0"), steady(1))
    assert message.data[3] == 0


@pytest.mark.parametrize(
    ("name", "keys", "values"),
    [
        *[(name, "", [0, 1, 2]) for name in ("COUNTER", "ESP_02_BZ", "CF_Esc_AliveCnt", "RollingCount", "MsgCount")],
        *[(name, "", [0, 0, 0]) for name in ("WheelPulseCounter", "CountryCode", "ErrorCounter", "Checklist")],
        ("COUNTER", "constants.COUNTER = 4", [4, 4, 4]),
        ("Spare", 'messages.M.counter = "Spare"\nranges.Spare = [1, 2]', [1, 2, 1]),
    ],
)
def test_an_evident_counter_counts_unless_it_is_set(sender, sent, name, keys, values):
    assert [each.data[2] for each in sent(sender(SHORT.replace("Spare", name), SPEED + keys), steady(3))] == values


def test_a_hook_comes_last_and_is_told_of_lost_frames_by_their_numbers(sender, sent, write):
    write(
        "hooks.py",
        """
        def finish(identifier, data, number):
            data[2] = identifier + data[3] + number & 0xFF
            return data
        """,
    )
    keys = 'messages.M = { hook = "hooks.py:finish", checksum = { signal = "Guard", kind = "sum" } }'
    lost = Fault(kind="dropout", channel="speed", at=2 / 60, duration=1.5 / 60)
    messages = sent(sender(SHORT.replace("Spare", "CRC"), SPEED + keys), steady(6), [lost])
    assert [each.data[2] - 0x23 - 0x46 for each in messages] == [0, 1, 4, 5]


@pytest.mark.parametrize("result", ["None", "data[1:]", "list(data)"])
def test_a_hook_must_give_the_whole_frame(sender, sent, write, result):
    write("hooks.py", f"def finish(identifier, data, number):\n    return {result}\n")
    with pytest.raises(InputError, match=r"messages.M.hook: gave .*; allowed: the frame's 4 bytes"):
        sent(sender(SHORT, f'{SPEED}messages.M.hook = "hooks.py:finish"'), steady(1))


def test_a_hook_is_the_users_code_and_part_of_the_subject(example, write):
    write("hooks.py", "open('ran', 'w').close()\nfinish = lambda identifier, data, number: data\n")
    subject = OutsideUnit.of(SubjectOptions(unit=example(HOOKED)))
    assert subject.runs_users_code
    assert not Path("ran").exists()
    before = subject.profile().digest
    write("hooks.py", "finish = lambda identifier, data, number: data[::-1]\n")
    assert subject.profile().digest != before


@pytest.mark.slow
@pytest.mark.parametrize(("body", "cause"), [("1 / 0", "ZeroDivisionError"), ("time.sleep(99)", "hooks.py")])
def test_a_hook_that_fails_or_hangs_breaks_its_drive(example, write, cli, body, cause):
    write("hooks.py", f"import time\ndef finish(identifier, data, number):\n    {body}\n")
    path = example(HOOKED, ("time_scale = 10", "max_lateness = 600\ntimeout = 10"))
    done = cli("run", "hil-smoke", "--set", "duration=4", "--unit", path, "--jobs", 1)
    assert done.returncode == 3
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ('checksum = { kind = "crc", signal = "Guard" }', "polynomial: is needed for crc"),
        ('checksum = { kind = "crc", signal = "Guard", polynomial = 0x11D }', "got 0x11d; allowed: up to 8 bits"),
        ('checksum = { kind = "xor", signal = "Guard", negate = true }', "negate: does not apply to xor"),
        ('checksum = { kind = "sum", signal = "Speed" }', "holds something else"),
        ('checksum = { kind = "sum", signal = "Gard" }', "the nearest: M.Guard"),
        ('checksum = { kind = "sum", signal = "Guard", span = [0, 4] }', "span: got 0 to 4"),
        ('checksum = { kind = "j1939", signal = "Guard" }', "the upper four bits of byte 8"),
        ('checksum = { kind = "e2e-p01", data_id = 1 }', "M.Speed, which lies in the header of e2e-p01"),
        ('checksum = { kind = "e2e-p04", data_id = 1 }', "96 bits of its header, from byte 0, do not fit"),
        ('checksum = { kind = "e2e-p02", data_id = [1, 2], span = [2, 3] }', "a byte, or 16 of them"),
        ('checksum = { kind = "e2e-p11", data_id = 1, offset = 2, data_id_mode = "alt" }', "both, nibble"),
        ('hook = "absent.py:finish"', "absent.py: no such file"),
    ],
)
def test_a_wrong_checksum_is_explained(sender, keys, complaint):
    with pytest.raises(InputError, match=complaint):
        sender(SHORT, f"{SPEED}messages.M.{keys}").prepare({})
