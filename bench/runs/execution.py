"""A spec at work: its drives, its subject, and the workers that bring them together."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Self

from ...scenarios import InputError
from ..drives.targets import Generated, Source, plan
from ..hashing import hash_files
from ..scoring.outcome import Outcome
from ..subjects import Direct, choose_subject
from ..subjects.footprint import Footprint, Ledger
from ..workers import Broken, Workers
from .isolation import Examined, examine
from .spec import RunSpec
from .trial import Trial, trial


class Execution:
    """`run`, `search` and the viewer all drive through this. Making it checks the spec; entering it starts workers."""

    def __init__(
        self,
        spec: RunSpec,
        jobs: int | None = None,
        scheduler: str | None = None,
        announce: Callable[[str], None] = lambda message: None,
        keep_in: Path | None = None,
    ) -> None:
        self.subject = choose_subject(spec)
        if scheduler and not isinstance(self.subject, Direct):
            raise InputError("--scheduler: is for direct runs; wires and units stay on this machine")
        if scheduler and not find_spec("distributed"):
            raise InputError("--scheduler: needs Dask; install drowsebench with the extra `cluster`")
        self.plan = plan(spec, several_worlds=True)
        self.rules = spec.rules(self.plan)
        self.ledger = Ledger()
        self._jobs, self._scheduler, self._announce = jobs, scheduler, announce
        self._keep_in = keep_in
        self._examined: Examined | Broken | None = None

    def __enter__(self) -> Self:
        at_once = self.subject.prepare(self.plan.sources, self._jobs, self._announce)
        with ExitStack() as stack:
            if isinstance(self.subject, AbstractContextManager):
                stack.enter_context(self.subject)
            self._workers = stack.enter_context(Workers(at_once))
            self._exits = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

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

    def trials(self, sources: Mapping[int, Source]) -> Iterator[tuple[int, Outcome | Broken, Footprint]]:
        """The key, outcome and footprint of each source, as they finish."""
        examined = self.examine()
        if isinstance(examined, Broken):
            yield from ((key, examined, Footprint()) for key in sources)
            return
        for key, done in self._spread(examined, sources):
            outcome, footprint = (done, Footprint()) if isinstance(done, Broken) else done
            if isinstance(outcome, Outcome) and (misfit := self.ledger.enter(footprint)):
                outcome = Broken(misfit)
            yield key, outcome, footprint

    def outcome(self, source: Source) -> Outcome:
        """Of one drive, which is not expected to break."""
        ((_, outcome, _),) = self.trials({0: source})
        if isinstance(outcome, Broken):
            raise outcome.as_error()
        return outcome

    def subject_hash(self) -> str | None:
        """Of its own files and settings, and of all else that it has loaded so far, apart from libraries."""
        examined = self.examine()
        if isinstance(examined, Broken):
            return None
        profile = examined.profile
        named = {path.resolve() for path in profile.files}
        more = sorted({digest for path, digest in self.ledger.contents.items() if Path(path).resolve() not in named})
        return hash_files([], " ".join([profile.digest, *more])) if more else profile.digest

    def _spread(self, examined: Examined, sources: Mapping[int, Source]) -> Iterator[tuple[int, Trial | Broken]]:
        """Over the cluster, if there is one, and the workers. Recordings of people never leave this machine."""
        away = {key: each for key, each in sources.items() if self._scheduler and isinstance(each, Generated)}
        if self._scheduler and away:
            from . import cluster

            yield from cluster.trials(self._scheduler, examined, self.rules, away)
        here = [key for key in sources if key not in away]
        task = partial(trial, examined, self.rules, keep_in=self._keep_in)
        for place, done in self._workers.map(task, (sources[key] for key in here)):
            yield here[place], done
