"""From what the user names (scenarios, suites, recordings) to a list of drives."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

from ...scenarios import InputError, Scenario, Suite, load_scenario, load_suite, shipped_scenarios, shipped_suites
from ...scenarios.faults import Fault, load_faults
from ...scenarios.files import assignments, check, choices, read_toml
from ...scenarios.identity import faults_text
from ...scenarios.limits import Limit
from ...scenarios.loading import overridden
from ...scenarios.suite import Settings
from ...scenarios.world_files import CENTRAL, NamedWorld, WorldChoice, load_worlds
from ...synth import Split
from ..hashing import hash_files
from ..options import Options
from .duplicates import refuse_duplicates
from .generated import Generated
from .recordings import Reading, Recording, find_recordings, names_recordings
from .recordings.index import with_listings

__all__ = [
    "DriveOptions",
    "DrivePlan",
    "Generated",
    "Source",
    "Target",
    "drive_hash",
    "former_drive_hashes",
    "listed",
    "plan",
]

Target = str | Path | Scenario | Suite | Recording


@dataclass(frozen=True, kw_only=True)
class DriveOptions(Options):
    """Which drives the user asks for."""

    targets: Target | Sequence[Target] = ()
    drivers: int | None = None  # this and the seed take the place of a suite's
    seed: int | None = None
    only: str | Sequence[str] = ()  # names of scenarios or recordings to pick out
    driver: int | None = None  # the one driver to pick out
    overrides: Sequence[str] = ()
    world: WorldChoice | Sequence[WorldChoice] | None = ()  # every drive is driven in each; or "all"
    faults: str | Path | None = None
    reading: Reading | None = None
    index: str | Path | None = None  # a table of whose each recording is

    def __post_init__(self) -> None:
        super().__post_init__()
        keys = assignments(self.overrides, "--set")
        if self.world and any(key.partition(".")[0] == "world" for key in keys):
            raise InputError("--world takes the place of a scenario's world, so --set world would be lost; give one")

    @property
    def world_choices(self) -> tuple[WorldChoice, ...]:
        return cast("tuple[WorldChoice, ...]", self.world)


Source = Generated | Recording


@dataclass(frozen=True)
class DrivePlan:
    sources: tuple[Source, ...]
    settings: Settings
    limits: tuple[Limit, ...]  # the suites' own
    worlds: tuple[NamedWorld, ...] = ()  # each that a generated drive is in


def plan(
    options: DriveOptions,
    split: Split = "test",
    default_drivers: int | None = None,
    *,
    counts_people: bool = True,
    several_worlds: bool = False,
) -> DrivePlan:
    """Every driver in every scenario, then the recordings. If the caller `counts_people`, no drive may be a copy.

    If it can keep `several_worlds` apart, the drives come again for each.
    """
    if split not in ("test", "train"):
        raise InputError(f"split: got {split!r}; allowed: test, train")
    found = [each for target in listed(options.targets) for each in _load(target, options)]
    if not found:
        raise InputError("nothing to drive: name a scenario, a suite or a recording")
    faults = load_faults(Path(options.faults)) if options.faults else ()
    suites, settings = _suites(found, options, default_drivers)
    generated = [
        Generated(scenario=scenario, driver=driver, seed=settings.seed, split=split)
        for suite in suites
        for scenario in _with_faults(suite.scenarios, faults)
        for driver in (range(suite.drivers) if options.driver is None else [options.driver])
    ]
    sources = _picked([*generated, *_recordings(found, options, faults)], options)
    _refuse_repeated_names(sources)
    worlds = load_worlds(options.world_choices)
    if len(worlds) > 1 and not several_worlds:
        raise InputError(f"--world: got {', '.join(each.name for each in worlds)}; this command takes one world")
    sources = _in_worlds(sources, worlds)
    if counts_people:
        refuse_duplicates(
            [each for each in sources if isinstance(each, Generated)],
            [each for each in sources if isinstance(each, Recording)],
        )
    worlds = worlds or load_worlds(each.scenario.world or CENTRAL for each in sources if isinstance(each, Generated))
    return DrivePlan(tuple(sources), settings, _limits(suites, options), tuple(worlds))


def drive_hash(source: Source) -> str:
    """As the results have it. A scenario's hash covers its faults; those laid over a recording are added."""
    plain = isinstance(source, Generated) or not source.faults
    return source.digest if plain else hash_files([], f"{source.digest} {faults_text(source.faults)}")


def former_drive_hashes(source: Source) -> tuple[str, ...]:
    """What version 0.1 gave in place of `drive_hash`. Random faults were seeded by it, so that was another drive."""
    if isinstance(source, Generated) or any(fault.is_random for fault in source.faults):
        return ()
    if not source.faults:
        return source.former_digests
    return tuple(hash_files([], f"{each} {faults_text(source.faults)}") for each in source.former_digests)


def listed(targets: Target | Sequence[Target]) -> Sequence[Target]:
    return [targets] if isinstance(targets, Target) else targets


