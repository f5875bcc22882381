"""DBC files as they come: with flaws, long names and comments."""

import numpy as np
import pytest

from drowsebench.pipeline import Signal
from drowsebench.scenarios import InputError

WHEEL = 'VERSION ""\nNS_ :\n\tCM_\n\tBA_\nBS_:\nBO_ 100 Wheel: 2 Car\n SG_ Angle : 0|16@1- (0.1,0) [0|0] "deg" Unit\n'
CYCLE = 'BA_DEF_ BO_ "GenMsgCycleTime" INT 0 999; BA_ "GenMsgCycleTime" BO_ 100 500;\n'
OTHER = ' SG_ Other : 0|8@1+ (1,0) [0|0] "deg" Unit\n'
FLAWED_MESSAGES = {
    f"BO_ 305419896 Door: 1 Car\n{OTHER}": "more than 11 bits",
    f"BO_ 300 4WD: 1 Car\n{OTHER}": "Invalid syntax at line 8",
    f"BO_ 300 Door: 1 Car\n{OTHER.replace('0|8', '4|8')}": "does not fit",
    f"BO_ 300 Door: 1 Car\n{OTHER}{OTHER.replace('Other', 'Twin')}": "overlapping",
    f"BO_ 300 Door: 1 Car\n{OTHER}\nVAL_ 300 Other 0 Off ;\n": "Invalid syntax at line 11",
}
OTHER_FLAWS = [
    'VAL_ 100 Removed 0 "Off" ;\n',
    'CM_ 145 "Without its kind";\n',
    'CM_ "Without its end"\n',
    'CM_ "Without its closing quote;\n',
    'CM_ BO_ 100 "Once it was\nBO_ 100 Wheel: 8 Car\n SG_ Angle : 8|8@1+ (1,0) [0|0] \\"\\" Unit";\n',
    '// BA_ "GenMsgCycleTime" BO_ 100 1;\n',
    'BA_ "Undefined" BO_ 100 1;\n',
]


@pytest.mark.parametrize("flaw", [*FLAWED_MESSAGES, *OTHER_FLAWS])
def test_a_flaw_elsewhere_changes_nothing(sender, sent, flaw):
    messages = sent(
        sender(WHEEL + flaw + CYCLE, 'send.steering = "Angle"'), {"steering": Signal(np.full(60, -0.2), 60)}
    )
    assert [(each.arbitration_id, each.data) for each in messages] == [(100, b"\xfe\xff")] * 2


@pytest.mark.parametrize(("flaw", "complaint"), FLAWED_MESSAGES.items())
def test_a_flaw_in_a_message_in_use_is_named(sender, flaw, complaint):
    with pytest.raises(InputError, match=rf"send.steering: bus.dbc: \w+ is flawed: .*{complaint}"):
        sender(WHEEL + flaw + CYCLE, 'send.steering = "Other"')


def test_long_names_are_found(sender):
    long_names = """
BA_DEF_ BO_ "SystemMessageLongSymbol" STRING;
BA_DEF_ SG_ "SystemSignalLongSymbol" STRING;
BA_ "SystemMessageLongSymbol" BO_ 100 "SteeringWheel";
BA_ "SystemSignalLongSymbol" SG_ 100 Angle "AngleOfTheWheel";
"""
    bus = sender(WHEEL + long_names, 'send.steering = "SteeringWheel.AngleOfTheWheel"')
    assert bus.summary() == ["SteeringWheel (0x064), 60 Hz: steering"]


@pytest.mark.parametrize("flaw", [OTHER.replace("0|8", "20|8"), OTHER.replace("0|8@1+ (1,0)", "16|8@1+ (1;0)")])
def test_a_flawed_signal_beside_the_one_in_use_matters_only_if_it_protects_the_frame(sender, sent, flaw):
    wider = WHEEL.replace("Wheel: 2", "Wheel: 3")
    messages = sent(
        sender(wider + flaw + CYCLE, 'send.steering = "Angle"'), {"steering": Signal(np.full(60, -0.2), 60)}
    )
    assert [each.data for each in messages] == [b"\xfe\xff\x00"] * 2
    with pytest.raises(InputError, match="Wheel is flawed"):
        sender(wider + flaw.replace("Other", "Checksum"), 'send.steering = "Angle"')
