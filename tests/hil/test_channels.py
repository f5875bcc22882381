"""A channel that is new to the table is carried or refused, and never dropped."""

import binascii
from pathlib import Path

import numpy as np
import pytest

from drowsebench.bench.subjects import SubjectOptions, choose_subject
from drowsebench.hil import apply_faults, quantise
from drowsebench.hil.canbus.sender import Sender
from drowsebench.hil.canbus.settings import BusSettings
from drowsebench.hil.devices.profile import load_profile
from drowsebench.hil.devices.recorders import Recorders
from drowsebench.hil.samples import misfits
from drowsebench.hil.wires.line import Line
from drowsebench.pipeline import CHANNELS, Signal
from drowsebench.pipeline.signals import Channel
from drowsebench.scenarios import InputError, load_scenario
from drowsebench.scenarios.faults import CHANNEL_NAMES, Fault
from drowsebench.synth import simulate


@pytest.fixture
def gear(monkeypatch):
    """A further channel, which is a state, and two seconds of it."""
    channel = Channel(name="gear", rate_hz=10, unit="", column="gear", group="gearbox", is_state=True)
    monkeypatch.setitem(CHANNELS, "gear", channel)
    return {"gear": Signal(np.tile([1.0, 5.0], 10), 10)}


def test_a_fault_can_name_every_channel_of_the_table():
    assert sorted(CHANNEL_NAMES) == sorted(CHANNELS)


@pytest.mark.parametrize(
    ("keys", "lost"),
    [
        ({"kind": "unplug"}, 10),
        ({"kind": "lost-frames", "share": 1}, 10),
        ({"kind": "unplug", "channel": "eda"}, 0),
        ({"kind": "startup-zeros"}, 0),
    ],
)
def test_faults_befall_a_new_channel_by_their_rule(gear, keys, lost):
    after = apply_faults(gear, [Fault(at=1, **keys)])["gear"].values
    assert np.isnan(after).sum() == lost
    assert np.array_equal(after[: 20 - lost], gear["gear"].values[: 20 - lost])


def test_channels_are_lost_together_only_if_they_share_a_frame(waves):
    after = apply_faults(waves(1), [Fault(kind="lost-frames", share=0.5, seed=7)])
    numbers = {"eda": 0, "resp": 1, "ppg": 2, "steering": 3, "lane_offset": 4, "speed": 4, "yaw_rate": 5, "assist": 5}
    for name, number in numbers.items():
        lost = np.isnan(after[name].values)
        assert np.array_equal(lost, np.random.default_rng([7, number]).random(len(lost)) < 0.5)


def test_the_adas_frame_is_as_worked_out_by_hand():
    device = Recorders(load_profile("adas"), CHANNELS)
    samples = {"lane_quality": [0.5, np.nan], "yaw_rate": [-1.5, np.nan], "indicator": [-1, np.nan], "assist": [1, 0]}
    frames = device.frames(0, np.array([258, 259]), {name: np.array(each, float) for name, each in samples.items()})
    for frame, fields in zip(frames, map(bytes.fromhex, ["0201 8813 d4fe ff 01", "0301 ffff 0080 80 00"]), strict=True):
        assert frame == b"\xaa\x57" + fields + binascii.crc_hqx(fields, 0xFFFF).to_bytes(2, "little")
    np.testing.assert_equal(device.read(b"".join(frames))[0].samples, samples)


def test_a_coarse_wheel_is_pointed_out_even_on_a_drive_with_turns():
    angle_deg = np.random.default_rng(0).normal(0, 0.5, 36_000).round(1)
    angle_deg[:600] = 440 * np.sin(np.arange(600) / 95)
    signals = {"steering": Signal(angle_deg, 60)}
    assert not misfits(signals, quantise(signals))
    assert misfits(signals, {"steering": Signal(1.5 * np.rint(angle_deg / 1.5), 60)})


def test_quantise_refuses_a_channel_that_no_device_carries(gear):
    with pytest.raises(InputError, match="no device carries gear; the devices carry: eda, resp"):
        quantise(gear)


def test_the_reference_unit_refuses_it_even_if_it_is_optional(request):
    class Detector:
        channels, optional_channels = ("speed", "gear"), ("gear",)

        def update(self, block):
            return False

    drive = simulate(load_scenario("hil-drowsy", ["duration=4"]), channels=["speed"])
    request.getfixturevalue("gear")
    with pytest.raises(InputError, match="--via hil: no device carries gear"):
        choose_subject(SubjectOptions(detector=Detector, via="hil")).respond(drive)


def test_a_profile_carries_a_state_without_interpolating_it(gear, write):
    profile = """
        frame = { sync = "AA", fields = [{ name = "gear", type = "u8" }] }
        recorder = [{ rate_hz = 30, channels.gear = { field = "gear" } }]
    """
    device = Recorders(load_profile(write("gearbox.toml", profile)), ["gear"])
    sent = Line(device, None, 0, gear, (), 2).take(2)
    assert list(sent[1::2]) == [1, 1, 1, 5, 5, 5] * 10


def test_can_carries_it_at_its_own_rate(gear, write):
    write("car.dbc", 'VERSION ""\nBO_ 5 Gearbox: 1 A\n SG_ Gear : 0|8@1+ (1,0) [0|9] "" A\n')
    sender = Sender(BusSettings(dbc="car.dbc", send={"gear": "Gear"}), Path())
    assert Line(sender, None, 0, gear, (), 2).take(2) == b"t005101\rt005105\r" * 10
