"""A detector's close() behind wires."""

import pytest

DETECTOR = """
import ctypes

class Mine:
    channels, has_run = ("speed",), False

    def update(self, block):
        self.has_run = True
        return False

    def close(self):
        if self.has_run:
            {failure}
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("failure", "cause"),
    [("raise ValueError('a buffer overflowed')", "a buffer overflowed"), ("ctypes.string_at(0)", "Segmentation fault")],
)
def test_a_failure_of_close_is_an_error_of_the_drive_as_in_a_direct_run(write, cli, failure, cause):
    write("mine.py", DETECTOR.format(failure=failure))
    drives = "hil-drowsy", "--set", "duration=10s", "--drivers", 1
    done = cli("run", *drives, "--detector", "mine.py:Mine", "--via", "hil")
    assert (done.returncode, done.results["drives"][0]["status"]) == (3, "error")
    assert cause in done.results["drives"][0]["error"]
