"""Run every experiment of both papers."""

import importlib.util
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ....pipeline.models.methods import AREFNEZHAD, HUANG, LabelledRows
from ....pipeline.signals import Floats
from ....scenarios import InputError, Scoring
from ...drives.targets import DriveOptions, Source, plan
from ...scoring.metrics import Metrics, Pool
from ...workers import Progress, Workers
from ..training.examples import load_example
from ..training.train import BASELINE_S
from .protocols import WindowMetrics, arefnezhad_protocol, huang_protocol, rated_rows, unseen_protocol

MIN_CLASS_ROWS = 100  # a driver whose ratings never cross the threshold has nothing to learn from


class StudySize(NamedTuple):
    huang_drivers: int
    huang_folds: int
    huang_repeats: int  # of the random split
    arefnezhad_drivers: int
    arefnezhad_folds: int
    arefnezhad_stride: int  # their protocol takes every so many windows


FULL = StudySize(
    huang_drivers=9, huang_folds=9, huang_repeats=100, arefnezhad_drivers=15, arefnezhad_folds=5, arefnezhad_stride=1
)
QUICK = StudySize(
    huang_drivers=4, huang_folds=2, huang_repeats=2, arefnezhad_drivers=4, arefnezhad_folds=2, arefnezhad_stride=8
)


class HeldOut(NamedTuple):
    """How a method does on drivers that it was not trained on."""

    windows: list[WindowMetrics]  # by driver
    warnings: Metrics  # of the whole detector


@dataclass(frozen=True, eq=False)
class MethodResults:
    as_in_paper: list[list[WindowMetrics]]  # under its protocol: by driver (one entry if pooled), then by repeat
    unseen: HeldOut


@dataclass(frozen=True, eq=False)
class Papers:
    quick: bool
    huang: dict[str, MethodResults]
    arefnezhad: dict[str, MethodResults]
    fuzzy_sets: Floats  # as tuned on all of the steering windows
    selected: tuple[str, ...]  # the features that those sets select


def papers(quick: bool = False, seed: int = 0, jobs: int | None = None, progress: Progress | None = None) -> Papers:
    """Rebuild the results of both papers. `quick` takes fewer drivers, folds and repeats, for a first look."""
    if not importlib.util.find_spec("torch"):
        raise InputError("the papers' networks need torch: install it, or drowsebench with the extra `train`")
    size = QUICK if quick else FULL
    with Workers(jobs) as workers:
        huang = _huang(workers, size, seed, progress)
        arefnezhad, pooled = _arefnezhad(workers, size, seed, progress)
        ((fuzzy_sets, selected),) = workers.all(_tuned_selection, [pooled])
    return Papers(quick=quick, huang=huang, arefnezhad=arefnezhad, fuzzy_sets=fuzzy_sets, selected=selected)


def _huang(workers: Workers, size: StudySize, seed: int, progress: Progress | None) -> dict[str, MethodResults]:
    rules = Scoring(drowsy_kss=6, alert_kss=5)
    sources = plan(DriveOptions(targets="huang-deng", drivers=size.huang_drivers, seed=seed), "train").sources
    unseen = _cross_validate(workers, sources, "physio", HUANG, rules, size.huang_folds, progress)
    rated = workers.all(partial(rated_rows, "physio", rules), sources)
    usable = [each for each in rated if min(each.class_sizes) >= MIN_CLASS_ROWS]
    tasks = [(name, each, size.huang_repeats) for name in HUANG for each in usable]
    found = iter(workers.all(huang_protocol, tasks, progress))
    return {name: MethodResults(as_in_paper=[next(found) for _ in usable], unseen=unseen[name]) for name in HUANG}


def _arefnezhad(
    workers: Workers, size: StudySize, seed: int, progress: Progress | None
) -> tuple[dict[str, MethodResults], LabelledRows]:
    """The results of each method, and the windows of all drivers that the paper's protocol was run on."""
    rules = Scoring()
    sources = plan(DriveOptions(targets="arefnezhad", drivers=size.arefnezhad_drivers, seed=seed), "train").sources
    unseen = _cross_validate(workers, sources, "steering", AREFNEZHAD, rules, size.arefnezhad_folds, progress)
    rated = workers.all(partial(rated_rows, "steering", rules), sources)
    taken = slice(None, None, size.arefnezhad_stride)
    pooled = LabelledRows(
        names=rated[0].names,
        rows=np.concatenate([each.rows[taken] for each in rated]),
        drowsy=np.concatenate([each.drowsy[taken] for each in rated]),
        groups=np.concatenate([each.groups[taken] for each in rated]),
    )
    found = workers.all(arefnezhad_protocol, [(name, pooled) for name in AREFNEZHAD], progress)
    results = {
        name: MethodResults(as_in_paper=[[metrics]], unseen=unseen[name])
        for name, metrics in zip(AREFNEZHAD, found, strict=True)
    }
    return results, pooled


def _cross_validate(
    workers: Workers,
    sources: Sequence[Source],
    feature_set: str,
    methods: Iterable[str],
    rules: Scoring,
    folds: int,
    progress: Progress | None,
) -> dict[str, HeldOut]:
    """Each method's results, with each driver held out of its training once."""
    examples = workers.all(partial(load_example, feature_set, BASELINE_S, rules), sources)
    tasks = [
        (name, [each for n, each in enumerate(examples) if n % folds != fold], examples[fold::folds], rules)
        for name in methods
        for fold in range(folds)
    ]
    found = iter(workers.all(unseen_protocol, tasks, progress))
    held_out = {}
    for name in methods:
        drivers = [driver for _ in range(folds) for driver in next(found)]
        held_out[name] = HeldOut(
            windows=[windows for windows, _ in drivers], warnings=Pool([scored for _, scored in drivers]).metrics()
        )
    return held_out


def _tuned_selection(data: LabelledRows) -> tuple[Floats, tuple[str, ...]]:
    """The fuzzy sets after tuning on these rows, and the names of the features that they select."""
    from ....pipeline.models.selection import NeuroFuzzySelector

    selector = NeuroFuzzySelector().fit(data.rows, data.drowsy, np.zeros_like(data.groups))
    return selector.sets_, tuple(selector.get_feature_names_out(data.names))
