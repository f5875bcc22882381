"""Every drive meets the user's code just as it was after loading.

A worker loads that code once and never calls it. Each drive then runs in a fork of the worker, which costs
far less than a new interpreter. Threads, open files and child processes do not survive a fork, so code that leaves any
when it loads is loaded anew for each drive. So is all code where there is no fork.
"""

import os
import pickle
import random
import sys
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

import numpy as np
import psutil
from numba.core.dispatcher import Dispatcher
from numba.core.event import install_recorder

from ..subjects import Profile, Subject
from ..subjects.footprint import Footprint, is_installed
from ..subjects.recorder import recording
from ..workers import Broken, fresh, in_fresh_process

_FIRST_SEED = 0x5EED_0DD5  # not one that a detector would choose

Result = TypeVar("Result")


@dataclass(frozen=True)
class Examined:
    """A subject, and what the bench has learnt of it before the first drive."""

    subject: Subject
    profile: Profile
    footprint: Footprint = field(default_factory=Footprint)  # of loading it and making it once
    preloads: bool = False
    token: str = field(default_factory=lambda: uuid4().hex)  # by which a worker knows it again


@dataclass(frozen=True)
class _Wanted:
    """What a fork had to load for itself. The worker loads it too, so that the next fork has it."""

    libraries: tuple[str, ...] = ()
    environment: dict[str, str] = field(default_factory=dict)
    kernels: tuple[tuple[str, str, Any], ...] = ()  # of ours: module, name and signature


@dataclass
class _WorkerState:
    footprint: Footprint = field(default_factory=Footprint)  # of preloading
    random_state: tuple[Any, Any] | None = None  # if the user's code has seeded the global generators
    wanted: _Wanted = field(default_factory=_Wanted)
    tried_libraries: set[str] = field(default_factory=set)


_states: dict[str, _WorkerState] = {}


def examine(subject: Subject) -> Examined | Broken:
    """Runs in a worker. If the result does not preload, that worker is spoilt and must go."""
    if not subject.runs_users_code:
        return Examined(subject, subject.profile())
    with _scratch_log() as loading_log, _scratch_log() as making_log:
        before = _resources()
        random_state = _recorded_load(subject, loading_log)
        preloads = fresh.CAN_FORK and _is_back_to(before)
        ask = partial(_profile, subject, making_log)
        profile = in_fresh_process(ask) if preloads else ask()
        if isinstance(profile, Broken):
            return profile
        loading = _loaded(loading_log, profile)
        examined = Examined(subject, profile, loading | _loaded(making_log, profile), preloads)
    _states[examined.token] = _WorkerState(replace(loading, installed={}), random_state)
    return examined


def isolated(examined: Examined, work: Callable[[], Result], label: str) -> tuple[Result | Broken, Footprint]:
    """Runs in a worker: `work`, which drives the subject, and the files that it used. `label` names the drive."""
    if not examined.subject.runs_users_code:
        return work(), Footprint()
    state = _worker_state(examined)
    if fresh.CAN_FORK:
        _warm_up(state)
    with _scratch_log() as log:
        unloaded = None if examined.preloads else examined.subject
        answer = in_fresh_process(partial(_drive, work, unloaded, state.random_state, label, log))
        footprint = state.footprint | Footprint.from_log(log, examined.profile.package)
    if isinstance(answer, Broken):
        return answer, footprint
    result, state.wanted = answer
    return result, footprint


def _worker_state(examined: Examined) -> _WorkerState:
    if examined.token not in _states:
        state = _WorkerState()
        if examined.preloads:
            with _scratch_log() as log:
                state.random_state = _recorded_load(examined.subject, log)
                state.footprint = replace(_loaded(log, examined.profile), installed={})
        _states[examined.token] = state
    return _states[examined.token]


def _recorded_load(subject: Subject, log: Path) -> tuple[Any, Any] | None:
    with recording(log):
        return _load(subject)


