"""From what the user names (scenarios, suites, recordings) to a list of drives."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..pipeline import CHANNELS
from ..scenarios import InputError, Scenario, Suite, load_scenario, load_suite, shipped_scenarios, shipped_suites
from ..scenarios.faults import Fault
from ..scenarios.files import check, choices, read_toml
from ..scenarios.limits import Limit
from ..scenarios.suite import Settings
from ..synth import Drive, Split, simulate
from .recordings import Reading, Recording, find_recordings, names_recordings

Target = str | Path | Scenario | Suite | Recording


@dataclass(frozen=True)
class Generated:
    """A drive that has yet to be simulated."""

    scenario: Scenario
    driver: int
    seed: int
    split: Split
    take: int = 0
    rated = True

    @property
    def name(self) -> str:
        return self.scenario.name

    @property
    def digest(self) -> str:
        return self.scenario.digest

    @property
    def faults(self) -> tuple[Fault, ...]:
        return self.scenario.faults

    def load(self, channels: Collection[str] = CHANNELS) -> Drive:
        return simulate(self.scenario, self.driver, self.seed, self.split, channels, self.take)


Source = Generated | Recording


@dataclass(frozen=True)
class Plan:
    sources: tuple[Source, ...]
    settings: Settings
    limits: tuple[Limit, ...]


def plan(
    targets: Target | Sequence[Target],
    drivers: int | None = None,
    seed: int | None = None,
    split: Split = "test",
    overrides: Sequence[str] = (),
    default_drivers: int | None = None,
    reading: Reading | None = None,
    faults: tuple[Fault, ...] = (),
    only: str | None = None,
    driver: int | None = None,
) -> Plan:
    """Every driver in every scenario, then the recordings. `drivers` and `seed` take the place of a suite's.

    `only` and `driver` pick drives out. A limit falls away unless all the drives that it is about remain.
    """
    if split not in ("test", "train"):
        raise InputError(f"split: got {split!r}; allowed: test, train")
    found = [each for target in listed(targets) for each in _load(target, overrides, reading)]
    if not found:
        raise InputError("nothing to drive: name a scenario, a suite or a recording")
    given = {name: value for name, value in (("drivers", drivers), ("seed", seed)) if value is not None}
    suites = [check(Suite, dict(each) | given, "") for each in found if isinstance(each, Suite)]
    for field in ("seed", "scoring"):
        if len({getattr(suite, field) for suite in suites}) > 1:
            raise InputError(f"the suites differ in their {field}; run them one at a time")
    usual = {"drivers": default_drivers} if default_drivers else {}
    settings = suites[0] if suites else check(Settings, usual | given, "")
    suites += [Suite(scenarios=(each,), drivers=settings.drivers) for each in found if isinstance(each, Scenario)]
    if overrides and not suites:
        raise InputError("--set changes scenarios, and none is named")
    sources: list[Source] = [
        Generated(scenario, number, settings.seed, split)
        for suite in suites
        for scenario in (
            check(Scenario, dict(each) | {"faults": each.faults + faults}, "--faults") for each in suite.scenarios
        )
        for number in (range(suite.drivers) if driver is None else [driver])
    ]
    recordings = _told_apart([replace(each, faults=faults) for each in found if isinstance(each, Recording)])
    if reading and reading != Reading() and not recordings:
        raise InputError("--column, --rate, --kss, --encoding and --span are for recordings, and none is named")
    if reading and reading.kss and len(recordings) > 1:
        raise InputError(
            f"--kss rates one drive, and got {len(recordings)}; a plus joins the files of each: drive.csv+ratings.csv"
        )
    sources += [each for each in recordings if driver in (None, each.driver)]
    if only is not None and only not in (names := dict.fromkeys(each.name for each in sources)):
        raise InputError(f"--only: got {only!r}; {choices(only, names)}")
    sources = [each for each in sources if only in (None, each.name)]
    if not sources or (driver or 0) < 0:
        raise InputError(f"--driver: got {driver}; there is no such driver here")
    for (name, _), count in Counter((source.name, source.driver) for source in sources).items():
        if count > 1:
            raise InputError(f"{name!r} is named twice, or two drives share that name; each counts once")
    limits = [limit for suite in suites for limit in suite.limits if driver is None and only in (None, limit.scenario)]
    return Plan(tuple(sources), settings, tuple(limits))


def listed(targets: Target | Sequence[Target]) -> Sequence[Target]:
    return [targets] if isinstance(targets, Target) else targets


def _load(target: Target, overrides: Sequence[str], reading: Reading | None) -> Sequence[Scenario | Suite | Recording]:
    if isinstance(target, Scenario | Suite | Recording):
        return [target]
    path = Path(target).expanduser()
    is_toml = path.suffix.lower() == ".toml"
    if target in shipped_suites() or (is_toml and _is_suite(path)):
        return [load_suite(target, overrides)]
    if target in shipped_scenarios() or is_toml:
        return [load_scenario(target, overrides)]
    if not names_recordings(path):
        names = [*shipped_suites(), *shipped_scenarios()]
        raise InputError(f"{target}: no such file, scenario or suite; {choices(str(target), names)}")
    return find_recordings(path, reading)


def _is_suite(path: Path) -> bool:
    return (
        bool({"scenarios", "drivers", "scoring", "limits"} & set(keys := read_toml(path))) and "sleepiness" not in keys
    )


def _told_apart(recordings: list[Recording]) -> list[Recording]:
    """Labs keep p01/drive.csv and p02/drive.csv: such recordings take their folder into their name."""
    counts = Counter((each.name, each.driver) for each in recordings)
    return [
        replace(each, name=f"{each.path.absolute().parent.name}/{each.name}")
        if counts[each.name, each.driver] > 1
        else each
        for each in recordings
    ]
