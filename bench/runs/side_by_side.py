"""Several subjects on the same drives. Each has the run that it would have had alone, but a drive is made only once."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..drives.store import DriveStore
from ..drives.targets import Generated, Target
from ..outputs import write_texts
from ..reports import write_reports
from ..reports.joined_junit import joined_junit
from ..reports.scores import SCORES_FILE
from ..reports.side_by_side import write_side_by_side
from ..scoring.assessment import Driven
from ..scoring.ranking import Ranking, rank
from ..scoring.results import Results
from ..subjects.subject import OnWires
from ..workers import Progress, Workers
from .budget import apply_budget
from .captures import claim_captures, publish_captures, remove_captures
from .execution import Execution
from .folder import held, refuse_own_baseline
from .isolation import Examined
from .journal import Journal
from .runner import Watch, announce_wall_time, output_folder, show_live_table
from .spec import RunSpec
from .subject_run import SubjectRun
from .variants import DetectorChoice, variants

STORED_S = 50 * 3600  # of drives that wait on disk for the other variants: under 1 GB with every channel
_RECORDING_S = 3600  # what a recording counts as, since only reading it would tell


@dataclass(frozen=True)
class SideBySide:
    """The results of several variants, and their ranking."""

    results: dict[str, Results]  # by label
    ranking: Ranking

    @property
    def exit_status(self) -> int:
        """The worst of any variant."""
        return max(each.exit_status for each in self.results.values())

    def __repr__(self) -> str:
        return repr(self.ranking)

    def _repr_html_(self) -> str:
        return self.ranking._repr_html_()


def side_by_side(
    targets: Target | Sequence[Target],
    detectors: DetectorChoice | Sequence[DetectorChoice] = (),
    *,
    units: str | Path | Sequence[str | Path] = (),
    sweep: Mapping[str, Iterable[Any]] | None = None,
    out: str | Path | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    resume: bool = False,
    progress: Progress = lambda done, total: None,
    announce: Callable[[str], None] = lambda message: None,
    watch: Watch = lambda table: None,
    **options: Any,
) -> SideBySide:
    """Run several detectors or units on the same drives, and rank them.

    Each is run with each value of `sweep`, such as {"threshold": [-0.1, 0.1]}.
    With `out`, each variant's reports go to `out/LABEL`. The other arguments are those of `run`.
    """
    specs = variants(RunSpec(targets=targets, **options), _listed(detectors), _listed(units), sweep or {})
    specs = {label: _with_own_baseline(label, spec) for label, spec in specs.items()}
    folder = output_folder(out, resume)
    with ExitStack() as stack:
        journals = stack.enter_context(_held_for_all(folder, specs)) if folder else {}
        shared = stack.enter_context(Workers(jobs))
        executions = {
            label: Execution(spec, jobs, scheduler, announce, journals[label].folder if folder else None, shared)
            for label, spec in specs.items()
        }
        for label, execution in executions.items():
            if folder and isinstance(execution.subject, OnWires):
                claim_captures(folder / label)
        apply_budget(list(executions.values()), list(journals.values()) if resume else [])
        runs = {label: SubjectRun(each, journals.get(label), announce) for label, each in executions.items()}

        for label, each in runs.items():  # whatever is refused, is refused before any journal starts anew
            with _turn(label, each):
                stack.enter_context(each.execution).examine()
        for label, each in runs.items():
            with _turn(label, each):
                each.begin(resume)
        announce_wall_time(runs.values(), announce)
        _drive_in_turns(runs, progress, watch, share_drives=not scheduler)

        results, driven = {}, {}
        for label, each in runs.items():
            with _turn(label, each):
                results[label], driven[label] = each.judged()
        found = SideBySide(results, rank(results))
        if folder:
            _write(found, driven, folder, journals, announce)
    return found


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [given]


def _with_own_baseline(label: str, spec: RunSpec) -> RunSpec:
    """In the folder of an earlier run side by side, a variant's baseline is the one of its label."""
    earlier = Path(spec.baseline or "")
    if spec.baseline and not (earlier / "results.json").exists() and any(earlier.glob("*/results.json")):
        return replace(spec, baseline=earlier / label)
    return spec


@contextmanager
def _held_for_all(folder: Path, specs: Mapping[str, RunSpec]) -> Iterator[dict[str, Journal]]:
    """Each variant's journal. They lie in the run's, as one that has passed may have to wait for another's --resume."""
    folders = [folder, *(folder / label for label in specs)]
    for spec in specs.values():
        refuse_own_baseline(spec.baseline, folders)
    with ExitStack() as stack:
        for each in folders:
            stack.enter_context(held(each))
        yield {label: Journal(folder, label) for label in specs}


@contextmanager
def _turn(label: str, subject_run: SubjectRun) -> Iterator[None]:
    """Only one variant's workers are in memory at a time."""
    try:
        yield
    except Exception as error:
        error.add_note(f"That was the variant {label}.")
        raise
    subject_run.execution.rest()


def _drive_in_turns(runs: Mapping[str, SubjectRun], progress: Progress, watch: Watch, share_drives: bool) -> None:
    """Batch by batch: the first variant makes its drives, and the others read them from disk."""
    examined = [each.execution.examine() for each in runs.values()]
    channels = frozenset(name for each in examined if isinstance(each, Examined) for name in each.profile.channels)
    total = sum(len(each.execution.plays.sources) for each in runs.values())
    done = total - sum(len(each.left) for each in runs.values())
    progress(done, total)
    for batch in _batches(list(runs.values())):
        with tempfile.TemporaryDirectory(prefix="drowsebench-") as folder:
            store = DriveStore(Path(folder), channels) if share_drives else None
            for label, each in runs.items():
                show_live_table(each, watch)
                with _turn(label, each):
                    for _ in each.drive({place: play for place, play in each.left.items() if place in batch}, store):
                        done += 1
                        progress(done, total)


def _batches(runs: Sequence[SubjectRun]) -> list[set[int]]:
    """The places of the plays that some variant has left, in sets that fit on disk."""
    left = {place for each in runs for place in each.left}
    batches: list[set[int]] = []
    stored_s = float("inf")
    for place, play in runs[0].execution.plays.sources.items():
        if place in left:
            length_s = play.scenario.drive_bounds_s[1] if isinstance(play, Generated) else _RECORDING_S
            if stored_s + length_s > STORED_S:
                batches.append(set())
                stored_s = 0
            batches[-1].add(place)
            stored_s += length_s
    return batches


def _write(
    found: SideBySide,
    driven: Mapping[str, Sequence[Driven]],
    folder: Path,
    journals: Mapping[str, Journal],
    announce: Callable[[str], None],
) -> None:
    broke = any(each.verdict == "error" for each in found.results.values())
    may_resume = broke and not all(map(Journal.is_empty, journals.values()))
    for label, results in found.results.items():
        write_reports(results, folder / label, driven[label])
    links = {label: folder / label / "report.html" for label in found.results}
    write_side_by_side(found.ranking, found.results, folder, links, driven)
    write_texts({folder / "junit.xml": joined_junit(found.results)})
    for name in ("results.json", SCORES_FILE):  # of an earlier run of one subject: `held` refuses any other
        (folder / name).unlink(missing_ok=True)
    remove_captures(folder)
    for label, journal in journals.items():
        publish_captures(journal.folder, folder / label, keep_copy=may_resume)
        Journal(folder / label).finish()
    if not may_resume:
        Journal(folder).finish()
    if earlier := sorted({path.parent.name for path in folder.glob("*/results.json")} - set(found.results)):
        announce(f"{folder} also holds the results of earlier runs, which are no part of this: {', '.join(earlier)}")
