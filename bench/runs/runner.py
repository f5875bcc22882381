"""The main job: targets in, a scored subject out."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ...pipeline import Detector
from ...scenarios import InputError
from ...scenarios.identity import faults_text
from ..drives.targets import Generated, Source, Target, listed
from ..hashing import hash_files
from ..reports import write_reports
from ..scoring.assessment import Driven
from ..scoring.gates import Gates
from ..scoring.outcome import Outcome
from ..scoring.results import Results, Run, versions
from ..scoring.worlds import assess_worlds
from ..subjects.subject import OnWires, Watched
from ..workers import Broken, Progress
from .captures import claim_captures, publish_captures
from .execution import Execution
from .folder import held
from .isolation import Examined
from .journal import Journal
from .repeating import driven_again
from .replay import replay_words, world_words
from .resuming import open_journal
from .spec import RunSpec

Watch = Callable[[Callable[[], Any]], None]  # is given a function that draws the subject's live table, or returns None


def run(
    targets: Target | Sequence[Target],
    detector: str | Path | Callable[..., Detector] | None = None,
    *,
    out: str | Path | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    resume: bool = False,
    progress: Progress = lambda done, total: None,
    announce: Callable[[str], None] = lambda message: None,
    watch: Watch = lambda table: None,
    **options: Any,
) -> Results:
    """Drive every target past a detector or a unit, and score it. With `out`, write the reports there too.

    `options` are those of `drowsebench run`, by their names in `RunSpec`.
    """
    spec = RunSpec(targets=targets, detector=detector, **options)
    if out is None:
        if resume:
            raise InputError("resume needs the folder of the run to go on with, as out")
        return _judged(spec, Execution(spec, jobs, scheduler, announce), None, False, progress, watch)[0]
    _refuse_own_baseline(spec, Path(out))
    with held(Path(out)) as journal:
        execution = Execution(spec, jobs, scheduler, announce, journal.folder)
        if isinstance(execution.subject, OnWires):
            claim_captures(Path(out))
        results, driven = _judged(spec, execution, journal, resume, progress, watch)
        may_resume = results.verdict == "error" and not journal.is_empty()  # then only what broke is driven
        publish_captures(journal.folder, Path(out), keep_copy=may_resume)
        write_reports(results, Path(out), driven)
        if not may_resume:
            journal.finish()
    return results


def _judged(
    spec: RunSpec, execution: Execution, journal: Journal | None, resume: bool, progress: Progress, watch: Watch
) -> tuple[Results, list[Driven]]:
    """The results with their verdict, and the drives behind them."""
    record, gates = _record(spec, execution), _gates(spec, execution)
    keys = [(each.name, each.driver, _drive_hash(each)) for each in execution.plan.sources]
    gates.check(record, keys)
    outcomes: dict[int, Outcome | Broken] = {}
    with execution:
        progress(0, len(keys))
        if journal and isinstance(examined := execution.examine(), Examined):
            identity = {
                "detector": examined.profile.digest,
                "worlds": record.world_hashes,
                "drives": (keys, record.seed),
                "settings": (record.scoring, spec.resumable_options()),
                "versions": record.versions,
            }
            outcomes |= open_journal(journal, execution, examined, identity, resume)
        if isinstance(subject := execution.subject, Watched):
            sources = execution.plan.sources
            watch(lambda: subject.live_table([each for index, each in enumerate(sources) if index not in outcomes]))
        _drive_the_rest(execution, outcomes, journal, progress)
        outcomes |= _spoilt_by_shared_files(execution, outcomes)
        record = record.model_copy(update={"detector_hash": execution.subject_hash()})
    worlds = [each.world_name for each in execution.plan.sources]
    driven = [Driven(*key, outcomes[index], worlds[index]) for index, key in enumerate(keys)]
    return gates.judge(assess_worlds(driven, record)), driven


def _refuse_own_baseline(spec: RunSpec, out: Path) -> None:
    if spec.baseline and Path(spec.baseline).resolve() in (out.resolve(), (out / "results.json").resolve()):
        raise InputError(f"{spec.baseline}: this run would overwrite its own baseline; choose another --out")


def _record(spec: RunSpec, execution: Execution) -> Run:
    seed, stored = execution.plan.settings.seed, spec.stored()
    return Run(
        detector=execution.subject.name,
        params=stored["params"],
        overrides=stored["overrides"],
        seed=seed,
        scoring=execution.rules,
        versions=versions(),
        spec=stored,
        replay=replay_words(spec, seed),
        world_hashes={each.name: each.digest for each in execution.plan.worlds},
        world_options=world_words(spec),
    )


def _gates(spec: RunSpec, execution: Execution) -> Gates:
    limits = execution.plan.limits
    if len(listed(spec.targets)) > 1 and (pooled := [limit for limit in limits if limit.scenario is None]):
        raise InputError(f"a suite's limit {pooled[0]} is about its own drives: run that suite without other targets")
    return Gates.of(spec, limits)


def _drive_hash(source: Source) -> str:
    """A scenario's hash covers its faults; those laid over a recording are added."""
    plain = isinstance(source, Generated) or not source.faults
    return source.digest if plain else hash_files([], f"{source.digest} {faults_text(source.faults)}")


def _drive_the_rest(
    execution: Execution, outcomes: dict[int, Outcome | Broken], journal: Journal | None, progress: Progress
) -> None:
    sources = execution.plan.sources
    to_do = {index: source for index, source in enumerate(sources) if index not in outcomes}
    for index, outcome, footprint in execution.trials(to_do):
        outcomes[index] = outcome
        if journal and isinstance(outcome, Outcome):
            journal.add(index, outcome, footprint)
        progress(len(outcomes), len(sources))


def _spoilt_by_shared_files(execution: Execution, outcomes: dict[int, Outcome | Broken]) -> dict[int, Broken]:
    """The drives that show a database, or a file opened with "a+", to carry state from one drive to another."""
    examined, paths = execution.examine(), sorted(execution.ledger.shared)
    if not paths or isinstance(examined, Broken) or not examined.profile.repeats:
        return {}
    cause = f"the detector uses {', '.join(paths[:3])}, and one drive depends on another"
    return {index: Broken(f"{cause}: {how}") for index, how in driven_again(execution, outcomes).items()}
