"""From targets to a model file that says what it was trained on."""

import importlib.util
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from ....pipeline.features import FEATURE_SETS
from ....pipeline.models import Model
from ....pipeline.models.methods import METHODS
from ....pipeline.models.model import Training
from ....scenarios import InputError
from ....scenarios.files import choices
from ....scenarios.suite import rescored
from ....synth import GENERATOR_VERSION, Split
from ...drives.recordings import Reading
from ...drives.targets import DriveOptions, Generated, Target, plan
from ...outputs import MADE_BY, claim, write_texts
from ...workers import Progress, Workers
from .examples import load_example
from .sources import in_worlds, other_days, with_a_driver_each
from .tuning import fit_detector

BASELINE_S = 300.0
MIN_DRIVERS = 3


def train(
    method: str,
    targets: Target | Sequence[Target] = "standard",
    out: str | Path | None = None,
    *,
    drivers: int | None = None,
    seed: int | None = None,
    personal: bool = False,
    driver: int | None = None,
    false_alarms_per_hour: float = 1.0,
    worlds: Sequence[str] = (),
    overrides: Sequence[str] = (),
    scoring: Sequence[str] = (),
    reading: Reading | None = None,
    index: str | Path | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Model:
    """Train a detector on scenarios or rated recordings.

    The arguments are the options of `drowsebench train`.
    """
    if method not in METHODS:
        raise InputError(f"method: got {method!r}; {choices(method, METHODS)}")
    if not 0 <= false_alarms_per_hour <= 12:
        raise InputError(f"--false-alarms-per-hour: got {false_alarms_per_hour}; allowed: 0 to 12")
    if (driver is not None and not personal) or (personal and drivers is not None):
        raise InputError("--personal takes --driver N; without it, give --drivers N")
    recipe = METHODS[method]
    if recipe.is_network and not importlib.util.find_spec("torch"):
        raise InputError(f"training {method} needs torch: install it, or drowsebench with the extra `train`")
    if out is not None:
        if Path(out).suffix.lower() != ".json":
            raise InputError(f"{out}: a model file's name ends in .json")
        claim(Path(out))

    split: Split = "test" if personal else "train"
    options = DriveOptions(
        targets=targets,
        drivers=1 if personal else drivers,
        seed=seed,
        overrides=overrides,
        reading=reading,
        index=index,
    )
    planned = plan(options, split, default_drivers=30)
    sources = other_days(planned.sources, driver or 0) if personal else planned.sources
    if not personal:
        _require_enough_drivers({each.name if each.driver is None else each.driver for each in sources})
        sources = with_a_driver_each(sources)
    if worlds or not personal:
        sources = in_worlds(sources, worlds)
    rules = rescored(planned.settings.scoring, scoring)
    baseline_s = None if personal or FEATURE_SETS[recipe.feature_set].has_baseline else BASELINE_S
    seed = planned.settings.seed
    with Workers(jobs) as workers:
        load = partial(
            load_example,
            recipe.feature_set,
            baseline_s,
            rules,
            drop_context=recipe.any_channels,
            vary_wheel=recipe.vary_wheel and not personal,
        )
        examples = workers.all(load, sources, progress)
        if not personal:  # only now is it known whose each recording is
            _require_enough_drivers({each.person for each in examples})
        # In a worker too: with one thread, the sums and so the model do not depend on the number of cores.
        fit = partial(
            fit_detector,
            recipe,
            rules=rules,
            false_alarms_per_hour=false_alarms_per_hour,
            seed=seed,
            unseen_thresholds=True,
        )
        ((alarm, members),) = workers.all(fit, [examples])

    origins = [each.origin for each in examples if each.origin]
    trained_on = Training(
        scenarios={each.name: each.digest for each in planned.sources if each.driver is not None},
        worlds=tuple(sorted({each.world_name for each in sources if isinstance(each, Generated)})),
        people=tuple(sorted({(each.split, each.seed, each.driver) for each in origins})),
        recordings=tuple(stretch for each in examples for stretch in each.stretches),
        generated=tuple(each.probes for each in examples if each.probes),
        personal=personal,
        seed=seed,
        generator=GENERATOR_VERSION,
        drowsy_kss=rules.drowsy_kss,
        alert_kss=rules.alert_kss,
        hours=round(sum(float(np.diff(each.truth.scored_spans).sum()) for each in examples) / 3600, 2),
        false_alarms_per_hour=false_alarms_per_hour,
    )
    model = Model(
        made_by=MADE_BY,
        method=method,
        trained_on=trained_on,
        feature_set=recipe.feature_set,
        baseline_s=baseline_s,
        alarm=alarm,
        members=members,
    )
    if out is not None:
        write_texts({Path(out): model.model_dump_json() + "\n"})
    return model


def _require_enough_drivers(people: Collection[object]) -> None:
    if len(people) < MIN_DRIVERS:
        raise InputError(
            f"got {len(people)} driver(s); a model for others needs {MIN_DRIVERS} or more. For one, use --personal"
        )
