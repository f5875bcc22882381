"""A spec at work: its drives, its subject, and the workers that bring them together."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from functools import cached_property, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

from loky import cpu_count

from ...scenarios import InputError, Scenario, Scoring
from ...scenarios.files import check
from ..drives.plays import Plays, as_planned, sharing_fault_free
from ..drives.store import DriveStore
from ..drives.targets import Generated, Source, plan
from ..hashing import hash_files
from ..scoring.outcome import Outcome
from ..scoring.run_record import Budget
from ..subjects import Direct, Subject, choose_subject
from ..subjects.footprint import Footprint, Ledger
from ..subjects.real_time import Pace
from ..subjects.subject import Dispatching, OnWires
from ..workers import Broken, Workers
from .captures import CaptureRoom
from .isolation import Examined, examine
from .spec import RunSpec
from .trial import Trial, trial

_MOMENT = {"name": "greeting", "duration": "2s", "sleepiness": {"kss": [[0, 3]]}}


class Execution:
    """`run`, `search` and the viewer all drive through this. Making it checks the spec; entering it starts workers."""

    def __init__(
        self,
        spec: RunSpec,
        jobs: int | None = None,
        scheduler: str | None = None,
        announce: Callable[[str], None] = lambda message: None,
        keep_in: Path | None = None,
        shared_workers: Workers | None = None,
    ) -> None:
        """Captures go to `keep_in`. `shared_workers` serve a stored model, which leaves nothing behind in them."""
        self.spec = spec
        self.subject = choose_subject(spec)
        if scheduler and not isinstance(self.subject, Direct):
            raise InputError("--scheduler: is for direct runs; wires and units stay on this machine")
        if scheduler and not find_spec("distributed"):
            raise InputError("--scheduler: needs Dask; install drowsebench with the extra `cluster`")
        self.plan = plan(spec, several_worlds=True)
        self.rules = spec.rules(self.plan)
        self.ledger = Ledger()
        self.plays = self._plays(range(len(self.plan.sources)))
        self.budget: Budget | None = None
        self._at_once = self.subject.prepare(self.plan.sources, jobs, announce)
        self._scheduler, self._keep_in = scheduler, keep_in
        self._room = CaptureRoom(keep_in) if keep_in and isinstance(self.subject, OnWires) else None
        is_model = isinstance(self.subject, Direct) and not self.subject.runs_users_code
        self._shared_workers = shared_workers if is_model else None
        self._examined: Examined | Broken | None = None

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            if isinstance(self.subject, AbstractContextManager):
                stack.enter_context(self.subject)
            self._workers = self._shared_workers or stack.enter_context(Workers(self._at_once))
            self._exits = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    def rest(self) -> None:
        """End its own workers. The next drives start new ones."""
        if not self._shared_workers:
            self._workers.restart()

    @cached_property
    def pace(self) -> Pace | None:
        """None unless it runs in real time."""
        if not isinstance(self.subject, OnWires) or (unit := self.subject.wiring()).clock != "realtime":
            return None
        return Pace(at_once=max(self._at_once or cpu_count(), 1), time_scale=unit.time_scale, start_s=unit.timeout)

    def narrow(self, places: Sequence[int], budget: Budget) -> None:
        """Keep only these drives of the plan, and play them in this order."""
        kept = {place: rank for rank, place in enumerate(sorted(places))}
        self.plan = replace(self.plan, sources=tuple(self.plan.sources[place] for place in kept))
        self.plays, self.budget = self._plays([kept[place] for place in places]), budget

    def examine(self) -> Examined | Broken:
        """Load the subject and ask what it needs, the first time that this is called."""
        if self._examined is None:
            ((_, examined),) = self._workers.map(examine, [self.subject])
            if isinstance(examined, Examined) and (misfit := self.ledger.enter(examined.footprint)):
                examined = Broken(misfit)
            if isinstance(examined, Examined) and self.subject.runs_users_code and not examined.preloads:
                self._workers.restart()
            self._examined = examined
        return self._examined

    def trials(
        self, sources: Mapping[int, Source], store: DriveStore | None = None
    ) -> Iterator[tuple[int, Outcome | Broken, Footprint]]:
        """The key, outcome and footprint of each source, as they finish."""
        examined = self.examine()
        if isinstance(examined, Broken):
            yield from ((key, examined, Footprint()) for key in sources)
            return
        for key, done in self._spread(examined, sources, store):
            outcome, footprint = (done, Footprint()) if isinstance(done, Broken) else done
            if isinstance(outcome, Outcome) and (misfit := self.ledger.enter(footprint)):
                outcome = Broken(misfit)
            yield key, self._room.admit(sources[key], outcome) if self._room else outcome, footprint

    def outcome(self, source: Source) -> Outcome:
        """Of one drive, which is not expected to break."""
        ((_, outcome, _),) = self.trials({0: source})
        if isinstance(outcome, Broken):
            raise outcome.as_error()
        return outcome

    def greetings(self) -> list[Mapping[str, Any]]:
        """The diagnostics of a moment's drive on each board of a unit that gets ready, for what it says of itself."""
        examined = self.examine()
        if isinstance(examined, Broken) or self.spec.unit is None:
            return []
        moment = Generated(check(Scenario, _MOMENT, ""), driver=0, seed=self.plan.settings.seed, split="test")
        boards = (self._at_once or 1) if isinstance(self.subject, Dispatching) else 1
        trials = self._here(partial(_trial, examined, self.rules, None, None), dict.fromkeys(range(boards), moment))
        ends = [done if isinstance(done, Broken) else done[0] for _, done in trials]
        return [end.diagnostics for end in ends if isinstance(end, Outcome) or (end.unit and end.unit.ready)]

    def subject_hash(self) -> str | None:
        """Of its own files and settings, and of all else that it has loaded so far, apart from libraries."""
        examined = self.examine()
        if isinstance(examined, Broken):
            return None
        profile = examined.profile
        named = {path.resolve() for path in profile.files}
        more = sorted({digest for path, digest in self.ledger.contents.items() if Path(path).resolve() not in named})
        return hash_files([], " ".join([profile.digest, *more])) if more else profile.digest

    def _plays(self, order: Sequence[int]) -> Plays:
        """A direct run shares no play, so that a detector which draws random numbers draws the same in both."""
        sources = self.plan.sources
        return sharing_fault_free(sources, order) if isinstance(self.subject, OnWires) else as_planned(sources)

    def _spread(
        self, examined: Examined, sources: Mapping[int, Source], store: DriveStore | None
    ) -> Iterator[tuple[int, Trial | Broken]]:
        """Over the cluster, if there is one, and the workers. Recordings of people never leave this machine."""
        away = {key: each for key, each in sources.items() if self._scheduler and isinstance(each, Generated)}
        if self._scheduler and away:
            from . import cluster

            yield from cluster.trials(self._scheduler, examined, self.rules, away)
        task = partial(_trial, examined, self.rules, self._keep_in, store)
        yield from self._here(task, {key: each for key, each in sources.items() if key not in away})

    def _here(
        self, task: Callable[[Subject, Source], Trial], sources: Mapping[int, Source]
    ) -> Iterator[tuple[int, Trial | Broken]]:
        if isinstance(self.subject, Dispatching):
            yield from self.subject.dispatch(task, sources, self._workers)
            return
        keys = list(sources)
        for place, done in self._workers.map(partial(task, self.subject), sources.values()):
            yield keys[place], done


def _trial(
    examined: Examined, rules: Scoring, keep_in: Path | None, store: DriveStore | None, subject: Subject, source: Source
) -> Trial:
    """`subject` is the one that was examined, on one of its boards if it has several."""
    return trial(replace(examined, subject=subject), rules, source, keep_in, store)
