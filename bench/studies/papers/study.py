"""Run every experiment of both papers."""

import importlib.util
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from ....pipeline.models.methods import AREFNEZHAD, HUANG, LabelledRows
from ....pipeline.signals import Floats
from ....scenarios import InputError, Scoring
from ...drives.targets import DriveOptions, plan
from ...scoring.metrics import Metrics, Pool
from ...workers import Progress, Workers
from ..training.examples import load_example
from ..training.train import BASELINE_S
from .protocols import Windows, arefnezhad_protocol, huang_protocol, rated_rows, unseen

MIN_CLASS_ROWS = 100  # a driver whose ratings never cross the threshold has nothing to learn from


@dataclass(frozen=True, eq=False)
class Model:
    own: list[list[Windows]]  # under the paper's protocol: by driver (one entry if pooled), then by repeat
    unseen: list[Windows]  # by driver
    warnings: Metrics  # of the whole detector, on those unseen drivers


@dataclass(frozen=True, eq=False)
class Papers:
    quick: bool
    huang: dict[str, Model]
    arefnezhad: dict[str, Model]
    fuzzy_sets: Floats  # as tuned on all of the steering windows
    selected: tuple[str, ...]


def papers(quick: bool = False, seed: int = 0, jobs: int | None = None, progress: Progress | None = None) -> Papers:
    """`quick` takes fewer drivers, folds and repeats: it shows the shape of the result and settles nothing."""
    if not importlib.util.find_spec("torch"):
        raise InputError("the papers' networks need torch: install it, or drowsebench with the extra `train`")
    with Workers(jobs) as workers:
        rules = Scoring(drowsy_kss=6, alert_kss=5)
        rated, held_out = _prepare(
            workers, "huang-deng", "physio", HUANG, rules, seed, *((4, 2) if quick else (9, 9)), progress
        )
        usable = [each for each in rated if min(each.drowsy.sum(), (~each.drowsy).sum()) >= MIN_CLASS_ROWS]
        own = iter(
            workers.all(
                huang_protocol, [(name, each, 2 if quick else 100) for name in HUANG for each in usable], progress
            )
        )
        huang = {name: Model([next(own) for _ in usable], *held_out[name]) for name in HUANG}

        rated, held_out = _prepare(
            workers, "arefnezhad", "steering", AREFNEZHAD, Scoring(), seed, *((4, 2) if quick else (15, 5)), progress
        )
        every = 8 if quick else 1
        rows, drowsy, groups = (
            np.concatenate([getattr(each, part)[::every] for each in rated]) for part in ("rows", "drowsy", "groups")
        )
        pooled = LabelledRows(rated[0].names, rows, drowsy, groups)
        found = workers.all(arefnezhad_protocol, [(name, pooled) for name in AREFNEZHAD], progress)
        arefnezhad = {name: Model([[each]], *held_out[name]) for name, each in zip(AREFNEZHAD, found, strict=True)}
        ((sets, selected),) = workers.all(_tuned, [pooled])
    return Papers(quick, huang, arefnezhad, sets, selected)


def _prepare(
    workers: Workers,
    scenario: str,
    feature_set: str,
    methods: Iterable[str],
    rules: Scoring,
    seed: int,
    drivers: int,
    folds: int,
    progress: Progress | None,
) -> tuple[list[LabelledRows], Mapping[str, tuple[list[Windows], Metrics]]]:
    """Each driver's rated windows, and each method's results on drivers held out of its training."""
    sources = plan(DriveOptions(targets=scenario, drivers=drivers, seed=seed), "train").sources
    rated = workers.all(partial(rated_rows, feature_set, rules), sources)
    examples = workers.all(partial(load_example, feature_set, BASELINE_S, rules), sources)
    splits = [
        ([each for n, each in enumerate(examples) if n % folds != fold], examples[fold::folds]) for fold in range(folds)
    ]
    results = iter(workers.all(unseen, [(name, *split, rules) for name in methods for split in splits], progress))
    held_out = {}
    for name in methods:
        windows, scored = zip(*(each for _ in splits for each in next(results)), strict=True)
        held_out[name] = list(windows), Pool(scored).metrics()
    return rated, held_out


def _tuned(data: LabelledRows) -> tuple[Floats, tuple[str, ...]]:
    from ....pipeline.models.selection import NeuroFuzzySelector

    selector = NeuroFuzzySelector().fit(data.rows, data.drowsy, np.zeros_like(data.groups))
    return selector.sets_, tuple(selector.get_feature_names_out(data.names))
