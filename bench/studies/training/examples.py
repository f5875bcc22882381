"""Drives as training data: their features, and whether the driver was drowsy or alert at each moment."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ....pipeline import feature_stream
from ....pipeline.models.baseline import Baseline
from ....pipeline.models.methods import MAX_ROWS, LabelledRows
from ....pipeline.models.model import Probes, Stretch
from ....pipeline.signals import Flags, Floats
from ....scenarios import InputError, Scoring
from ....synth import Origin
from ...drives.exports import feature_table
from ...drives.recordings import Recording
from ...drives.targets import Source
from ...drives.unseen import generated_probes, origin_of
from ...scoring.truth import GroundTruth, ground_truth, levels

BLOCK_S = 120  # a lone driver's rows are grouped in blocks of time, to validate on
DRAWN_ROWS = 3 * max(MAX_ROWS.values())  # more than any classifier takes, as neutral and incomplete rows drop out


@dataclass(frozen=True, eq=False)
class Example:
    """One drive to learn from."""

    origin: Origin | None  # of a synthetic drive
    stretches: tuple[Stretch, ...]  # of a recording
    probes: Probes  # of a drive that was simulated for this training
    time_s: Floats  # the end of each row's window
    names: tuple[str, ...]  # of the features
    changes: NDArray[np.float32]  # rows by names: each feature less the driver's baseline
    truth: GroundTruth

    @property
    def person(self) -> object:
        """A value that is equal for the drives of one person."""
        return (self.origin.split, self.origin.seed, self.origin.driver) if self.origin else self.stretches[0].name

    def rows(self, names: Sequence[str]) -> Floats:
        return self.changes[:, [self.names.index(name) for name in names]].astype(np.float64)

    def labels(self) -> tuple[Flags, Flags]:
        """For each row, whether it ends in a drowsy second, and whether in alert time."""
        seconds = np.minimum(self.time_s.astype(np.int64), len(self.truth.alert) - 1)
        return self.truth.drowsy[seconds], self.truth.alert[seconds]


def load_example(feature_set: str, baseline_s: float | None, rules: Scoring, source: Source) -> Example:
    table, drive = feature_table(feature_set, source)
    if drive.kss is None:
        raise InputError(f"{source.name}: has no KSS to learn from; add a kss column, or --kss FILE")
    changes = Baseline(feature_stream(feature_set), baseline_s).push(table).astype(np.float32)
    truth = ground_truth(levels(drive.kss.values), drive.duration_s, rules)
    return Example(
        origin=origin_of(source, drive),
        stretches=source.stretches(drive) if isinstance(source, Recording) else (),
        probes={} if isinstance(source, Recording) else generated_probes(drive),
        time_s=table.time_s,
        names=table.names,
        changes=changes,
        truth=truth,
    )


def draw_rows(examples: Sequence[Example], names: tuple[str, ...], seed: int) -> LabelledRows:
    """A random draw of the complete rows that are drowsy or alert, grouped by person."""
    people = {person: index for index, person in enumerate(dict.fromkeys(each.person for each in examples))}
    rng = np.random.default_rng(seed)
    share = DRAWN_ROWS / max(sum(len(each.time_s) for each in examples), 1)
    parts = []
    for each in examples:
        rows = each.rows(names)
        drowsy, alert = each.labels()
        keep = (drowsy | alert) & (rng.random(len(rows)) < share) & ~np.isnan(rows).any(axis=1)
        groups = np.full(len(rows), people[each.person]) if len(people) > 1 else each.time_s.astype(np.int64) // BLOCK_S
        parts.append((rows[keep], drowsy[keep], groups[keep]))
    rows, drowsy, groups = (np.concatenate(each) for each in zip(*parts, strict=True))
    order = rng.permutation(len(rows))
    _, group_numbers = np.unique(groups, return_inverse=True)
    return LabelledRows(names=names, rows=rows[order], drowsy=drowsy[order], groups=group_numbers[order])
