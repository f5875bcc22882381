"""Constant and multiplexed messages, CAN FD, J1939, and the load of the bus."""

from contextlib import closing
from pathlib import Path

import can
import cantools
import numpy as np
import pytest

from drowsebench.hil.canbus.bus import Bus, driver_options
from drowsebench.hil.canbus.settings import BusSettings
from drowsebench.hil.canbus.slcan import Frame
from drowsebench.hil.units.file import load_unit
from drowsebench.hil.wires.links import Pty
from drowsebench.pipeline import Signal
from drowsebench.scenarios import InputError
from drowsebench.scenarios.faults import Fault

DBC = """
BO_ 1 Motion: 2 A
 SG_ Speed : 0|8@1+ (1,0) [0|0] "m/s" B
 SG_ Acceleration : 8|8@1- (1,0) [0|0] "m/s2" B
BO_ 2 Body: 1 A
 SG_ Ignition : 0|2@1+ (1,0) [0|3] "" B
BO_ 3 Paged: 3 A
 SG_ Page M : 0|4@1+ (1,0) [0|0] "" B
 SG_ PagedSpeed m1 : 8|8@1+ (1,0) [0|0] "m/s" B
 SG_ Counter m1 : 4|4@1+ (1,0) [0|0] "" B
 SG_ Guard m1 : 16|8@1+ (1,0) [0|0] "" B
 SG_ Gear m2 : 8|8@1+ (1,0) [0|0] "" B
 SG_ Fuel m5 : 8|16@1+ (1,0) [0|0] "" B
BO_ 4 Long: 12 A
 SG_ Spare : 0|8@1+ (1,0) [0|0] "" B
VAL_ 2 Ignition 0 "Off" 2 "On" ;
"""
SPEED = {"speed": Signal(np.full(60, 20.0), 60)}
PAGED = 'send.speed = { signal = "PagedSpeed", rate_hz = 6 }\nconstants.Gear = 7\n'
LONG = "messages.Long.rate_hz = 1\n"


def test_a_constant_message_goes_on_while_the_channels_are_lost(sender, sent):
    bus = sender(DBC, 'send.speed = "Speed"\nmessages.Body = { rate_hz = 5, constants.Ignition = "On" }')
    messages = sent(bus, SPEED, [Fault(kind="dropout", channel="speed")])
    assert [(each.arbitration_id, each.data) for each in messages] == [(2, b"\x02")] * 5


def test_a_derivative_is_true_across_a_gap_and_saturates(sender, sent):
    bus = sender(DBC, 'send.speed = ["Speed", { signal = "Acceleration", derivative = true }]')
    speed = Signal(np.array([0, 1, 2, np.nan, 4, 3, 13]), 60)
    messages = sent(bus, {"speed": speed})
    assert [int.from_bytes(each.data[1:], signed=True) for each in messages] == [0, 60, 60, 60, -60, 127]


@pytest.mark.parametrize(
    ("keys", "frames"),
    [
        ("", ["011400", "020700", "050000", "111400", "020700", "050000"]),
        ("messages.Paged.pages = [1, 1, 2]", ["011400", "111400", "020700", "211400", "311400", "020700"]),
        (
            'messages.Paged.checksum = { signal = "Guard", kind = "sum" }',
            ["011415", "020700", "050000", "111425", "020700", "050000"],
        ),
    ],
)
def test_pages_take_turns_each_with_its_own_counter_and_checksum(sender, sent, keys, frames):
    assert [each.data.hex() for each in sent(sender(DBC, PAGED + keys), SPEED)] == frames


def test_a_constant_multiplexer_keeps_to_its_page(sender, sent):
    bus = sender(DBC, "messages.Paged = { rate_hz = 2, constants = { Page = 5, Fuel = 258 } }")
    assert [each.data.hex() for each in sent(bus, SPEED)] == ["050201"] * 2


@pytest.mark.parametrize(
    ("dbc", "keys", "kind"),
    [
        ("", LONG, b"d"),
        ("", LONG + "data_bitrate = 2000000", b"b"),
        ("", LONG + "data_bitrate = 2000000\nmessages.Long.bitrate_switch = false", b"d"),
        ('BA_DEF_ BO_ "CANFD_BRS" ENUM "0","1";\nBA_ "CANFD_BRS" BO_ 4 0;', LONG + "data_bitrate = 2000000", b"d"),
        ("", "data_bitrate = 2000000\nmessages.Body.rate_hz = 1", b"t"),
        ("", "data_bitrate = 2000000\nmessages.Body = { rate_hz = 1, fd = true }", b"b"),
    ],
)
def test_which_frames_are_fd_and_switch_their_bit_rate(sender, sent, dbc, keys, kind):
    (message,) = sent(sender(DBC + dbc, keys), SPEED)
    assert (message.is_fd, message.bitrate_switch) == (kind != b"t", kind == b"b")


def test_the_switch_passes_through_an_adapter_both_ways():
    frame = Frame(4, False, bytes(range(12)), fd=True, bitrate_switch=True)
    settings = BusSettings(dbc="", interface="virtual", data_bitrate=2_000_000)
    with closing(Bus("can", "fd", settings)) as bus, can.Bus("fd", "virtual") as unit:
        bus.wanted = [(4, False)]
        bus.write(frame.text, 5)
        message = unit.recv(30)
        assert (message.is_fd, message.bitrate_switch, message.data) == (True, True, frame.data)
        unit.send(can.Message(arbitration_id=9, is_extended_id=False))
        unit.send(message)
        assert bus.read(30) == frame.text
        assert [text for _, text in bus.passed_over] == [b"t0090\r"]


