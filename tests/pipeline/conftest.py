import pytest

from drowsebench.scenarios import Scenario, load_scenario
from drowsebench.synth import simulate


@pytest.fixture(scope="session")
def drive():
    """A driver with plain signs, who is very drowsy from the ninth minute."""
    scenario = Scenario(
        name="x",
        duration=1320,
        sleepiness={"kss": [[480, 3], [540, 9]]},
        driver=load_scenario("hil-plain", ["driver.effect=2", "driver.breath_variation=0.15"]).driver,
    )
    return simulate(scenario, 2)


@pytest.fixture
def signals(drive):
    return {name: signal.values.copy() for name, signal in drive.signals.items()}
