import pytest

from drowsebench.scenarios import Scenario


@pytest.fixture(scope="session")
def steady():
    """A scenario at one KSS."""

    def steady(kss=3, duration=600, **fields):
        return Scenario(name="steady", duration=duration, sleepiness={"kss": [[0, kss]]}, **fields)

    return steady
