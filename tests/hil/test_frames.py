"""Frames of several samples, of odd bits, stuffed, or from the user's class. The bytes are worked by hand."""

import binascii
import struct
import tomllib
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drowsebench.hil import quantise, wiring
from drowsebench.hil.clocks import lockstep
from drowsebench.hil.devices.codec import codec_for
from drowsebench.hil.devices.layout import Layout
from drowsebench.hil.devices.profile import DeviceProfile, load_profile
from drowsebench.hil.devices.recorders import Recorders
from drowsebench.hil.reference.deciding import Decider
from drowsebench.hil.units.cables import AlarmCable
from drowsebench.hil.units.decoders import decoder_for
from drowsebench.hil.units.file import Rig
from drowsebench.scenarios import InputError
from drowsebench.scenarios.faults import Fault
from drowsebench.scenarios.files import check

PACKED = Path(__file__).parents[2] / "examples" / "unit" / "packed-profile.toml"


def layout(types, **keys):
    """Of fields such as "u4 i12*8"."""
    parts = [word.partition("*") for word in types.split()]
    fields = [{"name": f"f{n}", "type": kind, "repeat": int(times or 1)} for n, (kind, _, times) in enumerate(parts)]
    return check(Layout, {"fields": fields} | keys, "frame")


FRAMES = {
    "S.BUS, with every stick centred": (
        layout("u11*16 u8", sync="0F", end="00"),
        [992] * 16 + [0],
        "0f" + " e0 03 1f f8 c0 07 3e f0 81 0f 7c" * 2 + " 00 00",
    ),
    "a CCSDS packet's header": (
        layout("u3 u1 u1 u11 u2 u14 u16", byte_order="big"),
        [0, 1, 1, 0x123, 3, 5, 9],
        "19 23 c0 05 00 09",
    ),
    "a 24-bit converter's samples": (
        layout("u8 i24*2", sync="A0", byte_order="big"),
        [7, -2, 1],
        "a0 07 ff ff fe 00 00 01",
    ),
    "two signed samples in three bytes": (layout("i12*2", byte_order="big"), [-2048, -1], "80 0f ff"),
    "two samples as FAT12 packs them": (layout("u12*2"), [0x123, 0x456], "23 61 45"),
    "Shimmer's range and reading": (layout("u2 u2 u12", bit_order="msb"), [1, 0, 2641], "51 4a"),
    "flags from the lowest bit in a big word": (layout("u4 i12", byte_order="big", bit_order="lsb"), [1, -2], "ff e1"),
    "COBS": (layout("u8*4", stuffing="cobs"), [0x11, 0x22, 0, 0x33], "03 11 22 02 33 00"),
    "COBS of zeros": (layout("u16", stuffing="cobs", end="00"), [0], "01 01 01 00"),
    "COBS of a long run": (
        layout("u8*255", stuffing="cobs"),
        list(range(1, 256)),
        f"ff {bytes(range(1, 255)).hex(' ')} 02 ff 00",
    ),
    "SLIP, whose checksum is stuffed too": (
        layout("u8*2", stuffing="slip", sync="C0", checksum={"kind": "sum"}),
        [0xDB, 0xE5],
        "c0 db dd e5 db dc c0",
    ),
}


@pytest.mark.parametrize("name", FRAMES)
def test_a_common_frame_has_the_bytes_of_its_specification_and_is_read_back_byte_by_byte(name):
    frame, row, expected = FRAMES[name]
    codec = codec_for(frame)
    assert codec.encode(row).hex(" ") == expected
    assert [list(each) for byte in bytes.fromhex(expected) * 2 for each in codec.feed(bytes([byte]))] == [row, row]


@given(st.data(), st.sampled_from(["little", "big"]), st.sampled_from([None, "cobs", "slip"]))
def test_fields_of_any_bits_follow_each_other_as_one_string_of_bits(data, order, stuffing):
    types = data.draw(st.lists(st.tuples(st.sampled_from("ui"), st.integers(1, 32)), min_size=1, max_size=9))
    types.append(("u", 8 - sum(bits for _, bits in types) % 8))
    frame = layout(" ".join(f"{kind}{bits}" for kind, bits in types), byte_order=order, stuffing=stuffing)
    row = [data.draw(st.integers(*slot.limits)) for slot in frame.slots]
    sent = codec_for(frame).encode(row)
    assert list(codec_for(frame).feed(sent)[0]) == row
    if not stuffing:
        texts = [format(count % 2**bits, f"0{bits}b") for count, (_, bits) in zip(row, types, strict=True)]
        assert int.from_bytes(sent, order) == int("".join(texts if order == "big" else texts[::-1]), 2)


