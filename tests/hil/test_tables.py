"""The quick ways to many frames give what the codec gives frame by frame."""

import numpy as np
import pytest

from drowsebench.hil.devices.codec import codec_for
from drowsebench.hil.devices.g29 import G29, REPORT, range_command
from drowsebench.hil.devices.layout import Layout
from drowsebench.hil.devices.profile import load_profile
from drowsebench.hil.devices.recorders import Recorders
from drowsebench.hil.devices.tables import TableCodec
from drowsebench.hil.wires.line import Line
from drowsebench.pipeline import Signal
from drowsebench.scenarios.faults import Fault

FIELDS = [{"name": kind, "type": kind} for kind in ("u8", "i8", "u16", "i16", "u32", "i32", "f32")]
CRC_32 = {"kind": "crc", "bits": 32, "polynomial": 0x04C11DB7, "initial": 2**32 - 1, "reflected": True, "final_xor": 9}
LAYOUTS = [
    REPORT,
    load_profile("kingfar").frame,
    Layout(fields=FIELDS, checksum=CRC_32),
    Layout(sync="A5", fields=FIELDS, byte_order="big", checksum={"kind": "xor", "initial": 7, "skip": 1}, end="0D 0A"),
    Layout(
        sync="A5 5A",
        fields=[*FIELDS, {"name": "version", "type": "u8", "value": 3}],
        checksum={"kind": "sum", "bits": 16, "initial": 65000, "final_xor": 255, "skip": 2, "byte_order": "big"},
    ),
]


def random_rows(layout, luck):
    def count(slot):
        if slot.value is not None:
            return slot.value + int(luck.random() < 0.1)  # a frame with another constant is not ours
        return float(np.float32(luck.normal())) if slot.type == "f32" else int(luck.integers(*slot.limits))

    return [[count(slot) for slot in layout.slots] for _ in range(200)]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_table_has_the_frames_of_its_rows(layout):
    rows = random_rows(layout, np.random.default_rng(0))
    assert TableCodec(layout).encode(np.array(rows, float)) == list(map(codec_for(layout).encode, rows))


@pytest.mark.parametrize("flips", [0, 1, 9])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_table_is_read_as_its_frames_are_however_they_are_cut_and_damaged(layout, flips):
    luck = np.random.default_rng(flips)
    data = bytearray(b"".join(map(codec_for(layout).encode, random_rows(layout, luck))))
    for place in luck.integers(len(data), size=flips):
        data[place] ^= 0x10
    quick, plain, found = TableCodec(layout), codec_for(layout), 0
    for piece in (data[:701], data[701:704], data[704:]):
        rows = [list(row) for row in plain.feed(bytes(piece))]
        assert quick.feed(bytes(piece)).tolist() == rows
        found += len(rows)
    assert found > 150


@pytest.mark.parametrize("fault", [{"kind": "lost-frames"}, {"kind": "garbage"}, {"kind": "bursts"}])
def test_encoding_ahead_changes_no_step(waves, fault):
    def steps(ahead_s):
        device = Recorders(load_profile("kingfar"), ["eda", "resp", "ppg"])
        line = Line(device, None, 0, waves(20), [Fault(**fault, seed=1)], 20)
        return [(line.take(end_s, ahead_s), line.dropped_bytes) for end_s in np.arange(0.25, 20, 0.25)]

    assert steps(60) == steps(0)


def test_a_step_holds_no_later_sample_and_obeys_the_last_command_though_frames_are_encoded_ahead():
    line = Line(G29(), None, 0, {"steering": Signal(np.arange(600) / 10, 60)}, (), 10)
    for second in range(10):
        range_deg = 900 if second < 6 else 200
        if second == 6:
            line.hear(range_command(range_deg))
        counts = np.array(codec_for(REPORT).feed(line.take(second + 1 - 1e-9, 60)))[:, 0]
        assert (32768 - counts) * range_deg / 65536 == pytest.approx(6 * second + np.arange(60) / 10, abs=0.01)