def test_an_slcan_adapter_is_set_to_both_bit_rates():
    settings = BusSettings(dbc="", interface="slcan", data_bitrate=5_000_000, options={"sleep_after_open": 0})
    with closing(Pty("adapter")) as adapter, closing(Bus("can", adapter.address, settings)):
        assert b"S6\rY5\rO\r" in adapter.read(5)


def test_pcan_gets_the_bit_rates_as_a_timing():
    timing = driver_options(BusSettings(dbc="", interface="pcan", data_bitrate=2_000_000))["timing"]
    assert (timing.nom_bitrate, timing.data_bitrate) == (500_000, 2_000_000)


@pytest.mark.parametrize(
    ("frame", "microseconds"),
    [
        (Frame(1, False, bytes(8)), 2 * 135),
        (Frame(1, True, bytes(8)), 2 * 160),
        (Frame(1, False, b""), 2 * 55),
        (Frame(1, False, bytes(64), fd=True), 2 * (32 + 673)),
        (Frame(1, False, bytes(64), fd=True, bitrate_switch=True), 2 * 32 + 673 / 2),
    ],
)
def test_a_frames_longest_time_on_the_bus(frame, microseconds):
    assert frame.duration_s(500_000, 2_000_000) == pytest.approx(microseconds / 1e6)


def test_the_load_counts_each_message_at_its_own_size_and_rate(example, sender):
    assert load_unit(example(name="j1939.toml")).can.build(Path()).load == pytest.approx(180 * 160 / 250_000)
    bus = sender(DBC, "data_bitrate = 2000000\nmessages = { Body.rate_hz = 100, Long.rate_hz = 10 }")
    assert bus.load == pytest.approx(100 * 130e-6 + 10 * (64e-6 + 74e-6))
    assert bus.byte_s * (100 * 8 + 10 * 30) == pytest.approx(bus.load)


def test_j1939_has_its_addresses_and_says_not_available(example, sent, waves):
    """The drive has no yaw rate."""
    signals = waves(1, ["steering", "speed", "indicator", "lane_offset"])
    first = {}
    for message in sent(load_unit(example(name="j1939.toml")).can.build(Path()), signals):
        first.setdefault(message.arbitration_id, message.data)
    assert set(first) == {0x18F0090B, 0x18FEF100, 0x0CFDCC21, 0x0CF00400, 0x18FF10E8}
    assert first[0x0CF00400].hex() == "ffffff8025ffffff"  # 1200 rpm are 9600 eighths
    assert first[0x18F0090B][2:] == b"\xff" * 6
    assert (first[0x18FEF100][0], first[0x18FEF100][3:]) == (0xF3, b"\xff" * 5)
    read = cantools.database.load_file("lorry.dbc").decode_message("VDC2", first[0x18F0090B])
    assert read["SteeringWheelAngle"] == pytest.approx(signals["steering"].values[0] / 57.29578, abs=0.0005)


def test_a_j1939_message_can_go_to_one_node(sender, sent):
    dbc = 'BO_ 2565865214 M: 8 A\n SG_ State : 0|2@1+ (1,0) [0|1] "" B\n'
    keys = 'source_address = 1, destination_address = 2, rate_hz = 1, constants.State = "not available"'
    (message,) = sent(sender(dbc, f"j1939 = true\nmessages.M = {{ {keys} }}"), SPEED)
    assert (message.arbitration_id, message.data) == (0x18EF0201, b"\xff" * 8)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("VDC2 = { source_address = 0x0B }", "", "VDC2.source_address: is needed, as .* the null address"),
        ("source_address = 0x0B", "destination_address = 1", "VDC2 goes to all"),
        ("bitrate = 250000", "j1939 = false", "has an address, but is no J1939 message"),
        ("EEC1: 8", "EEC1: 12", "transport protocol"),
    ],
)
def test_a_wrong_j1939_bus_is_explained(example, old, new, complaint):
    with pytest.raises(InputError, match=complaint):
        load_unit(example((old, new), name="j1939.toml")).can.build(Path()).prepare({})


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ("messages.Body = {}", "Body.rate_hz: is needed"),
        ("messages.Bodie = {}", "got 'Bodie', which bus.dbc lacks; the nearest: Body"),
        (PAGED + "messages.Paged.pages = [2]", "Paged.PagedSpeed is on no page that is sent"),
        (PAGED + "messages.Paged.pages = [3]", "pages: got 3; allowed: 1, 2, 5"),
        (PAGED + 'counters = ["Page"]', "Paged.Page, a multiplexer"),
        (LONG + "messages.Long.fd = false", "has 12 bytes"),
        (LONG + "messages.Long.bitrate_switch = true", "needs a frame of CAN FD, and data_bitrate"),
        (LONG + 'interface = "gs_usb"', "Long needs CAN FD, which python-can's gs_usb lacks; allowed: .*kvaser"),
        (LONG + 'interface = "socketcan"', "give the bus a data_bitrate"),
        ('interface = "serial"\ndata_bitrate = 2000000', "data_bitrate: needs CAN FD"),
        ('send.speed = { signal = "Acceleration", derivative = true }', "give a signal for speed itself too"),
        ('send.speed = { signal = "Speed", derivative = true, unit = "m/s2" }', "holds only one sign"),
        ('send.speed = { signal = "Speed", sign = "Acceleration" }', "a single unsigned bit"),
        ('send.speed = { signal = "Speed", sign = "Ignition" }', "two signals of one message"),
        ("ranges.Speed = [300, 400]", "a rising range that Motion.Speed can hold"),
    ],
)
def test_a_wrong_bus_is_explained(sender, keys, complaint):
    with pytest.raises(InputError, match=complaint):
        sender(DBC, keys)
