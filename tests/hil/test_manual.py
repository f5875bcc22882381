"""What the hardware pages of the manual, and the examples that they link to, say of unit files."""

import re
import struct
from typing import get_args

import numpy as np
import pytest
from pydantic import BaseModel

from drowsebench.bench.subjects import SubjectOptions
from drowsebench.bench.subjects.unit import OutsideUnit
from drowsebench.hil import Answer
from drowsebench.hil.devices.profile import DeviceProfile
from drowsebench.hil.units.cables import AlarmCable, Sensor
from drowsebench.hil.units.decoders import StatusProfile, decoder_for
from drowsebench.hil.units.file import Unit, load_unit
from drowsebench.scenarios import InputError
from drowsebench.scenarios.faults import KINDS


def keys_of(annotation):
    """Those of a section of a file, and of all sections within it."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        fields = annotation.model_fields
        return set(fields).union(*(keys_of(field.annotation) for field in fields.values()))
    return set().union(*map(keys_of, get_args(annotation)))


def test_every_key_is_on_a_page_or_in_an_example(root):
    paths = [root / f"docs/{page}.md" for page in ("devices", "can", "wheel-and-can", "rig")]
    paths += [*root.glob("examples/unit/*.toml"), root / "examples/can/board.toml"]
    words = set(re.findall(r"\w+", " ".join(path.read_text(encoding="utf-8") for path in paths)))
    keys = keys_of(Unit | DeviceProfile | StatusProfile) - {"format"}
    assert {"data_id_mode", "bit_order", "equals"} <= keys
    assert not keys - words


def test_the_table_of_faults_has_every_kind_with_its_defaults(root):
    page = (root / "docs/devices.md").read_text(encoding="utf-8")
    for name, kind in KINDS.items():
        (cell,) = re.findall(rf"(?m)^\| `{name}`(.*?)\|", page)
        assert {key: float(value) for key, value in re.findall(r'(\w+) = "?([\d.]+)', cell)} == kind.defaults


def test_the_timeout_option_replaces_that_of_the_file_whatever_its_value(root):
    def timeout_s(given_s):
        return OutsideUnit.of(SubjectOptions(unit=root / "examples/unit/board.toml", timeout_s=given_s)).unit.timeout

    assert [timeout_s(given_s) for given_s in (None, 2, 30, 3600)] == [10, 2, 30, 3600]
    with pytest.raises(InputError, match=r"^--timeout: got 7200 s"):
        timeout_s(7200)


def test_the_example_classes_make_frames_and_read_answers(root):
    folder = root / "examples/unit"
    device = Sensor(port="COM7", device="own_frames.py:Fletcher").build(folder)
    (frame,) = device.frames(0, np.array([257]), {"eda": np.array([0.002, 0.004, 0.006, 0.008])})
    assert struct.unpack("<2sB4H2B", frame) == (b"\xb5\x62", 1, 1, 2, 3, 4, 11, 49)
    decoder = decoder_for(AlarmCable(decoder="own_frames.py:OneByte"), folder)
    assert decoder.feed(b"\0\1") == [Answer(ready=True, alarm=False), Answer(ready=True, alarm=True)]


def test_the_example_of_a_board_on_can_fits_its_dbc(root):
    pytest.importorskip("cantools")
    unit = load_unit(path := root / "examples/can/board.toml")
    decoder = decoder_for(unit.alarm, path.parent, unit.can)
    ready, answer = decoder.feed(b"T18FF50E520564\r")  # active, drowsy, and 100 half percent
    assert (ready.ready, answer.alarm, answer.score) == (True, True, 50)
