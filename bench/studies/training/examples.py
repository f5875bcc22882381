"""Drives as training data: their features, and whether the driver was drowsy or alert at each moment."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ....hil import apply_faults
from ....pipeline import feature_stream
from ....pipeline.beats import BEATS
from ....pipeline.models.baseline import Baseline
from ....pipeline.models.methods import MAX_ROWS, LabelledRows
from ....pipeline.models.model import Probes, Stretch, features_by_channel
from ....pipeline.signals import Flags, Floats
from ....scenarios import InputError, Scoring
from ....synth import Origin
from ...drives.exports import feature_table
from ...drives.recordings import Recording
from ...drives.targets import Generated, Source
from ...drives.unseen import generated_probes, origin_of
from ...scoring.truth import GroundTruth, drive_truth
from .hardships import context_kept, in_uneven_stretches

MIN_DAYS = 3  # with fewer drives than this, a lone driver's rows are grouped
BLOCK_S = 120  # in blocks of time, to validate on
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
    beat_changes: dict[str, NDArray[np.float32]] | None = None  # by feature, from the true beats of a generated drive

    def by_beats(self) -> "Example":
        """The drive as a chest strap would give it. Of a recording with a PPG, the pulses serve as beats."""
        if self.beat_changes is None:
            return self
        changes = self.changes.copy()
        for name, column in self.beat_changes.items():
            changes[:, self.names.index(name)] = column
        return replace(self, changes=changes, beat_changes=None)

    @property
    def person(self) -> object:
        """A value that is equal for the drives of one person."""
        if self.origin:
            return self.origin.split, self.origin.seed, self.origin.driver
        return (self.stretches[0].person or self.stretches[0].name).casefold()

    def rows(self, names: Sequence[str], which: slice | NDArray[np.intp] = slice(None)) -> Floats:
        places = {name: place for place, name in enumerate(self.names)}
        return self.changes[which][:, [places[name] for name in names]].astype(np.float64)

    def labels(self) -> tuple[Flags, Flags]:
        """For each row, whether it ends in a drowsy second, and whether in alert time."""
        seconds = np.minimum(self.time_s.astype(np.int64), len(self.truth.alert) - 1)
        return self.truth.drowsy[seconds], self.truth.alert[seconds]


def load_example(
    feature_set: str,
    baseline_s: float | None,
    rules: Scoring,
    source: Source,
    drop_context: bool = False,
    vary_wheel: bool = False,
) -> Example:
    """The last two make a generated drive harder: see `hardships`."""
    stream = feature_stream(feature_set)
    beat_changes = None
    if isinstance(source, Generated) and (drop_context or vary_wheel):
        rng = np.random.default_rng([source.seed, source.driver, source.take])
        context = context_kept(stream.context, rng) if drop_context else stream.context
        drive = source.load((*features_by_channel(feature_set), *context))
        signals = {name: signal.values for name, signal in apply_faults(drive.signals, drive.faults).items()}
        if vary_wheel:
            signals["steering"] = in_uneven_stretches(signals["steering"], rng)
        table = stream.push(signals)
        if BEATS in signals:
            beat_changes = _beat_changes(feature_set, baseline_s, signals[BEATS])
    else:
        table, drive = feature_table(feature_set, source)
    if drive.kss is None:
        raise InputError(f"{source.name}: has no KSS to learn from; add a kss column, or --kss FILE")
    changes = Baseline(stream, baseline_s).push(table).astype(np.float32)
    truth = drive_truth(drive, rules)
    return Example(
        origin=origin_of(source, drive),
        stretches=source.stretches(drive) if isinstance(source, Recording) else (),
        probes={} if isinstance(source, Recording) else generated_probes(drive),
        time_s=table.time_s,
        names=table.names,
        changes=changes,
        truth=truth,
        beat_changes=beat_changes,
    )


def _beat_changes(feature_set: str, baseline_s: float | None, since_beat_s: Floats) -> dict[str, NDArray[np.float32]]:
    stream = feature_stream(feature_set)
    changes = Baseline(stream, baseline_s).push(stream.push({BEATS: since_beat_s}))
    return {
        name: changes[:, stream.names.index(name)].astype(np.float32)
        for name in features_by_channel(feature_set)[BEATS]
    }


def row_groups(examples: Sequence[Example]) -> list[NDArray[np.int64]]:
    """For each row of each drive, the number of its person; for a lone one, of its drive, or else its block of time."""
    people = {person: index for index, person in enumerate(dict.fromkeys(each.person for each in examples))}
    if len(people) > 1:
        return [np.full(len(each.time_s), people[each.person]) for each in examples]
    if len(examples) >= MIN_DAYS:
        return [np.full(len(each.time_s), index) for index, each in enumerate(examples)]
    return [each.time_s.astype(np.int64) // BLOCK_S for each in examples]


def draw_rows(examples: Sequence[Example], names: tuple[str, ...], seed: int) -> LabelledRows:
    """A random draw of the complete rows that are drowsy or alert, with their groups."""
    rng = np.random.default_rng(seed)
    share = DRAWN_ROWS / max(sum(len(each.time_s) for each in examples), 1)
    parts = []
    for each, groups in zip(examples, row_groups(examples), strict=True):
        drowsy, alert = each.labels()
        drawn = np.flatnonzero((drowsy | alert) & (rng.random(len(alert)) < share))
        rows = each.rows(names, drawn)
        complete = ~np.isnan(rows).any(axis=1)
        parts.append((rows[complete], drowsy[drawn][complete], groups[drawn][complete]))
    rows, drowsy, groups = (np.concatenate(each) for each in zip(*parts, strict=True))
    order = rng.permutation(len(rows))
    return LabelledRows(names=names, rows=rows[order], drowsy=drowsy[order], groups=groups[order])