def _load(target: Target, options: DriveOptions) -> Sequence[Scenario | Suite | Recording]:
    overrides = options.overrides
    if isinstance(target, Recording):
        return [target]
    if isinstance(target, Scenario):
        return [overridden(target, overrides)]
    if isinstance(target, Suite):
        scenarios = tuple(overridden(each, overrides) for each in target.scenarios)
        return [target.model_copy(update={"scenarios": scenarios})]
    path = Path(target).expanduser()
    is_toml = path.suffix.lower() == ".toml"
    if target in shipped_suites() or (is_toml and _is_suite(path)):
        return [load_suite(target, overrides)]
    if target in shipped_scenarios() or is_toml:
        return [load_scenario(target, overrides)]
    if not names_recordings(path):
        names = [*shipped_suites(), *shipped_scenarios()]
        raise InputError(f"{target}: no such file, scenario or suite; {choices(str(target), names)}")
    return find_recordings(path, options.reading)


def _is_suite(path: Path) -> bool:
    keys = set(read_toml(path))
    return bool(keys & {"scenarios", "drivers", "scoring", "limits"}) and "sleepiness" not in keys


def _suites(
    found: Sequence[object], options: DriveOptions, default_drivers: int | None
) -> tuple[list[Suite], Settings]:
    """The suites, then a suite for each lone scenario, and the settings that they share."""
    given = {name: value for name, value in (("drivers", options.drivers), ("seed", options.seed)) if value is not None}
    suites = [check(Suite, dict(each) | given, "") for each in found if isinstance(each, Suite)]
    for name in ("seed", "scoring"):
        if len({getattr(suite, name) for suite in suites}) > 1:
            raise InputError(f"the suites differ in their {name}; run them one at a time")
    usual = {"drivers": default_drivers} if default_drivers else {}
    settings = suites[0] if suites else check(Settings, usual | given, "")
    suites += [Suite(scenarios=(each,), drivers=settings.drivers) for each in found if isinstance(each, Scenario)]
    if options.overrides and not suites:
        raise InputError("--set changes scenarios, and none is named")
    return suites, settings


def _with_faults(scenarios: Sequence[Scenario], faults: tuple[Fault, ...]) -> list[Scenario]:
    return [
        check(Scenario, dict(each) | {"faults": (*each.faults, *map(each.laid_over, faults))}, "--faults")
        for each in scenarios
    ]


def _recordings(found: Sequence[object], options: DriveOptions, faults: tuple[Fault, ...]) -> list[Recording]:
    recordings = _with_distinct_names([replace(each, faults=faults) for each in found if isinstance(each, Recording)])
    if options.index and not recordings:
        raise InputError("--index says whose each recording is, and none is named")
    if recordings and not (recordings := with_listings(recordings, Path(options.index) if options.index else None)):
        raise InputError("got only the index of a study; name its recordings, or their folder")
    reading = options.reading or Reading()
    if reading != Reading() and not recordings:
        raise InputError(
            "--clocks, --column, --dbc, --rate, --kss, --encoding and --span are for recordings, and none is named"
        )
    if reading.kss_file and len(recordings) > 1:
        raise InputError(
            f"--kss rates one drive, and got {len(recordings)}; a plus joins the files of each: drive.csv+ratings.csv"
        )
    return recordings


def _with_distinct_names(recordings: list[Recording]) -> list[Recording]:
    """Labs keep p01/drive.csv and p02/drive.csv: such recordings take their folder into their name."""
    counts = Counter((each.name, each.driver) for each in recordings)
    return [
        replace(each, name=f"{each.path.absolute().parent.name}/{each.name}")
        if counts[each.name, each.driver] > 1
        else each
        for each in recordings
    ]


def _picked(sources: Sequence[Source], options: DriveOptions) -> list[Source]:
    """Those that --only and --driver leave."""
    sources = [each for each in sources if options.driver in (None, each.driver)]
    if not sources or (options.driver or 0) < 0:
        raise InputError(f"--driver: got {options.driver}; there is no such driver here")
    names = dict.fromkeys(each.name for each in sources)
    for name in options.only:
        if name not in names:
            raise InputError(f"--only: got {name!r}; {choices(name, names)}")
    return [each for each in sources if not options.only or each.name in options.only]


def _in_worlds(sources: list[Source], worlds: Sequence[NamedWorld]) -> list[Source]:
    recordings = [each for each in sources if isinstance(each, Recording)]
    generated = [each for each in sources if isinstance(each, Generated)]
    if worlds and not generated:
        raise InputError("--world changes scenarios, and none is named")
    if len(worlds) > 1 and recordings:
        raise InputError(f"{recordings[0].name}: a recording cannot be driven in several worlds; run it by itself")
    return [*(replace(each, world=world) for world in worlds for each in generated), *recordings] if worlds else sources


def _refuse_repeated_names(sources: Sequence[Source]) -> None:
    for (name, _), count in Counter((source.name, source.driver) for source in sources).items():
        if count > 1:
            raise InputError(f"{name!r} is named twice, or two drives share that name; each counts once")


def _limits(suites: Sequence[Suite], options: DriveOptions) -> tuple[Limit, ...]:
    """The suites' limits. --only keeps just those about its scenarios, and --driver none."""
    if options.driver is not None:
        return ()
    return tuple(each for suite in suites for each in suite.limits if not options.only or each.scenario in options.only)
