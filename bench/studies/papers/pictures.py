"""The papers' plots: ROC curves, and the fuzzy sets of the feature selection."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ....pipeline.models.selection import INDEXES, UNTUNED
from ....pipeline.signals import Floats
from .protocols import FALSE_POSITIVE_RATES, WindowMetrics
from .study import Papers

_SCALED_INDEX = np.linspace(0, 1, 200)


def roc_picture(study: Papers) -> Figure:
    figure = Figure(figsize=(10, 9.5), layout="constrained")
    papers = {"Huang and Deng": study.huang, "Arefnezhad et al.": study.arefnezhad}
    for (left, right), (paper, methods) in zip(figure.subplots(2, 2), papers.items(), strict=True):
        as_in_paper = {
            name: [metrics for repeats in results.as_in_paper for metrics in repeats]
            for name, results in methods.items()
        }
        unseen = {name: results.unseen.windows for name, results in methods.items()}
        _draw_rocs(left, f"{paper}: their protocol", _mean_rocs(as_in_paper))
        _draw_rocs(right, f"{paper}: unseen drivers", _mean_rocs(unseen))
    return figure


def membership_picture(study: Papers) -> Figure:
    figure = Figure(figsize=(12, 3.2), layout="constrained")
    panels = figure.subplots(1, len(INDEXES), sharey=True)
    for axes, name, untuned, tuned in zip(panels, INDEXES, UNTUNED, study.fuzzy_sets, strict=True):
        axes.plot(_SCALED_INDEX, _memberships(untuned), ":")
        axes.set_prop_cycle(None)  # the same three colours again
        lines = axes.plot(_SCALED_INDEX, _memberships(tuned), "-")
        axes.set(xlabel=f"{name} index, scaled")
    figure.legend(lines, ["low", "medium", "high"], loc="outside right center", frameon=False)
    figure.suptitle("Membership of the fuzzy sets, before tuning (dotted) and after")
    return figure


def _mean_rocs(by_method: Mapping[str, Sequence[WindowMetrics]]) -> dict[str, Floats]:
    """Each method's mean ROC curve, under a label with its name and its mean AUC."""
    return {
        f"{name}: {np.mean([each.auc for each in metrics]):.2f}": np.mean([each.roc for each in metrics], axis=0)
        for name, metrics in by_method.items()
    }


def _draw_rocs(axes: Axes, title: str, curves: Mapping[str, Floats]) -> None:
    for label, curve in curves.items():
        axes.plot(FALSE_POSITIVE_RATES, curve, label=label)
    axes.plot([0, 1], [0, 1], ":", color="grey")
    axes.set(title=title, xlabel="share of alert windows flagged", ylabel="share of drowsy windows flagged")
    axes.legend(title="AUC", loc="lower right", frameon=False, fontsize="small")


def _memberships(sets: Floats) -> Floats:
    """A column for each of an index's three Gaussian sets: its membership along the scaled index."""
    centres, widths = sets
    memberships: Floats = np.exp(-((_SCALED_INDEX[:, None] - centres) ** 2) / (2 * widths**2))
    return memberships
