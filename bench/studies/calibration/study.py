"""Read the recordings, fit each, and write a population or one participant's scenario."""

import tomllib
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, get_args

import numpy as np

from ....pipeline.beats import BEATS
from ....pipeline.signals import Floats, Signal
from ....scenarios import InputError, NamedWorld, Scenario, load_world, shipped_worlds
from ....scenarios.files import check
from ....scenarios.track import RoadName, track_name
from ....scenarios.world_files import CENTRAL, WorldChoice
from ....synth import Drive
from ....synth.road import vehicle_of
from ...drives.recordings import Reading, Recording
from ...drives.targets import DriveOptions, Target, plan
from ...outputs import claim, command_line, staged, write_texts
from ...reports.formatting import printable
from ...reports.pages import Chart, Page, render
from ...reports.pictures import save_picture
from ...scoring.truth import levels
from ...workers import Progress, Workers
from ..realism.statistics import BODY_WINDOW_S, unmeasured
from .findings import Finding, of_participant, of_population
from .fitting import ObservedDriver, fit, measure_simulated
from .measures import ROAD_WINDOW_S, measure
from .report import charts_over_time, page
from .toml_file import file_text

ALERT_KSS = 3.0  # taken for a recording without ratings
PLOTTED_TWINS = 10
MAX_CORNERS = 200  # a KSS with more is a curve, and gets a keyframe
KEYFRAME_S = 60  # this often


@dataclass(frozen=True)
class Calibration:
    findings: list[Finding]
    notices: list[str]
    files: list[Path]
    page: Page = field(repr=False)
    world: str = CENTRAL.name  # the traits hold in this one


def calibrate(
    recordings: Target | Sequence[Target],
    out: str | Path,
    *,
    participant: bool = False,
    track: str | None = None,
    vehicle: str | None = None,
    placement: str = "finger",
    world: WorldChoice | None = None,
    reading: Reading | None = None,
    index: str | Path | None = None,
    jobs: int | None = None,
    progress: Progress = lambda done, total: None,
) -> Calibration:
    """Fit synthetic drivers to recordings.

    Write a population file, in which each person counts once. For a `participant`, a scenario and a PNG.

    A page of the same name lies beside it.
    Unless given, `track`, `vehicle` and `world` are those of a generated drive, or else a scenario's defaults.
    """
    out = Path(out)
    sources = plan(DriveOptions(targets=recordings, reading=reading, index=index)).sources
    real = [each for each in sources if isinstance(each, Recording)]
    if len(real) < len(sources):
        raise InputError("calibrate takes recordings; to try it on a scenario, `generate` its drives first")
    if participant and len(real) > 1:
        raise InputError(f"--scenario reproduces one participant, and got {len(real)} recordings; --out fits them all")
    if out.suffix.lower() != ".toml":
        raise InputError(f"{out}: allowed: a name that ends in .toml")
    picture_file, page_file = out.with_suffix(".png"), out.with_suffix(".html")
    files = [out, picture_file, page_file] if participant else [out, page_file]
    for file in files:
        claim(file)
    named_world = None if world is None else load_world(world)
    with Workers(jobs) as workers:
        everyone = workers.all(partial(observe, track, placement, vehicle=vehicle, world=named_world), real)
        people, notices = _usable(everyone, participant)
        estimates = fit(people, workers, progress)
        first = people[0]
        if participant:
            findings, content = of_participant(first, estimates[0]), _scenario_content(first, out.stem)
        else:
            findings, content = of_population(people, estimates), _population_content(people)
        text = file_text(content, findings)
        charts = _beside_twins(first, check(Scenario, tomllib.loads(text), out), workers) if participant else []
    use = _use_command(out, first, world, participant)
    shown = page(content["description"], findings, notices, use, charts)
    with ExitStack() as stack:
        if participant:
            save_picture(stack.enter_context(staged(picture_file)), content["description"], charts)
        write_texts({out: text, page_file: render(shown)})
    return Calibration(findings=findings, notices=notices, files=files, page=shown, world=first.world.name)


def _population_content(people: Sequence[ObservedDriver]) -> dict[str, Any]:
    """The population's file, but for the fitted traits."""
    scenario = people[0].scenario
    description = (
        f"Fitted to {len(people)} recordings, for a {vehicle_of(scenario)} on {scenario.track} "
        f"with sensors at the {scenario.sensors.placement}"
    )
    if people[0].world.name != CENTRAL.name:
        description += f", in the world {people[0].world.name}"
    return {"format": 1, "description": description}


def _beside_twins(person: ObservedDriver, written: Scenario, workers: Workers) -> list[Chart]:
    """The recording beside drives of the very scenario that is written."""
    twins = workers.all(measure_simulated, [(written, twin, person.channels) for twin in range(PLOTTED_TWINS)])
    return charts_over_time(person, twins)


def _use_command(out: Path, person: ObservedDriver, world: WorldChoice | None, participant: bool) -> str:
    """A participant's scenario holds the placement and the world, which a population's run has to give."""
    words = [str(out)] if participant else ["standard", "--set", f"population={out}"]
    if not participant and (placement := person.scenario.sensors.placement) != "finger":
        words += ["--set", f"sensors.placement={placement}"]
    if not participant and person.world.name != CENTRAL.name:
        words += ["--world", str(world) if isinstance(world, str | Path) else person.world.name]
    return command_line(["drowsebench", "run", *words, "--detector", "D"])


