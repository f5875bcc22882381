"""A quick version of the benchmark `shortcuts`, and checks of its own measures."""

import importlib
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score


@pytest.fixture
def shortcuts(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    return importlib.import_module("shortcuts")


def missed(figures, margin):
    """Those figures that miss their target by more than few drivers explain."""
    sign = {"<=": 1, ">=": -1}
    return [(name, figure) for name, figure, side, target in figures if not sign[side] * (figure - target) <= margin]


def test_the_auc_is_scikit_learns(shortcuts):
    scores = np.random.default_rng(0).integers(0, 5, (3, 2, 9))
    expected = [roc_auc_score([0] * 9 + [1] * 9, each.ravel()) for each in scores]
    assert shortcuts.one_minute.auc(scores) == pytest.approx(expected)


def test_the_one_second_measures_of_a_square_wave(shortcuts):
    angle_deg = np.repeat(np.tile([0.0, 0, 2, 2], 15), 60)[None]  # 29 steps of 2 degrees, and 30 of none
    expected = [1, 58 / 59, 2, 30 / 59, 59 / 29, 28, 0]
    assert shortcuts.one_second.measure(angle_deg, 60)[0] == pytest.approx(expected, rel=0.01)


def test_a_reversal_is_a_turn_back_by_the_gap(shortcuts):
    rows = np.array([[0, 1, 2, 3, 4, 5, 6], [0, 1, 0.7, 1.4, 0.8, 1.2, 0], [0, -4, 0, -1, 0, -4, -3]])
    assert shortcuts.one_second.reversals(rows, 0.5).tolist() == [0, 1, 5]
    assert shortcuts.one_second.reversals(rows, 3).tolist() == [0, 0, 2]


def test_the_trees_find_a_faint_leak_in_the_fine_structure_and_nothing_in_noise(shortcuts):
    """People differ in their noise far more than the leak changes it."""
    rng, describe = np.random.default_rng(0), shortcuts.one_minute.describe
    slow = rng.normal(size=(16, 2, 5, 240)).repeat(15, axis=-1).cumsum(axis=-1) / 1000
    noise = rng.normal(size=slow.shape) * rng.lognormal(-3, 0.5, (16, 1, 1, 1))
    for leak, low, high in ((1, 0.3, 0.7), (1.06, 0.9, 1)):
        minutes = slow + noise * np.array([1, leak])[:, None, None]
        features = describe(minutes.reshape(-1, 3600), 60).reshape(16, 2, 5, -1)
        assert low <= shortcuts.one_minute.boosted_aucs(features, trees=10, folds=2).mean() <= high


def test_speed_and_steering_keep_near_their_ceilings(shortcuts):
    people = shortcuts.People(drivers=24, minutes=5)
    assert missed(shortcuts.trees(people, ["speed", "steering"], trees=20, folds=2), margin=0.04) == []


@pytest.mark.slow
def test_the_other_channels_keep_near_their_ceilings(shortcuts):
    people, channels = shortcuts.People(drivers=40, minutes=6), ["eda", "resp", "ppg", "lane_offset", "yaw_rate"]
    assert missed(shortcuts.trees(people, channels, trees=30, folds=2), margin=0.04) == []


@pytest.mark.slow
def test_one_second_steering_is_as_the_evidence_has_it(shortcuts):
    assert missed(shortcuts.steering(shortcuts.People()), margin=0) == []
