"""The papers' tables, claims and plots."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from scipy import stats

from ....pipeline.models.selection import INDEXES, UNTUNED
from ....pipeline.signals import Floats
from ...reports.formatting import ReportTable, cells
from . import published
from .protocols import FALSE_SHARES, Windows
from .study import Model, Papers

_MEASURES = ("accuracy", "recall", "precision", "auc")
_SIDES = ["Published", "Their protocol", "Unseen drivers"]
_WARNINGS = ["Warned in time", "Median latency", "False alarms an hour"]


def tables(study: Papers) -> list[ReportTable]:
    huang = [
        [
            name if not index else "",
            measure,
            f"{published.HUANG[name][index]:.3f}",
            _own(model, measure),
            _spread(_by_driver(model.unseen, measure)),
        ]
        for name, model in study.huang.items()
        for index, measure in enumerate(_MEASURES)
    ]
    timing = [
        [name, f"{published.HUANG[name][4]:.3f}", _own(model, "training_s"), *cells(model.warnings)[:3]]
        for name, model in study.huang.items()
    ]
    steering = []
    for name, model in study.arefnezhad.items():
        accuracy, auc, count = published.AREFNEZHAD[name]
        sides = [
            (accuracy, auc, count),
            *(
                [_by_driver(side, m).mean() for m in ("accuracy", "auc", "features")]
                for side in (model.own[0], model.unseen)
            ),
        ]
        steering.append(
            [name, *("{:.3f} / {:.2f} / {:.0f}".format(*side) for side in sides), *cells(model.warnings)[:3]]
        )
    first = next(iter(study.huang.values()))
    return [
        ReportTable(
            "Huang and Deng: single windows",
            ["Model", "", *_SIDES],
            huang,
            f"Their protocol: a model for each of {len(first.own)} drivers, random splits, "
            f"± the SD over {len(first.own[0])} repeats. Unseen: ± the SD over {len(first.unseen)} drivers.",
        ),
        ReportTable(
            "Huang and Deng: training time, and warnings to unseen drivers",
            ["Model", "Published, s", "Here, s", *_WARNINGS],
            timing,
            "Drowsy is KSS 6 or more.",
        ),
        ReportTable(
            "KSS and the observer's rating",
            ["KSS", "Observer", "Drowsy"],
            [[kss, rating, "yes" if drowsy else "no"] for kss, (rating, drowsy) in published.OBSERVER_RATINGS.items()],
        ),
        ReportTable(
            "Arefnezhad et al.: accuracy / AUC / features",
            ["Selection", *_SIDES, *_WARNINGS],
            steering,
            f"`steering` is the tuned selection; on all windows it chose {', '.join(study.selected)}. "
            "The paper's own confusion matrix gives 0.9615 for it, not 0.9812.",
        ),
        _claims(study),
    ]


def roc_picture(study: Papers) -> Figure:
    figure = Figure(figsize=(10, 9.5), layout="constrained")
    for row, (paper, models) in zip(
        figure.subplots(2, 2), (("Huang and Deng", study.huang), ("Arefnezhad et al.", study.arefnezhad)), strict=True
    ):
        for axes, side in zip(row, _SIDES[1:], strict=True):
            for name, model in models.items():
                windows = model.unseen if side == _SIDES[2] else [each for repeats in model.own for each in repeats]
                axes.plot(
                    FALSE_SHARES,
                    np.mean([each.roc for each in windows], axis=0),
                    label=f"{name}: {_by_driver(windows, 'auc').mean():.2f}",
                )
            axes.plot([0, 1], [0, 1], ":", color="grey")
            axes.set(
                title=f"{paper}: {side.lower()}",
                xlabel="share of alert windows flagged",
                ylabel="share of drowsy windows flagged",
            )
            axes.legend(title="AUC", loc="lower right", frameon=False, fontsize="small")
    return figure


def membership_picture(study: Papers) -> Figure:
    figure = Figure(figsize=(12, 3.2), layout="constrained")
    x = np.linspace(0, 1, 200)[:, None]
    for axes, name, before, after in zip(
        figure.subplots(1, 4, sharey=True), INDEXES, UNTUNED, study.fuzzy_sets, strict=True
    ):
        for (centres, widths), style in ((before, ":"), (after, "-")):
            axes.set_prop_cycle(None)
            lines = axes.plot(x, np.exp(-((x - centres) ** 2) / (2 * widths**2)), style)
        axes.set(xlabel=f"{name} index, scaled")
    figure.legend(lines, ["low", "medium", "high"], loc="outside right center", frameon=False)
    figure.suptitle("Membership of the fuzzy sets, before tuning (dotted) and after")
    return figure


def _claims(study: Papers) -> ReportTable:
    plain = [name for name in study.huang if not name.startswith("pca")]
    networks = [name for name in study.huang if name.endswith(("bpnn", "cfnn"))]
    claims = [
        ("PCA helps", study.huang, [f"pca-{name}" for name in plain], plain),
        ("Networks beat SVM and KNN", study.huang, networks, [name for name in study.huang if name not in networks]),
        *(
            (f"Tuned selection beats {name.removeprefix('steering-')}", study.arefnezhad, ["steering"], [name])
            for name in study.arefnezhad
            if name != "steering"
        ),
    ]
    rows = [
        [claim, *(_verdict(_gain(models, better, worse, own)) for own in (True, False))]
        for claim, models, better, worse in claims
    ]
    note = (
        "The gain in accuracy under their protocol, and in AUC on unseen drivers, with its 95% interval over drivers."
    )
    return ReportTable(
        "Do the claims hold here?", ["Claim", *_SIDES[1:]], rows, note + " A quick run settles nothing." * study.quick
    )


def _gain(models: Mapping[str, Model], better: Sequence[str], worse: Sequence[str], own: bool) -> Floats:
    def figures(name: str) -> Floats:
        if own:
            return np.array([_by_driver(repeats, "accuracy").mean() for repeats in models[name].own])
        return _by_driver(models[name].unseen, "auc")

    gain: Floats = np.mean([*map(figures, better)], axis=0) - np.mean([*map(figures, worse)], axis=0)
    return gain


def _verdict(gains: Floats) -> str:
    if len(gains) < 2:
        return f"{gains[0]:+.3f}, in one split"
    margin = stats.t.ppf(0.975, len(gains) - 1) * gains.std(ddof=1) / np.sqrt(len(gains))
    word = "holds" if gains.mean() > margin else "the opposite" if gains.mean() < -margin else "not shown"
    return f"{word}: {gains.mean():+.3f} ± {margin:.3f}"


def _by_driver(windows: Sequence[Windows], measure: str) -> Floats:
    return np.array([getattr(each, measure) for each in windows])


def _own(model: Model, measure: str) -> str:
    """The mean over drivers for each repeat, summed up over the repeats."""
    return _spread(np.mean([_by_driver(repeats, measure) for repeats in model.own], axis=0))


def _spread(values: Floats) -> str:
    return f"{values.mean():.3f} ± {values.std(ddof=1):.3f}"
