"""Python's garbage collector during a drive in real time."""

import gc

from drowsebench.hil.clocks import RealTime


def test_what_was_loaded_before_a_drive_is_not_walked_during_it():
    loaded = [[]]
    walked = []

    def is_walked():
        return any(each is loaded for each in gc.get_objects())

    RealTime(1).play([], 0.001, send=None, poll=lambda: walked.append(is_walked()))
    assert (walked, is_walked()) == ([False], True)
