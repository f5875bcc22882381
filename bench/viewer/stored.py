"""One drive of a stored run: made again, with the alarms and scores that the run stored."""

from collections.abc import Callable
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from ...pipeline.detector import depth_of
from ...scenarios import InputError, Scenario, Suite
from ...scenarios.faults import KINDS
from ...scenarios.files import check, choices
from ...synth import GENERATOR_VERSION, Drive
from ..drives.recordings import Reading
from ..drives.targets import DriveOptions, Generated, Target, drive_hash, former_drive_hashes, plan
from ..reports.scores import read_scores
from ..runs.replay import flag
from ..runs.spec import RunSpec
from ..scoring.drive_results import DriveResult
from ..scoring.rescoring import kss_changes
from ..scoring.results import Results, load_results
from ..scoring.run_record import Run
from ..scoring.truth import levels
from .showing import Showing, showing_of

_PICKERS = ("only", "driver", "world")


def results_file(target: Target, detector: object) -> Path | None:
    """The results that a target names, if it does. With a detector, a folder is taken for one of recordings."""
    if not isinstance(target, str | Path):
        return None
    path = Path(target).expanduser()
    if path.suffix.lower() == ".json":
        return path
    return path / "results.json" if detector is None and (path / "results.json").is_file() else None


def stored_showing(path: Path, asked: RunSpec, announce: Callable[[str], None]) -> Showing:
    """`asked` may only pick a drive out. The subject does not run."""
    _refuse_changes(asked)
    results = load_results(path)
    place = _picked(results, asked)
    stored = results.drives[place]
    try:
        drive = _made_again(results.run, stored)
    except InputError as error:
        raise InputError(f"{stored.label} cannot be made again as it was in {path}: {error}") from None
    scores = np.full(int(drive.duration_s), np.nan)
    broke_at_s = stored.diagnostics.get("broke_at_s")
    if stored.status == "error":
        kept = "no alarms or scores" if broke_at_s is None else f"only its alarms up to {broke_at_s:g} s"
        announce(f"This drive has {kept}. Its error: {stored.error}")
    else:
        try:
            scores = read_scores(path, place, len(scores))
        except InputError as error:
            announce(f"No scores are shown. {error}")
    if on_wires := dict.fromkeys(fault.kind for fault in drive.faults if KINDS[fault.kind].needs_wires):
        announce(f"The signals are shown without what {' and '.join(on_wires)} did to them on the wires.")
    showing = showing_of(
        replace(drive, notices=tuple(stored.notices)),
        title=stored.label,
        rules=results.run.scoring,
        detector=results.run.detector if stored.status == "ok" or broke_at_s is not None else None,
        alarms=np.array(stored.diagnostics.get("alarms_until_then", stored.alarms), np.float64).reshape(-1, 2),
        scores=scores,
    )
    namings = np.reshape([(start_s, end_s, depth_of(state)) for start_s, end_s, state in stored.namings], (-1, 3))
    return replace(showing, without_detector="this drive broke", broke_at_s=broke_at_s, namings=namings)


def _refuse_changes(asked: RunSpec) -> None:
    usual = RunSpec(targets=asked.targets, reading=asked.reading and Reading())
    for each in fields(RunSpec):
        if each.name not in _PICKERS and getattr(asked, each.name) != getattr(usual, each.name):
            given = (
                "--clocks, --column, --dbc, --rate, --kss, --encoding or --span"
                if each.name == "reading"
                else flag(each.name)
            )
            raise InputError(f"{given}: a stored run is shown as it was; allowed: --only, --driver, --world and --at")


def _picked(results: Results, asked: RunSpec) -> int:
    drives = dict(enumerate(results.drives))
    if not drives:
        raise InputError("that run has no drives")
    wanted = (
        ("--only", "scenario", list(asked.only)),
        ("--driver", "driver", [] if asked.driver is None else [asked.driver]),
        ("--world", "world", list(asked.world_choices)),
    )
    for option, field, given in wanted:
        there = list(dict.fromkeys(getattr(drive, field) for drive in drives.values()))
        allowed = choices(str(given[0]) if given else "", [str(each) for each in there if each is not None] or ["none"])
        drives = {place: drive for place, drive in drives.items() if not given or getattr(drive, field) in given}
        if not drives:
            raise InputError(f"{option}: got {given[0]!r}, which that run did not drive; {allowed}")
        if len({getattr(drive, field) for drive in drives.values()}) > 1:
            raise InputError(f"{option}: is needed to pick one drive of that run; {allowed}")
    return next(iter(drives))


def _made_again(run: Run, stored: DriveResult) -> Drive:
    if not run.spec:
        raise InputError("those results do not say what was driven")
    sources = plan(_drive_options(run, stored), counts_people=False, several_worlds=True).sources
    source = next((each for each in sources if each.world_name == stored.world), sources[0])
    if isinstance(source, Generated) and (made_by := run.versions.get("generator")) != str(GENERATOR_VERSION):
        raise InputError(f"generator {made_by} made it, and this is generator {GENERATOR_VERSION}")
    if stored.hash not in (drive_hash(source), *former_drive_hashes(source)):
        raise InputError("its scenario, world, faults or recording have changed since")
    drive = source.load()
    kss_from_s = None if drive.kss is None else kss_changes(levels(drive.kss.values))
    if stored.status == "ok" and (drive.duration_s, kss_from_s) != (stored.duration_s, stored.kss_from_s):
        raise InputError("it comes out with another length or another KSS")
    return drive


def _drive_options(run: Run, stored: DriveResult) -> DriveOptions:
    """Paths in them start from the folder in which the run was started."""
    spec = check(_StoredOptions, run.spec, "run.spec")
    return DriveOptions(
        targets=[each if isinstance(each, str) else _given_in_python(each) for each in spec.targets],
        drivers=1,
        seed=run.seed,
        only=stored.scenario,
        driver=stored.driver,
        overrides=spec.overrides,
        world=spec.world,
        faults=spec.faults,
        reading=spec.reading,
    )


def _given_in_python(target: dict[str, Any]) -> Scenario | Suite:
    where = "a target that was made in Python"
    return check(Suite, target, where) if "scenarios" in target else check(Scenario, target, where)


class _StoredOptions(BaseModel):
    """The part of a stored spec that makes drives."""

    targets: list[str | dict[str, Any]]
    overrides: list[str]
    world: list[str]
    faults: str | None
    reading: Reading | None
