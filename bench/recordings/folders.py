"""A drive as a folder: its signals and truth as CSV files, and drive.json, which says what made it."""

from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, ValidationError

from ...pipeline import CHANNELS, Signal
from ...pipeline.signals import BODY, VEHICLE, Floats
from ...scenarios import InputError, read_kss
from ...scenarios.faults import Fault
from ...synth import Drive, Happening, Origin, Truth
from ..outputs import MADE_BY, claim, staged
from .plain import read_plain

MANIFEST = "drive.json"
_GROUPS = {"body.csv": BODY, "vehicle.csv": VEHICLE}


class Manifest(BaseModel):
    format: Literal[1] = 1
    made_by: str = MADE_BY
    name: str
    duration_s: float
    files: list[str]
    origin: Origin | None
    traits: dict[str, float]
    events: tuple[Happening, ...]
    faults: tuple[Fault, ...]
    reports: list[tuple[float, float]]
    beats_s: list[float]
    breaths_s: list[float]


def claim_folder(folder: Path) -> None:
    claim(folder / MANIFEST)
    if folder.is_dir():
        ours = {MANIFEST, *read_manifest(folder).files} if (folder / MANIFEST).exists() else set()
        if others := {path.name for path in folder.iterdir()} - ours:
            raise InputError(f"{folder}: holds {min(others)}, which the bench did not write; choose another --out")


def write_folder(drive: Drive, folder: Path) -> None:
    with staged(folder) as draft:
        draft.mkdir()
        for file, group in _GROUPS.items():
            if signals := {CHANNELS[name].column: drive.signals[name] for name in group if name in drive.signals}:
                _write_csv(draft / file, signals)
        if drive.kss:
            _write_csv(draft / "kss.csv", {"kss": drive.kss})
        manifest = Manifest(
            name=drive.name,
            duration_s=drive.duration_s,
            files=sorted(path.name for path in draft.iterdir()),
            origin=drive.origin,
            traits=drive.truth.traits,
            events=drive.truth.events,
            faults=drive.faults,
            reports=drive.reports.tolist(),
            beats_s=drive.truth.beats_s.tolist(),
            breaths_s=drive.truth.breaths_s.tolist(),
        )
        (draft / MANIFEST).write_text(manifest.model_dump_json(indent=1), encoding="utf-8")


def read_manifest(folder: Path) -> Manifest:
    try:
        return Manifest.model_validate_json((folder / MANIFEST).read_text(encoding="utf-8-sig", errors="replace"))
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"])) or "content"
        raise InputError(
            f"{folder / MANIFEST}: not a drive that this version reads: {where}: {problem['msg']}"
        ) from None


def read_folder(folder: Path) -> Drive:
    manifest = read_manifest(folder)
    signals = {}
    for file in sorted(set(manifest.files) & set(_GROUPS)):
        part = read_plain(folder / file)
        _check_length(folder / file, part.duration_s, manifest.duration_s)
        signals |= part.signals
    kss = None
    if "kss.csv" in manifest.files:
        kss = Signal(read_kss(folder / "kss.csv")[1], 1)
        _check_length(folder / "kss.csv", kss.duration_s, int(manifest.duration_s))
    truth = Truth(np.array(manifest.beats_s), np.array(manifest.breaths_s), manifest.events, manifest.traits)
    return Drive(
        manifest.name, signals, kss, np.reshape(manifest.reports, (-1, 2)), truth, manifest.origin, manifest.faults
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