@pytest.mark.parametrize(("interleaved", "pairs"), [(True, "064 fff 0c8 002"), (False, "064 0c8 fff 002")])
def test_several_samples_go_oldest_first_in_turns_or_in_blocks(interleaved, pairs):
    keys = tomllib.loads(PACKED.read_text().replace("repeat = 8", "repeat = 2"))
    keys["frame"] |= {"interleaved": interleaved, "stuffing": None}
    device = Recorders(check(DeviceProfile, keys, "profile"), ["eda", "ppg"])
    samples = {"eda": np.array([[1.0, 2.0]]), "ppg": np.array([[-0.005, 0.01]])}
    body = bytes.fromhex("12" + pairs.replace(" ", ""))
    assert device.frames(0, np.array([18]), samples) == [body + struct.pack(">H", binascii.crc_hqx(body, 0xFFFF))]
    assert device.streams[0].rate_hz == 32


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"u4" }', '"u3" }', 'end within a byte.*"u1"'),
        ('"u4" }', '"u33" }', "u1 to u32"),
        ('"u4" }', '"u4", repeat = 3 }', "a frame has one"),
        ('"i12", repeat = 8', '"i12", repeat = 4', "8 of eda, 4 of ppg"),
        ('"i12", repeat = 8', '"f32", repeat = 8', "f32 starts within a byte"),
        ("interleaved = true", 'sync = "AA 55"', "fields with a value"),
        ("value = 1", "value = 16", "holds 0 to 15"),
        ("repeat = 8", "repeat = 1024", "up to 2048"),
    ],
)
def test_a_frame_that_cannot_be_sent_is_refused(write, old, new, message):
    with pytest.raises(InputError, match=message):
        load_profile(write("profile.toml", PACKED.read_text().replace(old, new)))


def test_a_status_frame_may_be_stuffed_and_have_fields_of_bits(write, tmp_path):
    text = """
        alarm = { field = "warn" }
        score = { field = "level", scale = 0.5 }
        [frame]
        stuffing = "slip"
        byte_order = "big"
        fields = [{ name = "warn", type = "u1" }, { name = "level", type = "i7" }]
        """
    write("status.toml", text)
    answers = decoder_for(AlarmCable(profile="status.toml"), tmp_path).feed(bytes.fromhex("db 00 c0 db dc c0 05 c0"))
    assert [(answer.alarm, answer.score) for answer in answers] == [(True, -32), (False, 2.5)]
    write("status.toml", text.replace('"i7" }', '"i5", repeat = 3 }'))
    with pytest.raises(InputError, match="one answer"):
        decoder_for(AlarmCable(profile="status.toml"), tmp_path)


@pytest.fixture
def line_of(monkeypatch, tmp_path):
    monkeypatch.setattr(wiring, "connect", lambda *_: None)

    def line_of(device, signals, *faults):
        rig = check(Rig, {"sensor": [{"device": str(device), "port": "pty"}]}, "rig")
        return wiring.wire(rig, tmp_path, signals, faults, ExitStack())[0]

    return line_of


def test_a_frame_leaves_after_its_last_sample_and_one_that_never_fills_is_lost(line_of, waves):
    line = line_of(PACKED, waves(0.3125, ["eda", "ppg"]))  # two frames and a half
    assert [line.take(time_s).count(0) for time_s in (7 / 64, 7.01 / 64, 15 / 64, 1)] == [0, 1, 0, 1]
    assert np.isnan(line.delivered()["eda"].values).tolist() == [False] * 16 + [True] * 4


@pytest.mark.parametrize("stuffing", ['"cobs"', '"slip"', '"cobs"\nsync = "00"'])
@pytest.mark.parametrize(
    "keys",
    [
        {"kind": "bit-flips", "share": 0.3},
        {"kind": "garbage", "share": 0.3},
        {"kind": "overrun", "size_bytes": 180},
        {"kind": "lost-frames", "share": 0.3},
    ],
    ids=lambda keys: keys["kind"],
)
def test_under_a_fault_the_bench_knows_just_the_samples_that_a_reader_gets(write, line_of, waves, stuffing, keys):
    profile = write("profile.toml", PACKED.read_text().replace('"cobs"', stuffing))
    line = line_of(profile, waves(60, ["eda", "ppg"]), Fault(seed=1, **keys))
    read = Recorders(load_profile(profile), ["eda", "ppg"]).read(line.take(61))[0].samples["ppg"]
    believed = quantise(line.delivered(), [line.device])["ppg"].values
    assert np.array_equal(read, believed[~np.isnan(believed)])
    if (keys["kind"], "sync" in stuffing) != ("garbage", True):  # a leading delimiter ends the garbage
        assert 0.2 < np.isnan(believed).mean() < 0.45