def observe(
    track: str | None, placement: str, recording: Recording, vehicle: str | None = None, world: NamedWorld | None = None
) -> ObservedDriver:
    """The measures of one recording, and the scenario that its twins will drive."""
    drive = _scored_only(recording.load())
    kss = drive.kss.values if drive.kss else np.full(int(drive.duration_s), ALERT_KSS)
    scenario = {
        "name": "twin",
        "track": track or _track_of(drive),
        "vehicle": vehicle or (drive.truth.route and drive.truth.route.vehicle),
        "duration": max(len(kss), 1),
        "sleepiness": {"kss": _keyframes(kss)},
        "sensors": {"placement": placement},
        "world": world or _world_of(drive),
    }
    name = drive.name if recording.driver is None else f"{drive.name}, driver {recording.driver}"
    windows = measure(drive.signals) if len(kss) >= ROAD_WINDOW_S else {}
    notices = list(drive.notices)
    if unused := [name for name in unmeasured(drive.signals) if name != BEATS or "ppg" in drive.signals]:
        notices.append(f"no trait is fitted to its {', '.join(unused)}")
    return ObservedDriver(
        name=name,
        person=(drive.person or name).casefold(),
        scenario=check(Scenario, scenario, ""),
        channels=tuple(drive.signals),
        windows=windows,
        kss=kss,
        rated=drive.kss is not None,
        notices=tuple(notices),
    )


def _track_of(drive: Drive) -> str:
    name = drive.origin.track if drive.origin else "ring-highway"
    if name not in get_args(RoadName):
        raise InputError(f"{drive.name}: was driven on {name}; give --track: {', '.join(get_args(RoadName))}")
    return name


def _world_of(drive: Drive) -> NamedWorld:
    name = drive.origin.world if drive.origin else CENTRAL.name
    if name not in shipped_worlds():
        raise InputError(f"{drive.name}: was generated in the world {name!r}; give its file as --world")
    return load_world(name)


def _scored_only(drive: Drive) -> Drive:
    """The drive without signals where its KSS is unknown. Lines bridge the KSS there, for the twins to follow."""
    if drive.kss is None:
        return drive
    time_s, known = drive.kss.time_s, ~np.isnan(drive.kss.values)
    signals = {}
    for name, signal in drive.signals.items():
        second = np.minimum(signal.time_s.astype(np.int64), len(known) - 1)
        signals[name] = Signal(np.where(known[second], signal.values, np.nan), signal.rate_hz)
    return replace(drive, signals=signals, kss=Signal(np.interp(time_s, time_s[known], drive.kss.values[known]), 1))


def _usable(everyone: Sequence[ObservedDriver], participant: bool) -> tuple[list[ObservedDriver], list[str]]:
    """Those who have something to fit, and the notices about all."""
    needs = f"{BODY_WINDOW_S} s of eda, resp or ppg, or {ROAD_WINDOW_S} s of steering over 70 km/h"
    people = [each for each in everyone if any(np.isfinite(values).any() for values in each.windows.values())]
    if not people:
        raise InputError(f"{everyone[0].name}: nothing to fit; a recording needs {needs}")
    if participant and not people[0].rated:
        raise InputError(f"{people[0].name}: has no ratings, so its onset is unknown; give --kss FILE")
    if len(tracks := {track_name(each.scenario.track) for each in people}) > 1:
        raise InputError(f"the drives are on {' and '.join(sorted(tracks))}; calibrate each track by itself")
    if len(vehicles := {vehicle_of(each.scenario) for each in people}) > 1:
        raise InputError(f"the drives are in a {' and a '.join(sorted(vehicles))}; calibrate each vehicle by itself")
    if len(worlds := {each.world.name for each in people}) > 1:
        raise InputError(f"the drives are from the worlds {' and '.join(sorted(worlds))}; calibrate each by itself")
    notices = [f"{each.name}: {notice}" for each in people for notice in each.notices]
    notices += [f"{each.name}: left out, as it lacks {needs}" for each in everyone if each not in people]
    if unrated := sum(not each.rated for each in people):
        notices.append(f"{unrated} of {len(people)} recordings have no ratings, and are taken as alert")
    return people, notices


def _keyframes(kss: Floats) -> list[list[float]]:
    """Pairs of time and KSS: at its corners, or for a curve, each minute and on both sides of each change of level."""
    kept = np.flatnonzero(np.abs(np.diff(kss, 2)) > 1e-9) + 1
    if len(kept) > MAX_CORNERS:
        changes = np.flatnonzero(np.diff(levels(kss)))
        kept = np.concatenate([np.arange(0, len(kss), KEYFRAME_S), changes, changes + 1])
    return [[at, round(float(kss[at]), 10)] for at in sorted({0, *kept.tolist(), len(kss) - 1})]


def _scenario_content(person: ObservedDriver, name: str) -> dict[str, Any]:
    """The person's scenario, but for the fitted traits."""
    return {
        "format": 1,
        "name": name,
        "description": printable(f"The participant of {person.name}"),
        "track": person.scenario.track,
        "vehicle": vehicle_of(person.scenario),
        **({} if person.world.name == CENTRAL.name else {"world": person.world.as_written()}),
        "duration": len(person.kss),
        "sensors": {"placement": person.scenario.sensors.placement},
        "sleepiness": {"kss": _keyframes(person.kss)},
        "driver": {"body_signs": 1},
    }