def _profile(subject: Subject, log: Path) -> Profile:
    with recording(log):
        return subject.profile()


def _loaded(log: Path, profile: Profile) -> Footprint:
    """What is written before any drive, such as a cache, cannot carry one drive into another."""
    return replace(Footprint.from_log(log, profile.package), written=[])


def _drive(
    work: Callable[[], Result], unloaded: Subject | None, random_state: tuple[Any, Any] | None, label: str, log: Path
) -> tuple[Result, _Wanted]:
    """Runs in the fresh process."""
    module_count = len(sys.modules)
    with recording(log), install_recorder("numba:compiler_lock") as compilations:
        if unloaded:
            random_state = _load(unloaded)
        if random_state:
            random.setstate(random_state[0])
            np.random.set_state(random_state[1])  # noqa: NPY002
        else:
            _seed(zlib.crc32(label.encode(errors="replace")))
        result = work()
    imported = list(islice(reversed(sys.modules), max(len(sys.modules) - module_count, 0)))[::-1]
    libraries = tuple(filter(_is_library, imported))
    environment = dict(os.environ) if libraries else {}
    return result, _Wanted(libraries, environment, _compiled_kernels() if compilations.buffer else ())


def _load(subject: Subject) -> tuple[Any, Any] | None:
    """Load the user's code. Returns the state of the global random generators, if it has changed that."""
    _seed(_FIRST_SEED)
    before = _random_state()
    subject.load()
    after = _random_state()
    return after if pickle.dumps(after) != pickle.dumps(before) else None


def _seed(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002 (it is the detector that may use this generator)


def _random_state() -> tuple[Any, Any]:
    return random.getstate(), np.random.get_state()  # noqa: NPY002


def _warm_up(state: _WorkerState) -> None:
    wanted, state.wanted = state.wanted, _Wanted()
    libraries = [name for name in wanted.libraries if name not in state.tried_libraries]
    state.tried_libraries.update(libraries)
    if libraries and in_fresh_process(partial(_imports_alike, libraries, wanted.environment)) is True:
        for name in libraries:
            import_module(name)
    for module, name, signature in wanted.kernels:
        getattr(import_module(module), name).compile(signature)


def _imports_alike(libraries: list[str], environment: dict[str, str]) -> bool:
    """Whether these leave nothing that a fork would lose, and the detector had set no variable for them."""
    before = _resources()
    for name in libraries:
        import_module(name)
    return _is_back_to(before) and dict(os.environ) == environment


def _is_library(name: str) -> bool:
    spec = getattr(sys.modules[name], "__dict__", {}).get("__spec__")
    return bool(spec and spec.name == name and spec.origin and is_installed(spec.origin))


def _compiled_kernels() -> tuple[tuple[str, str, Any], ...]:
    return tuple(
        (module_name, name, signature)
        for module_name, module in list(sys.modules.items())
        if module_name.startswith("drowsebench.")
        for name, value in vars(module).items()
        if isinstance(value, Dispatcher)
        for signature in value.signatures
    )


def _resources() -> tuple[int, ...]:
    """How many threads, open files and children this process has."""
    process = psutil.Process()
    return (process.num_threads(), process.num_fds(), len(process.children())) if fresh.CAN_FORK else ()


def _is_back_to(resources: tuple[int, ...]) -> bool:
    """A thread that has just been told to end gets half a second to do so."""
    for _ in range(50):
        if all(now <= before for now, before in zip(_resources(), resources, strict=True)):
            return True
        time.sleep(0.01)
    return False


@contextmanager
def _scratch_log() -> Iterator[Path]:
    """In a folder of its own, where an FMU is unpacked too. So that goes even after a crash."""
    with tempfile.TemporaryDirectory(prefix="drowsebench-", ignore_cleanup_errors=True) as folder:
        log = Path(folder, "log")
        log.touch()
        yield log
