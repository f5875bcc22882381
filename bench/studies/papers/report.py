"""The papers' page: their tables, and whether their claims hold."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

from ....pipeline.models.methods import METHODS
from ....pipeline.signals import Floats
from ...reports.formatting import ReportTable, cells, labels
from ...reports.pages import TERMS, Page, PageSection
from . import published
from .charts import membership_charts, roc_charts
from .protocols import WindowMetrics
from .study import MethodResults, Papers

_PROTOCOLS = ["Their protocol", "Unseen drivers"]
_WARNINGS = ("in_time_rate", "latency_median_s", "false_alarms_per_hour")
_TERMS = {
    "Their protocol": "Windows are split at random, so a model is tested on drivers and minutes that it has learnt.",
    "Unseen drivers": "A model is tested on other drivers than it was trained on.",
    "AUC": "The chance that a drowsy window scores higher than an alert one. Guessing gets 0.5.",
}


class Claim(NamedTuple):
    """That some methods do better than others."""

    text: str
    better: list[MethodResults]
    worse: list[MethodResults]

    def gains(self, by_driver: Callable[[MethodResults], Floats]) -> Floats:
        """For each driver, the mean figure of the better methods less that of the worse."""
        better = np.mean([by_driver(each) for each in self.better], axis=0)
        worse = np.mean([by_driver(each) for each in self.worse], axis=0)
        return np.asarray(better - worse)


def page(study: Papers) -> Page:
    huang_tables = [_huang_windows_table(study), _huang_warnings_table(study), _observer_table()]
    return Page(
        title="The two papers, rebuilt",
        headline="Each model as published, under its paper's protocol, and on drivers that it has never seen",
        remarks=["Our drivers are synthetic, so these figures neither confirm nor refute what was found on people."],
        sections=[
            PageSection("Claims", [_claims_table(study)]),
            PageSection("Huang and Deng", [*huang_tables, *roc_charts(study.huang)]),
            PageSection("Arefnezhad et al.", [_arefnezhad_table(study), *roc_charts(study.arefnezhad)]),
            PageSection("Fuzzy sets of the selection", membership_charts(study)),
        ],
        terms=_TERMS | {term: TERMS[term] for term in ("KSS", "Episode", "In time", "Latency", "False alarm")},
    )


def _huang_windows_table(study: Papers) -> ReportTable:
    rows = [
        [
            name if metric == "accuracy" else "",
            metric,
            f"{getattr(published.HUANG[name], metric):.3f}",
            _mean_and_sd(_by_repeat(results, metric)),
            _mean_and_sd(_values(results.unseen.windows, metric)),
        ]
        for name, results in study.huang.items()
        for metric in ("accuracy", "recall", "precision", "auc")
    ]
    first = next(iter(study.huang.values()))
    return ReportTable(
        title="Huang and Deng: single windows",
        headings=["Model", "", "Published", *_PROTOCOLS],
        rows=rows,
        note=f"Their protocol: a model for each of {len(first.as_in_paper)} drivers, random splits, "
        f"± the SD over {len(first.as_in_paper[0])} repeats. "
        f"Unseen: ± the SD over {len(first.unseen.windows)} drivers.",
    )


def _huang_warnings_table(study: Papers) -> ReportTable:
    return ReportTable(
        title="Huang and Deng: training time, and warnings to unseen drivers",
        headings=["Model", "Published, s", "Here, s", *labels(_WARNINGS)],
        rows=[
            [
                name,
                f"{published.HUANG[name].training_s:.3f}",
                _mean_and_sd(_by_repeat(results, "training_s")),
                *_warning_cells(results),
            ]
            for name, results in study.huang.items()
        ],
        note="Drowsy is KSS 6 or more.",
    )


def _observer_table() -> ReportTable:
    return ReportTable(
        title="KSS and the observer's rating",
        headings=["KSS", "Observer", "Drowsy"],
        rows=[[kss, rating, "yes" if drowsy else "no"] for kss, (rating, drowsy) in published.OBSERVER_RATINGS.items()],
    )


def _arefnezhad_table(study: Papers) -> ReportTable:
    def cell(accuracy: float, auc: float, features: float) -> str:
        return f"{accuracy:.3f} / {auc:.2f} / {features:.0f}"

    def mean_cell(windows: Sequence[WindowMetrics]) -> str:
        return cell(*(_values(windows, metric).mean() for metric in ("accuracy", "auc", "features")))

    return ReportTable(
        title="Arefnezhad et al.: accuracy / AUC / features",
        headings=["Selection", "Published", *_PROTOCOLS, *labels(_WARNINGS)],
        rows=[
            [
                name,
                cell(*published.AREFNEZHAD[name]),
                mean_cell(results.as_in_paper[0]),
                mean_cell(results.unseen.windows),
                *_warning_cells(results),
            ]
            for name, results in study.arefnezhad.items()
        ],
        note=f"`steering` is the tuned selection; on all windows it chose {', '.join(study.selected)}. "
        "The paper's own confusion matrix gives 0.9615 for it, not 0.9812.",
    )


def _claims_table(study: Papers) -> ReportTable:
    note = (
        "The gain in accuracy under their protocol, and in AUC on unseen drivers, with its 95% interval over drivers."
    )
    if study.quick:
        note += " A quick run settles nothing."
    return ReportTable(
        title="Do the claims hold here?",
        headings=["Claim", *_PROTOCOLS],
        rows=[
            [claim.text, _verdict(claim.gains(_accuracy_as_in_paper)), _verdict(claim.gains(_auc_on_unseen))]
            for claim in _claims(study)
        ],
        note=note,
    )


def _claims(study: Papers) -> list[Claim]:
    huang = [(METHODS[name], results) for name, results in study.huang.items()]
    claims = [
        Claim(
            "PCA helps",
            better=[results for method, results in huang if method.pca],
            worse=[results for method, results in huang if not method.pca],
        ),
        Claim(
            "Networks beat SVM and KNN",
            better=[results for method, results in huang if method.is_network],
            worse=[results for method, results in huang if not method.is_network],
        ),
    ]
    tuned = study.arefnezhad["steering"]
    for name, results in study.arefnezhad.items():
        if results is not tuned:
            claims.append(Claim(f"Tuned selection beats {METHODS[name].selection}", better=[tuned], worse=[results]))
    return claims


def _accuracy_as_in_paper(results: MethodResults) -> Floats:
    return np.array([_values(repeats, "accuracy").mean() for repeats in results.as_in_paper])


def _auc_on_unseen(results: MethodResults) -> Floats:
    return _values(results.unseen.windows, "auc")


def _verdict(gains: Floats) -> str:
    """Whether the mean of these gains, one for each driver, is beyond chance; with its 95% margin."""
    mean = gains.mean()
    if len(gains) < 2:
        return f"{mean:+.3f}, in one split"
    margin = stats.t.ppf(0.975, len(gains) - 1) * gains.std(ddof=1) / np.sqrt(len(gains))
    if mean > margin:
        word = "holds"
    elif mean < -margin:
        word = "the opposite"
    else:
        word = "not shown"
    return f"{word}: {mean:+.3f} ± {margin:.3f}"


def _warning_cells(results: MethodResults) -> list[str]:
    return cells(results.unseen.warnings, _WARNINGS)


def _values(windows: Sequence[WindowMetrics], metric: str) -> Floats:
    return np.array([getattr(each, metric) for each in windows])


def _by_repeat(results: MethodResults, metric: str) -> Floats:
    """For each repeat of the paper's protocol, the metric's mean over the drivers."""
    return np.asarray(np.mean([_values(repeats, metric) for repeats in results.as_in_paper], axis=0))


def _mean_and_sd(values: Floats) -> str:
    return f"{values.mean():.3f} ± {values.std(ddof=1):.3f}"
