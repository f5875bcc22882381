"""The main job: targets in, a scored subject out."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

from ...pipeline import Detector
from ...scenarios import InputError, Scoring
from ...scenarios.faults import load_faults
from ...scenarios.suite import rescored
from ..drives.recordings import Reading
from ..drives.targets import DriveOptions, Generated, Source, Target, listed, plan
from ..hashing import hash_files
from ..reports import claim_reports, write_reports
from ..scoring.assessment import Driven, assess
from ..scoring.gates import Gates
from ..scoring.outcome import Outcome
from ..scoring.results import Results, Run, versions
from ..subjects import Direct, Profile, Subject, choose_subject
from ..workers import Broken, Progress, Workers
from .journal import Journal
from .replay import replay_words
from .trial import trial


def run(
    targets: Target | Sequence[Target],
    detector: str | Path | Callable[..., Detector] | None = None,
    *,
    out: str | Path | None = None,
    drivers: int | None = None,
    seed: int | None = None,
    only: str | None = None,
    driver: int | None = None,
    overrides: Sequence[str] = (),
    faults: str | Path | None = None,
    reading: Reading | None = None,
    params: Mapping[str, Any] | None = None,
    unit: str | Path | None = None,
    via: Literal["direct", "hil"] = "direct",
    against: str | None = None,
    score_tolerance: float | None = None,
    quantise: bool = False,
    clock: Literal["lockstep", "realtime"] | None = None,
    time_scale: float | None = None,
    timeout_s: float | None = None,
    scoring: Sequence[str] = (),
    require: Iterable[str] = (),
    baseline: str | Path | None = None,
    tolerances: Iterable[str] = (),
    exact: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    resume: bool = False,
    progress: Progress = lambda done, total: None,
    announce: Callable[[str], None] = lambda message: None,
) -> Results:
    """Drive every target past a detector or a unit, and score it. With `out`, write the reports there too.

    The arguments are the options of `drowsebench run`.
    """
    detector = str(detector) if isinstance(detector, Path) else detector
    hardware: dict[str, Any] = {"unit": unit, "via": via, "against": against, "quantise": quantise}
    hardware |= {"clock": clock, "time_scale": time_scale, "score_tolerance": score_tolerance}
    subject = choose_subject(detector, params or {}, timeout_s, **hardware)
    if scheduler and not isinstance(subject, Direct):
        raise InputError("--scheduler: is for direct runs; wires and units stay on this machine")
    if scheduler and not find_spec("distributed"):
        raise InputError("--scheduler: needs Dask; install drowsebench with the extra `cluster`")
    laid_over = load_faults(Path(faults)) if faults else ()
    planned = plan(
        DriveOptions(
            targets=targets,
            drivers=drivers,
            seed=seed,
            overrides=overrides,
            reading=reading,
            faults=faults,
            only=only or (),
            driver=driver,
        )
    )
    sources = planned.sources
    if len(listed(targets)) > 1 and (pooled := [limit for limit in planned.limits if limit.scenario is None]):
        raise InputError(f"a suite's limit {pooled[0]} is about its own drives: run that suite without other targets")
    options = {"set": overrides, "faults": faults, "scoring": scoring, "seed": planned.settings.seed} | hardware
    record = Run(
        detector=subject.name,
        params=dict(params or {}),
        overrides=list(overrides),
        seed=planned.settings.seed,
        scoring=rescored(planned.settings.scoring, scoring),
        versions=versions(),
        replay=replay_words(listed(targets), detector, params or {}, reading, options),
    )
    keys = [(each.name, each.driver, _drive_hash(each)) for each in sources]
    gates = Gates.of(planned.limits, require, baseline, tolerances, exact)
    gates.check(record, keys, out)
    if out is not None:
        claim_reports(Path(out))
    elif resume:
        raise InputError("resume needs the folder of the run to go on with, as out")
    jobs = subject.prepare(sources, jobs, announce)

    outcomes: dict[int, Outcome | Broken] = {}
    journal = None
    with Workers(jobs) as workers:
        progress(0, len(sources))
        ((_, profile),) = workers.map(type(subject).profile, [subject])
        if isinstance(profile, Broken):
            outcomes = dict.fromkeys(range(len(sources)), profile)
        else:
            record = record.model_copy(update={"detector_hash": profile.digest})
            if out is not None:
                identity = {"detector": profile.digest, "drives": (keys, record.seed, laid_over, reading)}
                journal = Journal(
                    Path(out), identity | {"settings": (record.scoring, hardware), "versions": record.versions}
                )
                if resume:
                    outcomes |= journal.resume()
                else:
                    journal.start()
            todo = {index: source for index, source in enumerate(sources) if index not in outcomes}
            for index, outcome in _trials(workers, scheduler, subject, profile, record.scoring, todo):
                outcomes[index] = outcome
                if journal and isinstance(outcome, Outcome):
                    journal.add(index, outcome)
                progress(len(outcomes), len(sources))

    driven = [Driven(*key, outcomes[index]) for index, key in enumerate(keys)]
    results = gates.judge(assess(driven, record))
    if out is not None:
        write_reports(results, Path(out), driven)
    if journal and results.verdict != "error":  # after an error, --resume drives only what broke
        journal.finish()
    return results


def _drive_hash(source: Source) -> str:
    """A scenario's hash covers its faults; those laid over a recording are added."""
    plain = isinstance(source, Generated) or not source.faults
    return source.digest if plain else hash_files([], f"{source.digest} {source.faults}")


def _trials(
    workers: Workers,
    scheduler: str | None,
    subject: Subject,
    profile: Profile,
    rules: Scoring,
    sources: Mapping[int, Source],
) -> Iterator[tuple[int, Outcome | Broken]]:
    """Outcomes by their sources' keys, as they finish. Recordings of people never leave this machine."""
    here = list(sources)
    if scheduler and isinstance(subject, Direct):
        from . import cluster

        away = [key for key in sources if isinstance(sources[key], Generated)]
        here = [key for key in sources if not isinstance(sources[key], Generated)]
        for place, outcome in cluster.trials(scheduler, subject, profile, rules, [sources[key] for key in away]):
            yield away[place], outcome
    for place, outcome in workers.map(partial(trial, subject, profile, rules), (sources[key] for key in here)):
        yield here[place], outcome
