import binascii
import struct
import zlib
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drowsebench.hil.answer import Answer, NotUnderstood
from drowsebench.hil.devices import g29
from drowsebench.hil.devices.checksums import Checksum
from drowsebench.hil.devices.codec import MAX_LINE_BYTES, codec_for
from drowsebench.hil.devices.profile import load_profile
from drowsebench.hil.devices.recorders import Recorders
from drowsebench.hil.devices.shimmer import Shimmer
from drowsebench.hil.units.cables import AlarmCable
from drowsebench.hil.units.decoders import TextDecoder, decoder_for
from drowsebench.pipeline import CHANNELS, Signal
from drowsebench.scenarios import InputError

EXAMPLES = Path(__file__).parents[2] / "examples" / "unit"
PROFILES = ["kingfar", "vehicle", "binary-profile.toml", "text-profile.toml"]
LAYOUTS = {name: load_profile(name, EXAMPLES).frame for name in PROFILES} | {"g29": g29.REPORT}


def recorders(name):
    return Recorders(load_profile(name, EXAMPLES), CHANNELS)


def frame(device, stream=0, number=0, **values):
    return device.frames(stream, np.array([number]), {name: np.array([value]) for name, value in values.items()})[0]


def pieces(data, cuts):
    edges = sorted({0, len(data), *(cut % (len(data) + 1) for cut in cuts)})
    return [data[start:stop] for start, stop in pairwise(edges)]


@pytest.mark.parametrize(
    ("settings", "check_value"),
    [
        ({"kind": "crc", "polynomial": 0x07}, 0xF4),  # SMBus
        ({"kind": "crc", "polynomial": 0x31, "reflected": True}, 0xA1),  # Maxim
        ({"kind": "crc", "bits": 16, "polynomial": 0x1021, "initial": 0xFFFF}, 0x29B1),  # CCITT-FALSE
        ({"kind": "crc", "bits": 16, "polynomial": 0x8005, "initial": 0xFFFF, "reflected": True}, 0x4B37),  # Modbus
        ({"kind": "crc", "polynomial": 0x1D, "initial": 0xFF, "final_xor": 0xFF}, 0x4B),  # SAE J1850
        ({"kind": "crc", "bits": 16, "polynomial": 0x1021, "initial": 0xB2AA, "reflected": True}, 0x63D0),  # RIELLO
        ({"kind": "crc", "bits": 16, "polynomial": 0x0589, "final_xor": 1}, 0x007E),  # DECT-R
        ({"kind": "crc", "bits": 32, "polynomial": 0x04C11DB7, "initial": 0xFFFFFFFF}, 0x0376E6E7),  # MPEG-2
        ({"kind": "sum"}, 0xDD),
        ({"kind": "sum", "initial": 0xFF, "final_xor": 0xFF}, 0x23),  # two's complement
        ({"kind": "xor", "skip": 1}, 0x00),
    ],
)
def test_checksums_give_their_catalogued_values(settings, check_value):
    assert Checksum(**settings).function()(b"123456789") == check_value


def test_each_profile_gives_the_bytes_that_it_describes():
    body = struct.pack("<BHH", 3, (65000 + 600) % 65536, 32768)
    crc = struct.pack("<H", binascii.crc_hqx(body, 0xFFFF))
    assert frame(recorders("kingfar"), 2, 600, ppg=0.0) == b"\xaa\x55" + body + crc

    body = b"\x7e\x0d" + (-50000).to_bytes(3, signed=True) + struct.pack(">fhI", 0.008, 250, 200)
    sent = frame(recorders("binary-profile.toml"), 0, 300, ppg=0.5, eda=8, resp=2)
    assert sent == body + struct.pack("<I", zlib.crc32(body)) + b"\r"

    sent = frame(recorders("text-profile.toml"), 0, 273, eda=5.123, resp=-0.25, ppg=1.0312)
    assert sent == b"$BIO,17,5.123,-0.250,1.0312*%02X\r\n" % np.bitwise_xor.reduce(list(sent[1:-5]))


