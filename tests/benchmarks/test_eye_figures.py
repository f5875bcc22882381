"""A quick version of the benchmark `eyelids`, and a check of its own measures."""

import importlib
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture
def eyelids(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    return importlib.import_module("eyelids")


def missed(figures, margin):
    sign = {"<=": 1, ">=": -1}
    return [(name, figure) for name, figure, side, target in figures if not sign[side] * (figure - target) <= margin]


def test_the_measures_of_a_minute_made_by_hand(eyelids):
    opening = np.ones(3600)
    opening[100:112], opening[500:536], opening[900:990], opening[1800:] = 0, 0.4, 0.1, np.nan
    assert eyelids.measure(opening)[:6] == pytest.approx([6, 600, 100 * 102 / 1800, 4, 2, 1])


def test_blinks_cover_the_real_ranges_and_tell_as_much_as_real_ones(eyelids):
    assert missed(eyelids.figures(eyelids.People(drivers=30, minutes=8), "central"), margin=0) == []


@pytest.mark.slow
@pytest.mark.parametrize("world", ["faint", "strong", "poor-sensors"])
def test_so_they_do_in_the_other_worlds(eyelids, world):
    people = eyelids.People(drivers=50, minutes=8, overrides=(f"world={world}",))
    assert missed(eyelids.figures(people, world), margin=0.02) == []
