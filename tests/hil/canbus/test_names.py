"""What a DBC file gives away without being asked."""

import numpy as np
import pytest

from drowsebench.scenarios import InputError

DBC = """
BO_ {number} Wheels: 3 Brakes
 SG_ Speed : 0|8@1+ (1,0) [0|255] "m/s" Monitor
 SG_ {second} : 8|8@1+ (1,0) [0|255] "" Monitor
 SG_ {third} : 16|4@1+ (1,0) [0|15] "" Monitor
"""
SEND = 'send = { speed = "Speed" }\n'


def fifth_frame(bus):
    return bus.frames(0, np.array([5]), {"speed": np.array([32.0])})[0][-7:-1].decode()


@pytest.mark.parametrize("name", ["WhlSpdChks", "VSC07SUM", "Frame_CkSum", "PathChcksm", "Check_Sum"])
def test_a_checksum_is_not_sent_as_zero(sender, name):
    with pytest.raises(InputError, match=f"{name} looks like one"):
        sender(DBC.format(number=1, second=name, third="Spare"), SEND).prepare({})


@pytest.mark.parametrize("name", ["WhlSpdCntr", "CTR", "MC_WHEELS"])
def test_a_short_name_is_a_counter_only_beside_a_checksum(sender, name):
    summed = SEND + 'messages.Wheels.checksum = { signal = "Chks", kind = "sum" }'
    assert fifth_frame(sender(DBC.format(number=1, second="Chks", third=name), summed)) == "202505"
    assert fifth_frame(sender(DBC.format(number=1, second="Spare", third=name), SEND)) == "200000"


@pytest.mark.parametrize(("given", "frame"), [("", "20FFFF"), ('BA_ "ProtocolType" "CAN";', "200000")])
def test_j1939_may_be_only_the_default_of_the_protocol_type(sender, given, frame):
    dbc = DBC.format(number=0x98FF0001, second="One", third="Other") + f'BA_DEF_DEF_ "ProtocolType" "J1939";\n{given}'
    assert fifth_frame(sender(dbc, SEND)) == frame


def test_a_derivative_is_not_cut_off_at_an_editors_default_range(sender):
    dbc = DBC.format(number=1, second="Change", third="Spare").replace('(1,0) [0|255] ""', '(0.1,0) [0|1] "m/s2"')
    send = 'send.speed = ["Speed", { signal = "Change", derivative = true, magnitude = true }]\n'
    with pytest.raises(InputError, match="Change would saturate at 1"):
        sender(dbc, send)
    bus = sender(dbc, send + "ranges.Change = [0, 25]")
    assert bus.frames(0, np.array([0, 1]), {"speed": np.array([32, 32.1])})[1][-7:-1] == b"203C00"  # 6 m/s2
