"""A new channel is an entry in the table and a producer."""

import numpy as np
import pytest

from drowsebench.pipeline.signals import CHANNELS, Channel
from drowsebench.scenarios import Sensors
from drowsebench.synth import simulate
from drowsebench.synth.producers import PRODUCERS


@pytest.fixture
def odometer(monkeypatch):
    channel = Channel(name="odometer", rate_hz=60, unit="m", column="odometer_m", group="vehicle")
    monkeypatch.setitem(CHANNELS, "odometer", channel)


def test_every_channel_has_a_producer_and_every_producer_a_channel():
    assert set(PRODUCERS) == set(CHANNELS)


def test_every_channel_has_a_table_under_sensors():
    assert set(Sensors.model_fields) - {"placement", "movement", "ideal"} == set(CHANNELS) - {"since_beat"}


def test_an_entry_and_a_producer_make_a_channel_and_change_no_other(steady, odometer, monkeypatch):
    before = simulate(steady(duration=60), channels=list(PRODUCERS)).signals
    monkeypatch.setitem(PRODUCERS, "odometer", lambda models: np.cumsum(models.driving.speed_mps) / 60)
    after = simulate(steady(duration=60), channels=CHANNELS).signals
    assert after["odometer"].duration_s == 60
    assert 100 <= after["odometer"].values[-1] * 60 / 1000 <= 120
    assert all(np.array_equal(after[name].values, signal.values) for name, signal in before.items())


def test_a_channel_without_a_producer_is_an_error(steady, odometer):
    with pytest.raises(ValueError, match="cannot make odometer, for want of a producer"):
        simulate(steady(duration=60), channels=CHANNELS)


def test_a_producer_at_the_wrong_rate_is_an_error(steady, odometer, monkeypatch):
    monkeypatch.setitem(PRODUCERS, "odometer", lambda models: models.driving.speed_mps[::2])
    with pytest.raises(ValueError, match="odometer: its producer gave 1800 samples; 60 s at 60 Hz are 3600"):
        simulate(steady(duration=60), channels=CHANNELS)
