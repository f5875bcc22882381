"""Measure real recordings and synthetic drivers in the same way, and set the figures side by side."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ....pipeline.signals import Floats
from ....scenarios import InputError, Scenario, load_scenario
from ...drives.recordings import Reading, Recording
from ...drives.targets import DriveOptions, Generated, Source, Target, plan
from ...workers import Progress, Workers
from .discriminator import MAX_WINDOWS, TOP_HZ, WINDOW_S, Separability, separability, waveform_features
from .statistics import Statistics, by_hand, highway, statistics, unmeasured, whole_windows

PLACED_CHANNELS = ("ppg", "eda")  # these differ between the finger and the wrist


class Person(NamedTuple):
    source: str  # the data set
    name: str


@dataclass(frozen=True, eq=False)
class Sample:
    """One channel of one person."""

    statistics: Statistics
    windows: Floats  # a row of samples for each, for the classifier


@dataclass(frozen=True, eq=False)
class MeasuredDrive:
    samples: dict[str, Sample]  # by channel
    unmeasured: list[str]  # its channels that go into no statistic
    person: str | None  # who drove, if that is known


@dataclass(frozen=True, eq=False)
class Cohort:
    """One channel of several people, all real or all synthetic."""

    people: list[Sample]

    def spread(self, statistic: str) -> tuple[float, ...] | None:
        """The 5th, 50th and 95th percentile of all windows."""
        values = np.concatenate([each.statistics[statistic] for each in self.people])
        return None if np.isnan(values).all() else tuple(np.nanpercentile(values, [5, 50, 95]).tolist())

    def waveform_features(self, channel: str) -> list[Floats]:
        return [waveform_features(channel, each.windows) for each in self.people]


@dataclass(frozen=True, eq=False)
class SignalComparison:
    """Real beside synthetic, for one signal from one place on the body."""

    label: str
    channel: str
    real: Cohort
    synthetic: Cohort
    separability: Separability | None


@dataclass(frozen=True)
class SourceComparison:
    """How well the same classifier separates two real data sets, as a yardstick."""

    channel: str
    sources: tuple[str, str]
    people: tuple[int, int]
    separability: Separability


@dataclass(frozen=True, eq=False)
class Realism:
    scenario: str
    matches: list[SignalComparison]
    between_sources: list[SourceComparison]
    unmeasured: list[str]  # channels of the recordings that were compared with nothing


def realism(
    recordings: Target | Sequence[Target],
    scenario: str | Path | Scenario = "ring-alert",
    *,
    index: str | Path | None = None,
    wrist: Sequence[str] = (),
    drivers: int = 40,
    seed: int = 0,
    reading: Reading | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Realism:
    """Compare recordings with synthetic drivers of a scenario.

    `index` is a table of record, person and set; without it, a recording's folder is its source.
    `wrist` has patterns for the names of recordings from a wristband. The others count as the scenario's placement.
    """
    sources = plan(DriveOptions(targets=recordings, drivers=drivers, seed=seed, reading=reading, index=index)).sources
    real = [each for each in sources if isinstance(each, Recording)]
    if len(real) < len(sources):
        raise InputError("realism takes recordings; name the scenario to set beside them with --scenario")
    for pattern in wrist:
        if not any(fnmatchcase(each.name, pattern) for each in real):
            raise InputError(f"--wrist: {pattern!r} matches no recording; their names are such as {real[0].name!r}")
    base = scenario if isinstance(scenario, Scenario) else load_scenario(scenario)
    placements: list[str] = [
        "wrist" if any(fnmatchcase(each.name, pattern) for pattern in wrist) else base.sensors.placement
        for each in real
    ]
    places = sorted(set(placements))
    twins = [Generated(_worn_at(base, place), driver, seed, "train") for place in places for driver in range(drivers)]
    everyone: list[Source] = [*real, *twins]
    with Workers(jobs) as workers:
        measured = workers.all(_measure, everyone, progress)

    recorded, simulated = measured[: len(real)], measured[len(real) :]
    people = [_whose(recording, drive) for recording, drive in zip(real, recorded, strict=True)]
    if not any(each.samples for each in recorded):
        raise InputError(f"no recording has {WINDOW_S} s on end of {', '.join(TOP_HZ)} (steering: over 70 km/h)")
    synthetic = {place: simulated[n * drivers : (n + 1) * drivers] for n, place in enumerate(places)}
    return Realism(
        scenario=base.name,
        matches=_against_synthetic(recorded, people, placements, synthetic),
        between_sources=_between_sources(recorded, people),
        unmeasured=sorted({name for each in recorded for name in each.unmeasured}),
    )


def _whose(recording: Recording, drive: MeasuredDrive) -> Person:
    source = recording.listing.data_set or ("" if recording.listing.person else recording.path.absolute().parent.name)
    return Person(source=source, name=(drive.person or recording.name).casefold())


def _worn_at(scenario: Scenario, placement: str) -> Scenario:
    return scenario.model_copy(update={"sensors": scenario.sensors.model_copy(update={"placement": placement})})


def _against_synthetic(
    recorded: Sequence[MeasuredDrive],
    people: Sequence[Person],
    placements: Sequence[str],
    synthetic: Mapping[str, Sequence[MeasuredDrive]],
) -> list[SignalComparison]:
    """A comparison for each channel that was recorded, and for each placement of it. `synthetic` is by placement."""
    by_signal = defaultdict(list)
    for drive, person, placement in zip(recorded, people, placements, strict=True):
        for channel, sample in drive.samples.items():
            by_signal[channel, placement if channel in PLACED_CHANNELS else ""].append((person, sample))
    comparisons = []
    for channel, placement in sorted(by_signal):
        real = _cohort(by_signal[channel, placement])
        drives = synthetic[placement or min(synthetic)]
        twins = Cohort([each.samples[channel] for each in drives if channel in each.samples])
        comparisons.append(
            SignalComparison(
                label=f"{placement} {channel}".strip(),
                channel=channel,
                real=real,
                synthetic=twins,
                separability=separability(real.waveform_features(channel), twins.waveform_features(channel)),
            )
        )
    return comparisons


def _between_sources(recorded: Sequence[MeasuredDrive], people: Sequence[Person]) -> list[SourceComparison]:
    """A comparison for each two data sets that have a channel in common, from two people or more."""
    by_source = defaultdict(list)
    for drive, person in zip(recorded, people, strict=True):
        for channel, sample in drive.samples.items():
            by_source[channel, person.source].append((person, sample))
    comparisons = []
    for (channel, one), (other_channel, other) in combinations(sorted(by_source), 2):
        if channel != other_channel:
            continue
        first = _cohort(by_source[channel, one]).waveform_features(channel)
        second = _cohort(by_source[channel, other]).waveform_features(channel)
        if found := separability(first, second):
            comparisons.append(
                SourceComparison(
                    channel=channel, sources=(one, other), people=(len(first), len(second)), separability=found
                )
            )
    return comparisons


def _measure(source: Source) -> MeasuredDrive:
    drive = source.load()
    signals = drive.signals
    values = {name: signal.values for name, signal in signals.items()}
    samples = {}
    for channel, found in statistics(signals).items():
        signal = values[channel]
        if channel == "steering":
            signal = np.where(highway(by_hand(values), values.get("speed"), values.get("lane_offset")), signal, np.nan)
        windows = whole_windows(signal, round(WINDOW_S * signals[channel].rate_hz))
        windows = _thinned(windows[np.ptp(windows, axis=1) > 0])  # neither flat, nor with a gap
        if len(windows):
            samples[channel] = Sample(found, windows)
    return MeasuredDrive(samples, unmeasured(signals), drive.person)


def _cohort(samples: Sequence[tuple[Person, Sample]]) -> Cohort:
    """The samples, with those of each person pooled into one."""
    by_person = defaultdict(list)
    for person, sample in samples:
        by_person[person].append(sample)
    return Cohort([_pooled(each) for each in by_person.values()])


def _pooled(samples: list[Sample]) -> Sample:
    found = {name: np.concatenate([each.statistics[name] for each in samples]) for name in samples[0].statistics}
    return Sample(found, _thinned(np.concatenate([each.windows for each in samples])))


def _thinned(windows: Floats) -> Floats:
    """At most MAX_WINDOWS of them, evenly spaced."""
    return windows[np.linspace(0, len(windows) - 1, min(len(windows), MAX_WINDOWS)).astype(np.int64)]
