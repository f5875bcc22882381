"""What the generator gives is pinned to GENERATOR_VERSION.

`python tests/synth/test_pins.py` adds the pins of a new channel. It replaces others only for a new version.
"""

import json
from pathlib import Path

import numpy as np
import pytest

from drowsebench.pipeline import CHANNELS
from drowsebench.scenarios import Scenario
from drowsebench.synth import GENERATOR_VERSION, simulate

PINS = Path(__file__).with_name("pins.json")
EVENTS = """microsleep yawn startle caffeine talking distraction lane-change crosswind cabin-heat relaxing ectopic-beats
    movement loose-electrode belt-slip clipping"""
SCRIPT = [{"at": 30 + 40 * index, "kind": kind} for index, kind in enumerate(EVENTS.split())]
ON_THE_ROAD = ("town", "roadworks", "jam", "cruise-control", "lane-centring")
NIGHT = {"clock": "04:00", "history": [{"sleep": "8h", "awake": "16h"}, {"sleep": "3h", "awake": "18h"}]}
SCENARIOS = [
    Scenario(name="car", duration=1200, sleepiness={"kss": [[0, 2], [900, 9]], "waxing": 0.4}, events=SCRIPT),
    Scenario(
        name="bus",
        duration=1200,
        track="bus-track",
        sleepiness={"three_process": NIGHT},
        sensors={"placement": "wrist"},
        events=[*SCRIPT, {"at": 800, "kind": "rest-break", "duration": 120}],
    ),
    Scenario(
        name="lorry",
        duration=1200,
        track=[{"road": "country-road", "length": "6km"}, {"road": "motorway"}],
        vehicle="lorry",
        sleepiness={"kss": [[0, 2], [900, 9]]},
        events=[{"at": 200 + 200 * index, "kind": kind, "duration": 150} for index, kind in enumerate(ON_THE_ROAD)],
    ),
]


def summaries():
    """By channel and scenario: the mean, the SD, the mean step, and eight samples."""
    found = {}
    for driver, scenario in enumerate(SCENARIOS):
        drive = simulate(scenario, driver, seed=7, channels=CHANNELS)
        for name, signal in (drive.signals | {"kss": drive.kss}).items():
            values = signal.values
            samples = values[np.linspace(0, len(values) - 1, 8).astype(int)]
            numbers = [values.mean(), values.std(), np.abs(np.diff(values)).mean(), *samples]
            found.setdefault(name, {})[scenario.name] = [float(f"{number:.9g}") for number in numbers]
    return found


@pytest.fixture(scope="module")
def generated():
    return summaries()


@pytest.mark.parametrize("name", [*CHANNELS, "kss"])
def test_the_output_is_that_of_this_generator_version(generated, name):
    pins = json.loads(PINS.read_text())
    assert pins["generator"] == GENERATOR_VERSION, "pin the new version: python tests/synth/test_pins.py"
    assert name in pins["outputs"], "pin the new channel: python tests/synth/test_pins.py"
    for scenario in SCENARIOS:
        # Processors differ in the last digits of exp and its like.
        expected = pytest.approx(pins["outputs"][name][scenario.name], rel=1e-6, abs=1e-8)
        assert generated[name][scenario.name] == expected, "the drives changed: undo that, or raise GENERATOR_VERSION"


if __name__ == "__main__":
    stored = json.loads(PINS.read_text())
    kept = stored["outputs"] if stored["generator"] == GENERATOR_VERSION else {}
    PINS.write_text(json.dumps({"generator": GENERATOR_VERSION, "outputs": summaries() | kept}, indent=1) + "\n")
