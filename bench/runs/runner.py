"""The main job: targets in, a scored subject out."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ...pipeline import Detector
from ...scenarios import InputError
from ..drives.targets import Target
from ..reports import write_reports
from ..scoring.results import Results
from ..subjects.real_time import estimate
from ..subjects.subject import OnWires, Watched
from ..workers import Progress
from .budget import apply_budget
from .captures import claim_captures, publish_captures
from .execution import Execution
from .folder import held, refuse_own_baseline
from .spec import RunSpec
from .subject_run import SubjectRun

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
    folder = output_folder(out, resume)
    refuse_own_baseline(spec.baseline, [folder] if folder else [])
    with ExitStack() as stack:
        journal = stack.enter_context(held(folder)) if folder else None
        execution = Execution(spec, jobs, scheduler, announce, keep_in=journal.folder if journal else None)
        if folder and isinstance(execution.subject, OnWires):
            claim_captures(folder)
        apply_budget([execution], [journal] if journal and resume else [])
        subject_run = SubjectRun(execution, journal, announce)

        with execution:
            total = len(execution.plays.sources)
            progress(0, total)
            subject_run.begin(resume)
            announce_wall_time([subject_run], announce)
            show_live_table(subject_run, watch)
            for _ in subject_run.drive(subject_run.left):
                progress(total - len(subject_run.left), total)
            results, driven = subject_run.judged()

        if folder and journal:
            may_resume = results.verdict == "error" and not journal.is_empty()  # then only what broke is driven
            write_reports(results, folder, driven)
            publish_captures(journal.folder, folder, keep_copy=may_resume)
            if not may_resume:
                journal.finish()
    return results


def output_folder(out: str | Path | None, resume: bool) -> Path | None:
    if out is None and resume:
        raise InputError("resume needs the folder of the run to go on with, as out")
    return None if out is None else Path(out)


def announce_wall_time(runs: Iterable[SubjectRun], announce: Callable[[str], None]) -> None:
    """Of what is left to play. Nothing is said of a direct run or of lockstep, whose speed is the subject's own."""
    if turns := [(list(each.left.values()), each.execution.pace) for each in runs if each.left and each.execution.pace]:
        announce(estimate(turns))


def show_live_table(subject_run: SubjectRun, watch: Watch) -> None:
    subject = subject_run.execution.subject
    watch(lambda: subject.live_table(list(subject_run.left.values())) if isinstance(subject, Watched) else None)
