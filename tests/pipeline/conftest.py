import pytest

from drowsebench.scenarios import Scenario
from drowsebench.synth import simulate


@pytest.fixture(scope="session")
def drive():
    """A driver with strong signs, who is very drowsy from the ninth minute."""
    scenario = Scenario(
        name="x",
        duration=1320,
        sleepiness={"kss": [[480, 3], [540, 9]]},
        driver={"effect": 2, "breath_variation": 0.15},
    )
    return simulate(scenario, 2)


@pytest.fixture
def signals(drive):
    return {name: signal.values.copy() for name, signal in drive.signals.items()}
