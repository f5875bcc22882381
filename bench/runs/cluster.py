"""Drives on a Dask cluster. Each runs in a child of the Dask worker, so a crash takes only its own drive."""

import multiprocessing
import os
import shutil
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, cast
from uuid import uuid4

import cloudpickle  # type: ignore[import-untyped]
from distributed import Client, KilledWorker, WorkerPlugin, get_worker, wait

from ...scenarios import Scoring
from ..drives.targets import Source
from ..hashing import hash_files
from ..scoring.run_record import versions
from ..subjects import Direct
from ..workers.local import BenchError, Broken, Workers
from .isolation import Examined, examine
from .trial import Trial, trial

PATIENCE_S = 60  # for the scheduler, and for a cluster without workers
IN_FLIGHT = 2000


def trials(
    address: str, examined: Examined, rules: Scoring, sources: Mapping[int, Source]
) -> Iterator[tuple[int, Trial | Broken]]:
    """Each source's key and trial, as they finish. Dask drives again what a lost worker held."""
    try:
        client = Client(address, timeout=PATIENCE_S / 6, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BenchError(f"--scheduler {address}: {error}") from None
    with client:
        name, waiting = f"drowsebench-{uuid4().hex}", iter(sources.items())
        running: dict[Any, int] = {}
        client.register_plugin(Kit(examined, rules), name)
        try:
            while True:
                for index, source in islice(waiting, IN_FLIGHT - len(running)):
                    running[client.submit(_drive, name, source, key=f"{name}-{index}")] = index
                if not running:
                    return
                for future in _finished(client, list(running)):
                    try:
                        yield running[future], future.result()
                    except KilledWorker:
                        yield running[future], Broken("every Dask worker that took this drive died")
                    del running[future]
        finally:
            with suppress(OSError):
                client.unregister_worker_plugin(name)


def _finished(client: Client, futures: list[Any]) -> Any:
    while True:
        with client.as_current(), suppress(TimeoutError):
            return wait(futures, PATIENCE_S, "FIRST_COMPLETED").done
        if not client.nthreads():
            raise BenchError(f"--scheduler: the cluster has had no workers for {PATIENCE_S} s; go on with --resume")


class Kit(WorkerPlugin):
    """What every Dask worker gets once, late ones too: the detector's files, laid out as they are here."""

    def __init__(self, examined: Examined, rules: Scoring) -> None:
        profile = examined.profile
        self.subject, self.profile, self.rules, self.versions = cast(Direct, examined.subject), profile, rules, _ours()
        self.files = {path: path.read_bytes() for file in profile.files for path in (file.absolute(), file.resolve())}
        self.digest, self.cwd = hash_files(profile.files), Path.cwd()

    def setup(self, worker: Any) -> None:
        multiprocessing.current_process().daemon = False  # as Dask starts its workers, they may have no children
        self.root, self.exits, self.thread = (
            Path(tempfile.mkdtemp(prefix="drowsebench-")),
            ExitStack(),
            threading.local(),
        )
        self.exits.callback(shutil.rmtree, self.root, ignore_errors=True)
        self.moved(self.cwd).mkdir(parents=True, exist_ok=True)
        for path, content in self.files.items():
            self.moved(path).parent.mkdir(parents=True, exist_ok=True)
            self.moved(path).write_bytes(content)

    def teardown(self, worker: Any) -> None:
        self.exits.close()

    def moved(self, path: Path) -> Path:
        return self.root.joinpath(*Path(os.path.normpath(path)).parts[1:])

    def drive(self, source: Source) -> Trial | Broken:
        if not hasattr(self.thread, "workers"):
            self._start_worker()
        task = partial(_inside, self.moved(self.cwd), partial(trial, self.thread.examined, self.rules))
        done: Trial | Broken = next(self.thread.workers.map(task, [source]))[1]
        if isinstance(done, Broken):
            return done
        outcome, footprint = done
        # This machine has its own libraries, and its own folder for what a drive writes.
        own = {self._at_home(path): digest for path, digest in footprint.own.items()}
        shared = {self._at_home(path): digest for path, digest in footprint.shared.items()}
        return outcome, replace(
            footprint, own=own, shared=shared, installed={}, written=list(map(self._at_home, footprint.written))
        )

    def _start_worker(self) -> None:
        subject = replace(self.subject, pickled=cloudpickle.dumps(self._renamed(self.subject.given)))
        workers = self.exits.enter_context(Workers(1))
        (examined,) = workers.all(partial(_inside, self.moved(self.cwd), examine), [subject])
        if (hash_files(self.moved(self.cwd) / path for path in examined.profile.files), _ours()) != (
            self.digest,
            self.versions,
        ):
            raise BenchError(f"a Dask worker has other detector files, or not {self.versions}")
        if not examined.preloads:
            workers.restart()
        self.thread.workers, self.thread.examined = workers, examined

    def _at_home(self, path: str) -> str:
        """Where the user's machine has the file of which this may be a copy."""
        copy = Path(path)
        return str(Path(self.cwd.anchor, copy.relative_to(self.root))) if copy.is_relative_to(self.root) else path

    def _renamed(self, value: Any) -> Any:
        """A relative path finds its copy as it is; an absolute one must be pointed at it."""
        if isinstance(value, dict):
            return {key: self._renamed(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(map(self._renamed, value))
        if isinstance(value, str | Path) and {Path(value), Path(str(value).rpartition(":")[0])} & self.files.keys():
            return type(value)(self.moved(Path(value)))
        return value


def _drive(kit: str, source: Source) -> Trial | Broken:
    return cast(Kit, get_worker().plugins[kit]).drive(source)


def _inside(folder: Path, task: Any, item: object) -> Any:
    os.chdir(folder)
    return task(item)


def _ours() -> dict[str, str]:
    return {name: versions()[name] for name in ("drowsebench", "generator")}
