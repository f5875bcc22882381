"""The wheel under a real kernel. The guest boots once and plays stories.py; these tests judge what it saw."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from drowsebench.scenarios import load_scenario
from drowsebench.synth import simulate

pytestmark = pytest.mark.emulated

NAME = "Logitech G29 Driving Force Racing Wheel"
SECONDS, EV_ABS, ABS_X, ABS_Z = 10, 3, 0, 2


@pytest.fixture(scope="module")
def signals():
    drive = simulate(load_scenario("hil-drowsy"), channels=["steering", "speed"])
    return {name: drive.signals[name].values[-SECONDS * 60 :] for name in ("steering", "speed")}


@pytest.fixture(scope="module")
def seen(boot, signals, tmp_path_factory):
    folder = tmp_path_factory.mktemp("guest")
    np.savez(folder / "signals.npz", **signals)
    log = boot(
        folder,
        f"""
        modprobe -a evdev hid-logitech configfs && mount -t configfs configfs /sys/kernel/config
        python '{Path(__file__).with_name("stories.py")}' && touch finished
        """,
    )
    assert (folder / "finished").exists(), log
    return json.loads((folder / "seen.json").read_text())


def axis(drive, code):
    return np.array([value for kind, which, value in drive["events"] if (kind, which) == (EV_ABS, code)])


@pytest.mark.parametrize(
    ("story", "range_deg"), [("uinput drive", 900), ("gadget drive", 900), ("gadget commanded", 540)]
)
def test_the_guest_reads_the_steering_back_within_one_count(seen, signals, story, range_deg):
    true = 32768 - signals["steering"] * 65536 / range_deg
    moves = true[np.diff(np.rint(true), prepend=-1) != 0]  # the kernel passes on only changes
    read = axis(seen[story], ABS_X)
    assert len(read) == len(moves) > 200
    assert np.abs(read - moves).max() <= 0.5
    assert 100 < axis(seen[story], ABS_Z)[-1] < 255  # the throttle that holds the speed
    assert seen[story]["lines"] == {"wheel": {"sent_bytes": SECONDS * 60 * 12, "dropped_bytes": 0}}


def test_the_real_driver_binds_and_its_first_commands_are_heard(seen):
    assert seen["drivers"] == ["logitech"]
    assert seen["gadget drive"]["wheel"]["commands"] == {"autocentre": 1, "range": 1, "leds": 1}
    assert seen["gadget drive"]["notices"] == []


def test_the_gadget_obeys_the_driver_and_the_run_says_what_that_means(seen):
    drive = seen["gadget commanded"]
    state = {"range_deg": 540, "leds": 0b00100, "autocentre": 0x60 / 255, "force": 0.5}
    assert {name: drive["wheel"][name] for name in state} == pytest.approx(state, abs=0.01)
    assert "range to 540 degrees" in drive["notices"][0]
    assert "does not change the driver's steering" in drive["notices"][1]


def test_emulate_hears_earlier_commands_and_drops_what_is_not_fetched_in_time(seen, signals):
    story = seen["gadget emulated"]
    assert (story["wheel"]["range_deg"], story["wheel"]["force"]) == (540, pytest.approx(0.5, abs=0.01))
    assert sum(story["lines"]["wheel"].values()) == SECONDS * 60 * 12
    read = axis(story, ABS_X)
    assert len(read) > 5
    assert np.isin(read, np.rint(32768 - signals["steering"] * 65536 / 540)).all()


def test_uinput_looks_as_the_real_driver_makes_the_gadget_look(seen):
    looks = seen["uinput looks"]
    assert looks == seen["gadget looks"]
    assert looks["identity"] == [NAME, 3, 0x046D, 0xC24F]
    assert looks["axes"][str(ABS_X)] == [0, 65535, 0, 0]
    assert all(limits[2:] == [0, 0] for limits in looks["axes"].values())
    assert looks["pygame"] == [NAME, 25, 1, pytest.approx([0.5, 1, -1, 0], abs=0.01)]


def test_an_unplugged_joystick_goes_and_comes_back(seen):
    drive = seen["uinput unplugged"]
    assert drive["alarm"] == [True, False]
    assert drive["lines"]["wheel"]["dropped_bytes"] == 3 * 60 * 12
    assert axis(drive, ABS_X)[-50:].tolist() == axis(seen["uinput drive"], ABS_X)[-50:].tolist()


def test_up_and_down_can_be_repeated_and_leave_nothing(seen):
    assert seen["up"] == seen["up again"] == [0, 'The wheel is up. In the unit file: [wheel] port = "/dev/hidg0"\n']
    assert (seen["down"], seen["down again"]) == ([0, "The wheel is down.\n"], [0, "No wheel was up.\n"])
    assert (seen["gadget left"], seen["uinput left"]) == ([], 0)


@pytest.mark.parametrize(
    ("story", "complaint"),
    [
        ("uinput without its module", "InputError: .*modprobe uinput"),
        ("uinput without permission", "InputError: .*cannot be opened for writing.*permission"),
        ("up without a controller", r"\[2, .*no USB device controller"),
        ("up without permission", r"\[2, .*run it with sudo"),
        ("up on a wrong controller", r"\[2, .*allowed: dummy_udc.0"),
        ("gadget without permission", "InputError: .*Permission denied"),
        ("gadget taken", "InputError: .*another run"),
        ("down during a run", r"\[2, .*another run"),
        ("gadget gone", "InputError: .*gadget up"),
        ("gadget unread", "DriveError: the unit stopped reading wheel.*holds the wheel open"),
    ],
)
def test_what_cannot_work_is_explained(seen, story, complaint):
    assert re.match(complaint, str(seen[story]))