@pytest.mark.parametrize("name", PROFILES)
def test_a_reader_gets_the_quantised_values_and_they_saturate(name):
    device, values = recorders(name), np.array([0.5, 3.14159, 1e9])
    for index, stream in enumerate(device.streams):
        sent = device.frames(index, np.arange(3), dict.fromkeys(stream.channels, values))
        for channel, read in device.read(b"".join(sent))[index].samples.items():
            assert np.array_equal(read, device.quantise(channel, values))
            assert read[:2] == pytest.approx(values[:2], abs=0.006)
            assert read[2] > 8


@pytest.mark.parametrize("name", LAYOUTS)
@given(noise=st.binary(max_size=60), torn=st.integers(0, 8), cuts=st.lists(st.integers(0, 500), max_size=12))
def test_a_decoder_finds_the_frames_after_garbage_however_it_is_cut(name, noise, torn, cuts):
    codec, layout = codec_for(LAYOUTS[name]), LAYOUTS[name]
    rows = [[slot.value or count for slot in layout.fields] for count in range(1, 5)]
    frames = [codec.encode(row) for row in rows]
    data = frames[0] + frames[1][:torn] + noise + frames[2] + frames[3]
    found = [list(row) for piece in pieces(data, cuts) for row in codec.feed(piece)]
    assert (found[0], found[-2:]) == (rows[0], rows[2:])


@pytest.mark.parametrize("name", PROFILES)
def test_no_flipped_bit_changes_a_reading(name):
    layout = LAYOUTS[name]
    row = [slot.value or 100 for slot in layout.fields]
    whole = codec_for(layout).encode(row)
    for bit in range(8 * len(whole)):
        flipped = (int.from_bytes(whole) ^ 1 << bit).to_bytes(len(whole))
        assert [list(each) for each in codec_for(layout).feed(flipped)] in ([], [row])


def held_bytes(thing):
    parts = vars(thing).values()
    return sum(len(part) if isinstance(part, bytes) else len(getattr(part, "pending", b"")) for part in parts)


DECODERS = {
    **{name: lambda name=name: (recorders(name), "read") for name in PROFILES},
    "recorders' commands": lambda: (recorders("binary-profile.toml"), "hear"),
    "wheel's reports": lambda: (codec_for(g29.REPORT), "feed"),
    "wheel's commands": lambda: (g29.G29(), "hear"),
    "shimmer's commands": lambda: (Shimmer(CHANNELS), "hear"),
    "lines": lambda: (TextDecoder(AlarmCable(score="SCORE {value}", time="{value} s")), "feed"),
    "status": lambda: (decoder_for(AlarmCable(profile="status-frame.toml"), EXAMPLES), "feed"),
}
TELLING = [
    b"\xaa\x55",
    b"\xaa\x56",
    b"$BIO,",
    b"\r\n",
    b"1,",
    b"SCORE ",
    b"1e999",
    b"ACK ",
    b"\xf8\x81",
    b"\xc3",
    b"\x05",
]


@pytest.mark.parametrize("name", DECODERS)
@given(chunks=st.lists(st.binary(max_size=20) | st.sampled_from(TELLING), max_size=12))
def test_no_bytes_crash_a_decoder_or_fill_it(name, chunks):
    decoder, method = DECODERS[name]()
    for chunk in [*chunks, *[b"".join(chunks).replace(b"\n", b"") * 10] * 3, b"x" * 2 * MAX_LINE_BYTES]:
        getattr(decoder, method)(chunk)
        assert held_bytes(decoder) <= MAX_LINE_BYTES + 20


def test_recorders_obey_start_and_stop_however_they_are_cut():
    device, states = recorders("binary-profile.toml"), []
    for data in (b"G", b"O\r", b"HAL", b"T\r", b"HALT\rGO\r"):
        device.hear(data)
        states.append(device.streaming)
    assert states == [False, True, True, False, True]


def test_the_wheel_reports_half_a_degree_and_obeys_its_range():
    wheel = g29.G29()
    assert frame(wheel, steering=0.0).hex(" ") == "08 00 00 00 00 80 ff ff ff 80 80 00"
    assert frame(wheel, steering=0.5, throttle=1.0)[4:9] == struct.pack("<HBBB", 32768 - 36, 0, 255, 255)
    assert wheel.quantise("steering", np.array([0.5]))[0] == pytest.approx(0.5, abs=0.014)
    for byte in bytes.fromhex("f8 12 04 00 00 00 00 f8 81 1c 02 00 00 00"):
        wheel.hear(bytes([byte]))
    assert [frame(wheel, steering=angle)[4:6].hex() for angle in (135.0, 300.0, -300.0)] == ["0040", "0000", "ffff"]


