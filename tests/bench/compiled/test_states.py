"""Compiled code that names a state."""

import subprocess

import numpy as np
import pytest

from drowsebench.bench.subjects.compiled import load_any_detector
from drowsebench.pipeline import Signal
from drowsebench.pipeline.detector import closed_after
from drowsebench.pipeline.stepping import respond

LIBRARY = """
#include "drowsebench.h"
static int seconds;
const drowsebench_description *drowsebench_describe(void) {
    static const drowsebench_input input = {"steering", "deg", 1};
    static const drowsebench_description description = {DROWSEBENCH_VERSION, 1, &input, 1, 0, 0};
    return &description;
}
int drowsebench_start(const double *parameters) { return 0; }
int drowsebench_step(double time_s, const double *inputs, drowsebench_decision *decision) {
    seconds = time_s;
    return 0;
}
int drowsebench_closure_state(void) { return seconds == 1 ? DROWSEBENCH_NO_CLOSURE : seconds - 1; }
"""


def response(spec, duration_s, **params):
    signals = {name: Signal(np.full(60 * duration_s, 5.0), 60) for name in ("steering", "speed", "lane_offset")}
    with closed_after(load_any_detector(spec, params)()) as detector:
        return respond(detector, signals)


def test_a_library_names_a_state_through_its_optional_function(root, write, needs):
    needs("cc")
    source = write("states.c", LIBRARY)
    subprocess.run(["cc", "-shared", f"-I{root}/bench/subjects/compiled", "-fPIC", source, "-ostates.so"], check=True)
    assert response("states.so", 4).depth.tolist() == [0, 1, 2, 3]
    with pytest.raises(ValueError, match="is 4; allowed: 0 for none, 1 for microsleep"):
        response("states.so", 5)


@pytest.mark.parametrize(
    ("roles", "quiet", "warning"),
    [("state", 1, 2), ("alarm>=2, unresponsive==2", 0, 3), ("microsleep>=1,sleep==2", 1, 2)],
)
def test_an_output_of_an_fmu_names_a_state_only_if_told_to(build, roles, quiet, warning):
    given = response(build(2), 2, Enable=True, limit=4, **{"Out.Level": roles})
    assert 0 < given.alarm.mean() < 1
    assert given.depth.tolist() == np.where(given.alarm, warning, quiet).tolist()
    assert response(build(2), 2, Enable=True, limit=4).depth is None