ENCODER = """
import struct

class Mine:
    channels, rate_hz, samples_per_frame = ("eda",), 64, 4
    streaming = False

    def encode(self, number, samples):
        return struct.pack("<BH4H", 0xB5, number % 65536, *(samples["eda"] * 100).round().astype(int))

    def hear(self, data):
        self.streaming = True
        return b"OK"

    def quantise(self, channel, values):
        return (values * 100).round() / 100
"""


def test_the_users_class_makes_the_frames_hears_the_unit_and_says_how_it_rounds(write, line_of, waves):
    write("mine.py", ENCODER)
    signals = waves(2, ["eda"])
    signals["eda"].values[70] = np.nan
    line = line_of("mine.py:Mine", signals)
    assert (line.take(1), line.hear(b"go"), line.device.frame_bytes) == (b"", b"OK", 11)
    frames = list(struct.iter_unpack("<BH4H", line.take(2)))
    assert [frame[1] for frame in frames] == [16, *range(18, 32)]
    believed = quantise(line.delivered(), [line.device])["eda"].values
    assert believed[~np.isnan(believed)].tolist() == [count / 100 for frame in frames for count in frame[2:]]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("def encode", "def make", "no method encode"),
        ('("eda",)', '("ead",)', "did you mean 'eda'"),
        ("rate_hz,", "rate,", "rate_hz: is missing"),
        ("return struct", "return b'' and struct", "samples_per_frame"),
    ],
)
def test_a_class_that_is_no_device_is_refused(write, line_of, waves, old, new, message):
    write("mine.py", ENCODER.replace(old, new))
    with pytest.raises((InputError, TypeError), match=message):
        line_of("mine.py:Mine", waves(1))


UNIT = """
command = ["{python}", "unit.py", "{body}"]
clock = "lockstep"
step = "2s"
timeout = "2s"
[[sensor]]
port = "pty"
device = "mine.py:Mine"
[alarm]
score = "SCORE {value}"
"""
READER = """
import struct, sys, serial
port = serial.serial_for_url(sys.argv[1], timeout=10)
port.write(b"go")
port.read(2)
print("READY", flush=True)
for line in sys.stdin:
    _, step, _, size = line.split()
    print("ALARM ON SCORE", struct.unpack("<H", port.read(int(size))[-2:])[0] / 100)
    print("ACK", step, flush=True)
"""
LATEST = """
from drowsebench.pipeline import Decision
class Latest:
    channels, step_s = ("eda",), 2
    def update(self, block): return Decision(True, block["eda"][-1])
"""


@pytest.mark.slow
def test_in_a_run_the_users_class_is_hashed_kept_apart_and_watched(write, cli):
    write("unit.toml", UNIT), write("unit.py", READER), write("latest.py", LATEST)

    def run(encoder, *words):
        write("mine.py", encoder)
        words = "--drivers", 2, "--jobs", 1, "--set", "duration=2min", *words
        return cli("run", "hil-drowsy", "--unit", "unit.toml", *words)

    counting = ENCODER.replace(
        "        return struct", "        made.append(1); assert len(made) < 2000\n        return struct"
    )
    against = "--against", "latest.py:Latest", "--score-tolerance", 1e-9
    first = run(counting + "made = []\n", *against)
    assert first.returncode == 0, first.stdout + first.stderr
    unrounded = run(ENCODER.replace("def quantise", "def other"), *against)
    assert unrounded.returncode == 1
    assert "no quantise()" in str(unrounded.results["drives"][0]["diagnostics"]["notices"])
    assert unrounded.results["run"]["detector_hash"] != first.results["run"]["detector_hash"]
    hung = run(ENCODER.replace("        return struct", "        while number > 9: pass\n        return struct"))
    assert (hung.returncode, "hung" in hung.stderr) == (3, True)
    assert run("import os; os._exit(9)", "--driver", 0).returncode == 3


@pytest.mark.parametrize("step_s", [0.02, 0.25])
def test_the_reference_unit_puts_the_samples_of_a_frame_in_their_places(line_of, waves, step_s):
    class Keeper:
        channels = ("ppg",)

        def update(self, block):
            kept.extend(block["ppg"])

    Keeper.step_s, kept = step_s, []
    line = line_of(PACKED, waves(20, ["eda", "ppg"]), Fault(kind="lost-frames", at=1, duration=15, share=0.2, seed=1))
    reader = Recorders(load_profile(PACKED), ["ppg"])
    decider = Decider(Keeper(), [reader.sample_streams], 0)

    def exchange(number, time_s, parts):
        decider.add([reader.read(parts[0])], time_s)
        list(decider.answers(time_s))

    lockstep([line], 20, step_s, exchange)
    assert np.isnan(kept).any()
    assert np.array_equal(kept, quantise(line.delivered(), [line.device])["ppg"].values, equal_nan=True)
