"""The papers' charts: ROC curves, and the fuzzy sets of the feature selection."""

from collections.abc import Mapping, Sequence

import numpy as np

from ....pipeline.models.selection import INDEXES, UNTUNED
from ....pipeline.signals import Floats
from ...reports.pages import Axis, Chart, Series
from ..curves import curve
from .protocols import FALSE_POSITIVE_RATES, WindowMetrics
from .study import MethodResults, Papers

_SCALED_INDEX = np.linspace(0, 1, 101)
_SETS = ("low", "medium", "high")


def roc_charts(methods: Mapping[str, MethodResults]) -> list[Chart]:
    """Of one paper's methods: under its protocol, and on unseen drivers."""
    as_in_paper = {
        name: [metrics for repeats in results.as_in_paper for metrics in repeats] for name, results in methods.items()
    }
    unseen = {name: results.unseen.windows for name, results in methods.items()}
    return [_roc_chart("Their protocol", as_in_paper), _roc_chart("Unseen drivers", unseen)]


def membership_charts(study: Papers) -> list[Chart]:
    return [
        Chart(
            title=f"The {name} index",
            x=Axis("Index, scaled"),
            y=Axis("Membership", low=0, high=1),
            series=[_untuned_sets(untuned), *(curve(*each) for each in _memberships(tuned))],
        )
        for name, untuned, tuned in zip(INDEXES, UNTUNED, study.fuzzy_sets, strict=True)
    ]


def _roc_chart(title: str, by_method: Mapping[str, Sequence[WindowMetrics]]) -> Chart:
    """Each method's mean curve, named with its mean AUC."""
    curves = [
        curve(
            f"{name}: AUC {np.mean([each.auc for each in metrics]):.2f}",
            FALSE_POSITIVE_RATES,
            np.mean([each.roc for each in metrics], axis=0),
        )
        for name, metrics in by_method.items()
    ]
    return Chart(
        title=title,
        x=Axis("Alert windows flagged", is_share=True),
        y=Axis("Drowsy windows flagged", is_share=True),
        series=[*curves, curve("guessing", FALSE_POSITIVE_RATES, FALSE_POSITIVE_RATES, "grey")],
    )


def _untuned_sets(sets: Floats) -> Series:
    """All three as one line, with a break after each."""
    across = np.tile(np.append(_SCALED_INDEX, np.nan), len(_SETS))
    up = np.concatenate([np.append(membership, np.nan) for _, _, membership in _memberships(sets)])
    return curve("before tuning", across, up, "grey")


def _memberships(sets: Floats) -> list[tuple[str, Floats, Floats]]:
    """For each of an index's three Gaussian sets: its name, the scaled index, and its membership along that."""
    return [
        (name, _SCALED_INDEX, np.exp(-((_SCALED_INDEX - centre) ** 2) / (2 * width**2)))
        for name, centre, width in zip(_SETS, *sets, strict=True)
    ]