@pytest.mark.parametrize("padding", [b"", bytes(9)])
@pytest.mark.parametrize(
    ("commands", "state", "pushed"),
    [
        (["f5", "f8 81 84 03", "f8 12"], {"range_deg": 900, "leds": 0, "autocentre": 0, "force": 0}, False),
        (["f8 81 14", "f8 12 13"], {"range_deg": 40, "leds": 0b10011}, False),
        (["f8 12 1f 00 00 00 01", "fe 0d 04 04 66"], {"leds": 31, "autocentre": 0}, False),
        (["fe 0d 04 04 66", "14"], {"autocentre": 0.4}, True),
        (["14", "fe 0d 04 04 66", "f5"], {"autocentre": 0}, True),
        (["11 08 c0 80"], {"force": 0.5}, True),
        (["11 00 40"], {"force": -0.5}, True),
        (["11 08 13 80", "13"], {"force": 0}, True),
    ],
)
def test_the_wheel_keeps_what_it_is_told_however_that_is_cut(commands, state, pushed, padding):
    wheel = g29.G29(540)
    for byte in b"".join(bytes.fromhex(each).ljust(7, b"\0") + padding for each in commands):
        wheel.hear(bytes([byte]))
    assert {name: wheel.state[name] for name in state} == state
    assert (wheel.commands.total(), wheel.pushed) == (len(commands), pushed)


def test_the_pedals_follow_the_speed():
    pressed = g29.pedals(Signal(np.interp(np.arange(600) / 60, [0, 3, 6, 9], [20, 20, 26, 14]), 60))
    throttle, brake = (pressed[name].values[[120, 300, 480]] for name in ("throttle", "brake"))
    assert 0 < throttle[0] < 0.3 < throttle[1]
    assert (throttle[2], brake[0], brake[1]) == (0, 0, 0)
    assert brake[2] > 0.3


def test_shimmer_codes_ten_microsiemens_as_its_maker_does():
    assert frame(Shimmer(["eda"]), number=32769, eda=10.0) == b"\x00\x00\x02\x00" + struct.pack("<H", 1 << 14 | 2641)


@pytest.mark.parametrize(
    ("said", "alarm", "meant"),
    [
        (b"x [ALARM] y\r\n", {"on": "[ALARM]"}, Answer(alarm=True)),
        (b"A\n", {"on": "[ALARM]"}, NotUnderstood("A")),
        (b"NO ALARM\r", {"on": "ALARM", "off": "NO ALARM"}, Answer(alarm=False)),
        (b"ALARM ON p=-1.5e-1;\n", {"score": "p={value};"}, Answer(alarm=True, score=-0.15)),
        (b"SCORE 0,75\n", {"score": "SCORE {value}"}, NotUnderstood("SCORE 0,75")),
    ],
)
def test_lines_match_literally_and_only_once_whole(said, alarm, meant):
    lines = TextDecoder(AlarmCable(**alarm))
    assert [answer for byte in said for answer in lines.feed(bytes([byte]))] == [meant]


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('"AA 55"', '"AA 5"', "frame.sync: got 'AA 5'; allowed: hexadecimal"),
        ("id = 2", "id = 1", "each recorder needs its own"),
        ("id = 3", "id = 300", r"recorder\[2\]: id: got 300"),
        ("channels.ppg", "channels.pgg", "did you mean 'ppg'"),
        ('field = "value", scale = 0.001 ', 'field = "valeu" ', "no field 'valeu'"),
        ("[0, 16383]", "[0, 70000]", "holds 0 to 65535"),
        ("0x1021", "0x11021", "up to 16 bits"),
        ('{ name = "id"', '{ name = "spare", type = "u8" }, { name = "id"', "nothing fills 'spare'"),
    ],
)
def test_a_wrong_profile_is_explained(write, root, old, new, complaint):
    text = (root / "hil/devices/profiles/kingfar.toml").read_text()
    with pytest.raises(InputError, match=rf"mine\.toml: .*{complaint}"):
        load_profile(write("mine.toml", text.replace(old, new)))
