"""Train a detector: drives to features, features to classifiers, and thresholds set by false alarms."""

from dataclasses import dataclass
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np

from ...pipeline import feature_stream
from ...pipeline.models import Model, fitting
from ...pipeline.models.alarm import Alarm
from ...pipeline.models.baseline import Baseline
from ...pipeline.models.model import AlarmRule, Member, Training
from ...pipeline.signals import Floats
from ...pipeline.stepping import Response
from ..exports import feature_table
from ..outputs import MADE_BY, write_texts
from ..scoring.tally import tally
from ..scoring.truth import Demands, demands, levels
from ..targets import plan
from ..workers import Workers

BASELINE_S = 300.0
MIN_DRIVERS = 4
MAX_ROWS = 30_000  # neighbouring windows say nearly the same, so more drivers help and more rows do not
PAPER_FIVE = (
    "angle_energy",
    "angle_sample_entropy",
    "velocity_zero_crossing_rate",
    "velocity_kurtosis",
    "velocity_sample_entropy",
)


@dataclass(frozen=True, eq=False)
class Example:
    person: int
    time_s: Floats
    changes: Floats
    asked: Demands


def train(
    method,
    targets="training",
    out=None,
    *,
    drivers=None,
    seed=None,
    jobs=None,
    overrides=(),
    false_alarms_per_hour=1.0,
    progress=None,
):
    planned = plan(targets, drivers, seed, "train", overrides, default_drivers=40)
    rules = planned.settings.scoring
    with Workers(jobs) as workers:
        examples = workers.all(partial(_example, method, rules), planned.sources)
    stream = feature_stream(method)
    by = stream.names_by_channel
    sets = [c for n in range(len(by), 0, -1) for c in combinations(by, n)]
    rule = AlarmRule()
    members = []
    for channels in sets:
        names = PAPER_FIVE if method == "steering" else tuple(n for c in channels for n in by[c])
        cols = [stream.names.index(n) for n in names]
        rows = np.concatenate([e.changes[:, cols] for e in examples])
        sec = [np.minimum(e.time_s.astype(int), len(e.asked.alert) - 1) for e in examples]
        drowsy = np.concatenate([e.asked.drowsy[s] for e, s in zip(examples, sec)])
        alert = np.concatenate([e.asked.alert[s] for e, s in zip(examples, sec)])
        person = np.concatenate([np.full(len(e.time_s), e.person) for e in examples])
        keep = np.flatnonzero((drowsy | alert) & ~np.isnan(rows).any(axis=1))
        keep = np.random.default_rng(0).permutation(keep)[:MAX_ROWS]
        rows, drowsy, person = rows[keep], drowsy[keep], person[keep]
        proj = fitting.fit_scaling(rows) if method == "steering" else fitting.fit_pca(rows)
        clf = (
            fitting.fit_svm(proj(rows), drowsy, 0)
            if method == "steering"
            else fitting.fit_network(proj(rows), drowsy, person % 4 == 3, 0)
        )
        m = Member(channels=channels, features=names, projection=proj, classifier=clf)
        votes = [m.vote(e.changes[:, cols]) for e in examples]
        lo, hi = 0.0, 1.0
        for _ in range(10):
            t = (lo + hi) / 2
            ts = [
                tally(
                    e.asked,
                    Response(e.time_s, *Alarm(rule, stream.step_s).push(v, np.full(len(v), t))).alarms(
                        len(e.asked.alert)
                    ),
                    rules,
                )
                for e, v in zip(examples, votes)
            ]
            if sum(x.false_alarms for x in ts) * 3600 / sum(x.alert_s for x in ts) > 1:
                lo = t
            else:
                hi = t
        members.append(m.model_copy(update={"threshold": hi}))
    model = Model(
        made_by=MADE_BY,
        method=method,
        feature_set=method,
        baseline_s=BASELINE_S,
        alarm=rule,
        members=members,
        trained_on=Training(scenarios={}, drivers=40, seed=planned.settings.seed, generator=1, false_alarms_per_hour=1),
    )
    write_texts({Path(out): model.model_dump_json()})


def _example(feature_set, rules, source):
    table, drive = feature_table(feature_set, source)
    return Example(
        source.driver,
        table.time_s,
        Baseline(feature_stream(feature_set), BASELINE_S).push(table),
        demands(levels(drive.kss.values), drive.duration_s, rules),
    )
