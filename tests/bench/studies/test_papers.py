from pathlib import Path

import numpy as np
import pytest

from drowsebench.bench.studies.papers import published, report
from drowsebench.bench.studies.papers.protocols import WindowMetrics


def test_the_figures_of_a_hand_worked_case():
    found = WindowMetrics.of(np.array([1, 1, 1, 0, 0], bool), np.array([0.9, 0.6, 0.2, 0.7, 0.1]))
    assert (found.accuracy, found.recall, found.precision, found.auc) == pytest.approx((3 / 5, 2 / 3, 2 / 3, 4 / 6))


@pytest.mark.parametrize(
    ("gains", "word"),
    [([0.02, 0.03, 0.025], "holds"), ([0.05, -0.03, 0.02], "not shown"), ([-1, -1.1], "the opposite")],
)
def test_a_claim_holds_only_beyond_chance(gains, word):
    assert report._verdict(np.array(gains)).startswith(word)


@pytest.mark.slow
def test_a_quick_run_has_every_model_and_shows_what_random_splits_hide(cli, open_page):
    assert cli("papers", "--quick").returncode == 0
    lines = Path("out/papers/papers.md").read_text(encoding="utf-8").replace("\\", "").splitlines()
    rows = [[cell.strip() for cell in line.strip("|").split("|")] for line in lines if line.startswith("|")]
    assert {row[0] for row in rows} >= {*published.HUANG, *published.AREFNEZHAD, "PCA helps"}
    accuracies = np.array([[float(cell.split()[0]) for cell in row[3:]] for row in rows if row[1] == "accuracy"])
    random_splits, unseen = accuracies.T
    assert len(accuracies) == 8 and (random_splits > 0.85).all() and (unseen < random_splits - 0.2).all()
    page = open_page(Path("out/papers/papers.html"), width=390)
    assert len(page.all("figure.chart .plot[tabindex] svg")) == 8 and page.width <= 390
    assert "AUC 0." in page.one("figure.chart", "Unseen drivers").text
