"""Measure real recordings and synthetic drivers in the same way, and set the figures side by side."""

import csv
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import combinations
from pathlib import Path

import numpy as np

from ....pipeline.signals import Floats
from ....scenarios import InputError, Scenario, load_scenario
from ....scenarios.tables import plain
from ...drives.recordings import Reading, Recording
from ...drives.targets import DriveOptions, Generated, Source, Target, plan
from ...workers import Progress, Workers
from .discriminator import MOST_WINDOWS, TOP_HZ, WINDOW_S, Told, shapes, tell
from .statistics import Statistics, highway, statistics


@dataclass(frozen=True, eq=False)
class Sample:
    """One channel of one person."""

    statistics: Statistics
    windows: Floats


@dataclass(frozen=True, eq=False)
class Side:
    people: list[Sample]

    def spread(self, statistic: str) -> tuple[float, ...] | None:
        """The 5th, 50th and 95th percentile of all windows."""
        values = np.concatenate([each.statistics[statistic] for each in self.people])
        return None if np.isnan(values).all() else tuple(np.nanpercentile(values, [5, 50, 95]).tolist())

    def shapes(self, channel: str) -> list[Floats]:
        return [shapes(channel, each.windows) for each in self.people]


@dataclass(frozen=True, eq=False)
class Match:
    """One signal from one place on the body."""

    label: str
    channel: str
    real: Side
    synthetic: Side
    told: Told | None


@dataclass(frozen=True)
class Yardstick:
    """How well the same classifier tells two real sources apart."""

    channel: str
    sources: tuple[str, str]
    people: tuple[int, int]
    told: Told


@dataclass(frozen=True, eq=False)
class Realism:
    scenario: str
    matches: list[Match]
    yardsticks: list[Yardstick]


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
    """`index` is a CSV of record, set and person; without it, each recording is a person and its folder a source.

    `wrist` has patterns for the names of recordings from a wristband. The others count as the scenario's placement.
    """
    sources = plan(DriveOptions(targets=recordings, drivers=drivers, seed=seed, reading=reading)).sources
    real = [each for each in sources if isinstance(each, Recording)]
    if len(real) < len(sources):
        raise InputError("realism takes recordings; name the scenario to set beside them with --scenario")
    for pattern in wrist:
        if not any(fnmatchcase(each.name, pattern) for each in real):
            raise InputError(f"--wrist: {pattern!r} matches no recording; their names are such as {real[0].name!r}")
    base = scenario if isinstance(scenario, Scenario) else load_scenario(scenario)
    who = _read_index(Path(index), real) if index else [(each.path.absolute().parent.name, each.name) for each in real]
    worn: list[str] = [
        "wrist" if any(fnmatchcase(each.name, p) for p in wrist) else base.sensors.placement for each in real
    ]
    places = sorted(set(worn))
    twins = [
        base.model_copy(update={"sensors": base.sensors.model_copy(update={"placement": place})}) for place in places
    ]
    synthetic = [Generated(twin, driver, seed, "train") for twin in twins for driver in range(drivers)]
    everyone: list[Source] = [*real, *synthetic]
    with Workers(jobs) as workers:
        samples = workers.all(_sample, everyone, progress)

    by_place: dict[tuple[str, str], dict[tuple[str, str], list[Sample]]] = defaultdict(lambda: defaultdict(list))
    by_source: dict[tuple[str, str], dict[tuple[str, str], list[Sample]]] = defaultdict(lambda: defaultdict(list))
    for person, place, channels in zip(who, worn, samples, strict=False):
        for channel, sample in channels.items():
            by_place[channel, place if channel in ("ppg", "eda") else ""][person].append(sample)
            by_source[channel, person[0]][person].append(sample)
    if not by_place:
        raise InputError(f"no recording has {WINDOW_S} s on end of {', '.join(TOP_HZ)} (steering: over 70 km/h)")

    matches = []
    for (channel, place), people in sorted(by_place.items()):
        first = len(real) + drivers * (places.index(place) if place else 0)
        ours = Side([each[channel] for each in samples[first : first + drivers] if channel in each])
        theirs = Side([_pooled(each) for each in people.values()])
        told = tell(theirs.shapes(channel), ours.shapes(channel))
        matches.append(Match(f"{place} {channel}".strip(), channel, theirs, ours, told))
    yardsticks = []
    for (channel, one), (other_channel, other) in combinations(sorted(by_source), 2):
        if channel == other_channel:
            a, b = (Side([*map(_pooled, by_source[channel, name].values())]).shapes(channel) for name in (one, other))
            if told := tell(a, b):
                yardsticks.append(Yardstick(channel, (one, other), (len(a), len(b)), told))
    return Realism(base.name, matches, yardsticks)


def _sample(source: Source) -> dict[str, Sample]:
    signals = source.load().signals
    values = {name: signal.values for name, signal in signals.items()}
    samples = {}
    for channel, found in statistics(signals).items():
        signal, size = values[channel], round(WINDOW_S * signals[channel].rate_hz)
        if channel == "steering":
            signal = np.where(highway(signal, values.get("speed"), values.get("lane_offset")), signal, np.nan)
        windows = signal[: len(signal) // size * size].reshape(-1, size)
        if len(windows := _spread_out(windows[np.ptp(windows, axis=1) > 0])):
            samples[channel] = Sample(found, windows)
    return samples


def _pooled(samples: list[Sample]) -> Sample:
    found = {name: np.concatenate([each.statistics[name] for each in samples]) for name in samples[0].statistics}
    return Sample(found, _spread_out(np.concatenate([each.windows for each in samples])))


def _spread_out(windows: Floats) -> Floats:
    return windows[np.linspace(0, len(windows) - 1, min(len(windows), MOST_WINDOWS)).astype(np.int64)]


def _read_index(path: Path, recordings: Sequence[Recording]) -> list[tuple[str, str]]:
    """The source and person of each recording."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
        dialect = csv.Sniffer().sniff(lines[0] if lines else "", ",;\t")
        rows = [
            {plain(key or ""): str(value).strip() for key, value in row.items()}
            for row in csv.DictReader(lines, delimiter=dialect.delimiter)
        ]
        known = {row["record"]: (row["set"], row["person"]) for row in rows}
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (UnicodeDecodeError, csv.Error, KeyError):
        raise InputError(f"{path}: needs to be UTF-8 CSV whose first line names record, set and person") from None
    for recording in recordings:
        if recording.name not in known:
            raise InputError(f"{path}: has no record {recording.name!r}")
    return [known[recording.name] for recording in recordings]
