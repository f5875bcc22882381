"""A drive as a folder: its signals as CSV, EDF+ or MDF, and drive.json, with the truth and what made it."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ....pipeline import CHANNELS, Signal
from ....pipeline.problems import main_problem
from ....pipeline.signals import BODY, VEHICLE, Floats
from ....scenarios import InputError
from ....scenarios.faults import Fault
from ....scenarios.tables.sheets import check_size
from ....synth import GENERATOR_VERSION, Drive, Origin, TrueEvent, Truth
from ...hashing import hash_files
from ...outputs import MADE_BY, claim, staged
from .assembly import assemble
from .formats import files_of, read_log, read_part
from .formats.edf import write_edf
from .formats.mdf import write_mdf
from .reading import Reading

Format = Literal["csv", "edf", "mdf"]

MANIFEST = "drive.json"
_GROUPS = {"body.csv": BODY, "vehicle.csv": VEHICLE}
_FileName = Literal["body.csv", "vehicle.csv", "kss.csv", "drive.edf", "drive.mf4"]


class Manifest(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    format: Literal[1] = 1
    made_by: str = MADE_BY
    name: str
    duration_s: float
    files: Annotated[list[_FileName], Field(min_length=1)]
    seal: str = ""  # a hash of everything else, as it was written
    whole: bool  # as it was simulated, not cropped or mapped
    rated: bool
    origin: Origin | None
    traits: dict[str, float]
    events: tuple[TrueEvent, ...]
    faults: tuple[Fault, ...]
    reports: list[tuple[float, float]]
    beats_s: list[float]
    breaths_s: list[float]

    def sealed(self, folder: Path) -> str:
        files = [file for name in self.files for file in files_of(folder / name)]
        return hash_files(files, self.model_dump_json(exclude={"seal"}))

    def scenario_hash(self, folder: Path) -> str | None:
        """If the folder holds, to the last digit, what a run of that scenario would simulate.

        That hash says nothing of the seed, so it stands only for the seed that a run has unless told otherwise.
        """
        origin = self.origin
        drawn = origin and (origin.split, origin.seed, origin.take, origin.generator) == (
            "test",
            0,
            0,
            GENERATOR_VERSION,
        )
        exact = self.whole and "drive.edf" not in self.files and self.seal == self.sealed(folder)
        return origin.scenario_hash if origin and drawn and exact else None


def claim_folder(folder: Path) -> None:
    claim(folder / MANIFEST)
    if folder.is_dir():
        ours = {MANIFEST, *read_manifest(folder).files} if (folder / MANIFEST).exists() else set()
        if others := {path.name for path in folder.iterdir()} - ours:
            raise InputError(f"{folder}: holds {min(others)}, which the bench did not write; choose another --out")
        if ours and (manifest := read_manifest(folder)).seal != manifest.sealed(folder):
            raise InputError(f"{folder}: was edited after the bench wrote it; move it, or choose another --out")


def write_folder(drive: Drive, folder: Path, format: Format = "csv", whole: bool = True) -> None:
    with staged(folder) as draft:
        draft.mkdir()
        if format == "edf":
            write_edf(drive, draft / "drive.edf")
        elif format == "mdf":
            write_mdf(drive, draft / "drive.mf4")
        else:
            for file, group in _GROUPS.items():
                if signals := {CHANNELS[name].column: drive.signals[name] for name in group if name in drive.signals}:
                    _write_csv(draft / file, signals)
            if drive.kss:
                _write_csv(draft / "kss.csv", {"kss": drive.kss})
        manifest = Manifest(
            name=drive.name,
            duration_s=int(drive.duration_s) if format == "edf" else drive.duration_s,
            files=sorted(path.name for path in draft.iterdir()),
            whole=whole,
            rated=drive.kss is not None,
            origin=drive.origin,
            traits=drive.truth.traits,
            events=drive.truth.events,
            faults=drive.faults,
            reports=drive.reports.tolist(),
            beats_s=drive.truth.beats_s.tolist(),
            breaths_s=drive.truth.breaths_s.tolist(),
        )
        manifest.seal = manifest.sealed(draft)
        (draft / MANIFEST).write_text(manifest.model_dump_json(indent=1), encoding="utf-8")


def read_manifest(folder: Path) -> Manifest:
    check_size(folder / MANIFEST, (folder / MANIFEST).stat().st_size)
    try:
        return Manifest.model_validate_json((folder / MANIFEST).read_text(encoding="utf-8-sig", errors="replace"))
    except ValidationError as error:
        raise InputError(f"{folder / MANIFEST}: not a drive that this version reads: {main_problem(error)}") from None


def read_folder(folder: Path, reading: Reading) -> Drive:
    if reading.rate_hz or any(each.label for each in reading.mappings):
        raise InputError(f"{folder}: `generate` wrote this drive, so it takes no --rate and no mapping by --column")
    manifest = read_manifest(folder)
    own = Reading(reading.columns)
    left_out = {each.quantity for each in own.mappings}
    names = [name for name in manifest.files if not set(_GROUPS.get(name, CHANNELS)) <= left_out] or manifest.files
    parts = [read_part(folder / name, own) for name in names]
    for part in parts:
        expected_s = int(manifest.duration_s) if set(part.traces) == {"kss"} else manifest.duration_s
        _check_length(part.path, part.duration_s or 1, expected_s)
    log = [read_log(reading.kss_file, reading)] if reading.kss_file else []
    drive = assemble(manifest.name, [replace(part, notices=()) for part in parts + log], judge_units=False)
    return replace(
        drive,
        reports=drive.reports if log else np.reshape(manifest.reports, (-1, 2)),
        truth=Truth(np.array(manifest.beats_s), np.array(manifest.breaths_s), manifest.events, manifest.traits),
        origin=manifest.origin,
        faults=manifest.faults,
    )


def _check_length(path: Path, found_s: float, expected_s: float) -> None:
    if abs(found_s - expected_s) > 0.05:
        raise InputError(f"{path}: holds {found_s:g} s of a drive of {expected_s:g} s; it was cut short or edited")


def _write_csv(path: Path, signals: dict[str, Signal]) -> None:
    """With every digit, so that a run on the folder equals a run on the scenario."""
    columns: dict[str, Floats] = {"time_s": next(iter(signals.values())).time_s.round(6)}
    columns |= {heading: signal.values for heading, signal in signals.items()}
    rows = np.column_stack(list(columns.values()))
    line = ",".join(["%r"] * len(columns)) + "\n"
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(",".join(columns) + "\n")
        for part in np.array_split(rows, len(rows) // 50_000 + 1):
            file.write(line * len(part) % tuple(part.ravel().tolist()))
