"""One subject's run, from its first outcome to its verdict."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from ...scenarios import InputError
from ..drives.recordings.sources import Listing, Recording
from ..drives.store import DriveStore
from ..drives.targets import Source, drive_hash, former_drive_hashes, listed
from ..scoring.assessment import Driven
from ..scoring.gates import Gates
from ..scoring.outcome import Outcome
from ..scoring.results import Results
from ..scoring.run_record import Run, versions
from ..scoring.worlds import assess_worlds
from ..workers import Broken
from .execution import Execution
from .isolation import Examined
from .journal import Journal
from .repeating import driven_again
from .replay import replay_words, world_words
from .resuming import resumed
from .spoilt import without_its_fault_free_play
from .unit_versions import UnitVersion, banner_checks, of_other_versions, version_in


class SubjectRun:
    """Making it refuses what could not be judged afterwards. Its methods need the execution to have been entered."""

    def __init__(self, execution: Execution, journal: Journal | None, announce: Callable[[str], None]) -> None:
        self.execution, self._journal, self._announce = execution, journal, announce
        self._record, self._gates = _record(execution), _gates(execution)
        self._keys = [(each.name, each.driver, drive_hash(each)) for each in execution.plan.sources]
        self._former = {
            key[2]: former_drive_hashes(each) for key, each in zip(self._keys, execution.plan.sources, strict=True)
        }
        self._gates = self._gates.knowing({old: new for new, olds in self._former.items() for old in olds})
        self._gates.check(self._record, self._keys)
        self._outcomes: dict[int, Outcome | Broken] = {}
        self.left = dict(execution.plays.sources)  # the plays that have not ended, by place, in the order of playing
        self._versions: list[UnitVersion] = []

    def begin(self, resume: bool) -> None:
        """Start the journal anew, or take over what it holds."""
        journal, record = self._journal, self._record
        if not journal or not isinstance(examined := self.execution.examine(), Examined):
            return
        identity = {
            "detector": examined.profile.digest,
            "worlds": record.world_hashes,
            "drives": (self._keys, record.seed),
            "settings": (record.scoring, self.execution.spec.resumable_options()),
            "versions": record.versions,
        }
        if resume and not journal.is_empty():
            self._outcomes |= resumed(journal, self.execution, examined, identity)
            self.left = {place: each for place, each in self.left.items() if place not in self._outcomes}
        else:
            journal.start(identity, examined.footprint, self.execution.budget)

    def drive(self, plays: Mapping[int, Source], store: DriveStore | None = None) -> Iterator[None]:
        """Yields whenever one of these plays has ended."""
        for place, outcome, footprint in self.execution.trials(dict(plays), store):
            self._outcomes[place] = outcome
            del self.left[place]
            if isinstance(outcome, Outcome):
                if self._journal:
                    self._journal.add(place, outcome, footprint)
                self._warn_of_another_version(outcome)
            yield

    def judged(self) -> tuple[Results, list[Driven]]:
        """The results with their verdict, and the drives behind them."""
        execution = self.execution
        outcomes = self._outcomes | _spoilt_by_shared_files(execution, self._outcomes)
        outcomes |= of_other_versions(outcomes)
        checks = banner_checks(outcomes, execution.greetings)
        for place, shared in execution.plays.fault_free.items():
            outcomes[place] = _beside_fault_free(outcomes[place], outcomes[shared])
        driven = []
        for place, source in enumerate(execution.plan.sources):
            listing = source.listing if isinstance(source, Recording) else Listing()
            driven.append(
                Driven(
                    *self._keys[place],
                    outcomes[place],
                    source.world_name,
                    listing.person,
                    listing.on_road,
                    self._former[self._keys[place][2]],
                )
            )
        results = assess_worlds(driven, self._record.model_copy(update={"detector_hash": execution.subject_hash()}))
        return self._gates.judge(results.model_copy(update={"checks": results.checks + checks})), driven

    def _warn_of_another_version(self, outcome: Outcome) -> None:
        """At once, as the rest of a night may yet be saved."""
        if (version := version_in(outcome.diagnostics)) not in self._versions:
            self._versions.append(version)
            if len(self._versions) == 2:
                outlook = "cannot" if version.is_matched else "may not"
                self._announce(f"This run {outlook} pass: the unit now says {version.difference(self._versions[0])}")


def _record(execution: Execution) -> Run:
    spec = execution.spec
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
        budget=execution.budget,
    )


def _gates(execution: Execution) -> Gates:
    """Under a budget, the drives that it left out are left out of the baseline too."""
    spec, limits = execution.spec, execution.plan.limits
    if len(listed(spec.targets)) > 1 and (pooled := [limit for limit in limits if limit.scenario is None]):
        raise InputError(f"a suite's limit {pooled[0]} is about its own drives: run that suite without other targets")
    gates = Gates.of(spec, limits)
    if not (gates.baseline and execution.budget):
        return gates
    left_out = {(each.scenario, each.driver) for each in execution.budget.left_out}
    drives = [each for each in gates.baseline.drives if (each.scenario, each.driver) not in left_out]
    return replace(gates, baseline=gates.baseline.model_copy(update={"drives": drives}))


def _beside_fault_free(outcome: Outcome | Broken, fault_free: Outcome | Broken) -> Outcome | Broken:
    if isinstance(outcome, Broken):
        return outcome
    if isinstance(fault_free, Broken):
        return without_its_fault_free_play(outcome, fault_free)
    return replace(outcome, alarms_without_faults=fault_free.alarms)


def _spoilt_by_shared_files(execution: Execution, outcomes: dict[int, Outcome | Broken]) -> dict[int, Broken]:
    """The drives that show a database, or a file opened with "a+", to carry state from one drive to another."""
    examined, paths = execution.examine(), sorted(execution.ledger.shared)
    if not paths or isinstance(examined, Broken) or not examined.profile.repeats:
        return {}
    cause = f"the detector uses {', '.join(paths[:3])}, and one drive depends on another"
    return {place: Broken(f"{cause}: {how}") for place, how in driven_again(execution, outcomes).items()}
