"""A drive as a folder: its signals as CSV, Parquet, EDF+ or MDF, and drive.json, with the truth and what made it."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import from_json, to_json

from ....pipeline import CHANNELS, Signal
from ....pipeline.models.model import Stretch
from ....pipeline.problems import main_problem
from ....pipeline.signals import Floats, channel_groups
from ....scenarios import InputError
from ....scenarios.faults import Fault
from ....scenarios.files import choices
from ....scenarios.tables.sheets import check_size
from ....synth import GENERATOR_VERSION, Drive, Origin, TrueEvent, Truth
from ...hashing import hash_data
from ...outputs import MADE_BY, claim, staged
from .assembly import assemble
from .formats import files_of, read_log, read_part
from .formats.edf import write_edf
from .formats.mdf import write_mdf
from .formats.parquet import write_parquet
from .formats.part import Part
from .reading import Reading
from .routes import ROUTE_FILE, StoredVehicle, read_route, route_columns

Format = Literal["csv", "parquet", "edf", "mdf"]

MANIFEST = "drive.json"
KSS_FILE = "kss.csv"
_FileName = Annotated[str, Field(pattern=r"^([\w-]+\.(csv|parquet)|drive\.edf|drive\.mf4)$")]


class Manifest(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    format: Literal[1] = 1
    made_by: str = MADE_BY
    name: str
    duration_s: float
    files: Annotated[list[_FileName], Field(min_length=1)]
    channels: list[str] = []
    seal: str = ""  # a hash of everything else, as it was written
    whole: bool  # as it was simulated, not cropped or mapped
    cut_from: tuple[Stretch, ...] = ()  # the recordings that it was converted from, and which part of them
    rated: bool
    origin: Origin | None
    traits: dict[str, float]
    events: tuple[TrueEvent, ...]
    faults: tuple[Fault, ...]
    reports: list[tuple[float, float]]  # each time and KSS, as the driver said it
    beats_s: list[float]  # the true peaks of the pulse
    breaths_s: list[float]  # the true ends of inhalation
    vehicle: StoredVehicle | None = None  # given if the folder has the route
    departures_s: list[float] | None = None  # when a tyre reached a line by mistake; None if that is not known
    closures_s: list[tuple[float, float]] | None = None

    @property
    def all_files(self) -> list[str]:
        """Those of the signals, and the route's."""
        return [*self.files, ROUTE_FILE] if self.vehicle else self.files

    def current_seal(self, folder: Path) -> str:
        """The hash of the folder as it is now. It equals `seal` unless something was edited.

        It covers the keys that drive.json has, so the keys of later versions change no older seal.
        """
        files = [file for name in self.all_files for file in files_of(folder / name)]
        stored = from_json(_manifest_text(folder))
        stored.pop("seal", None)
        return hash_data(files, to_json(stored).decode())

    def scenario_hash(self, folder: Path) -> str | None:
        """The hash of the folder's scenario, if it holds to the last digit what a run of that would simulate.

        That hash says nothing of the seed, so it stands only for the seed that a run has unless told otherwise.
        """
        origin = self.origin
        if origin is None or not self.whole or "drive.edf" in self.files:
            return None
        as_in_a_run = origin.split == "test" and origin.seed == 0 and origin.take == 0
        if as_in_a_run and origin.generator == GENERATOR_VERSION and self.seal == self.current_seal(folder):
            return origin.scenario_hash
        return None


def claim_folder(folder: Path) -> None:
    """Refuse a folder that holds anything but an untouched export, which may be replaced."""
    claim(folder / MANIFEST)
    if folder.is_dir():
        ours = {MANIFEST, *read_manifest(folder).all_files} if (folder / MANIFEST).exists() else set()
        if others := {path.name for path in folder.iterdir()} - ours:
            raise InputError(f"{folder}: holds {min(others)}, which the bench did not write; choose another --out")
        if ours and (manifest := read_manifest(folder)).seal != manifest.current_seal(folder):
            raise InputError(f"{folder}: was edited after the bench wrote it; move it, or choose another --out")


def write_folder(
    drive: Drive, folder: Path, format: Format = "csv", whole: bool = True, cut_from: tuple[Stretch, ...] = ()
) -> None:
    _check_channels(drive)
    with staged(folder) as draft:
        draft.mkdir()
        if format == "edf":
            write_edf(drive, draft / "drive.edf")
        elif format == "mdf":
            write_mdf(drive, draft / "drive.mf4")
        else:
            for group, names in channel_groups().items():
                if signals := {CHANNELS[name].column: drive.signals[name] for name in names if name in drive.signals}:
                    _write_table(draft / f"{group}.{format}", signals)
            if drive.kss:
                _write_table((draft / KSS_FILE).with_suffix(f".{format}"), {"kss": drive.kss})
        files = sorted(path.name for path in draft.iterdir())
        route, departures_s = drive.truth.route, drive.truth.departures_s
        if route:
            _write_table(draft / ROUTE_FILE, route_columns(route))
        manifest = Manifest(
            name=drive.name,
            duration_s=int(drive.duration_s) if format == "edf" else drive.duration_s,
            files=files,
            channels=list(drive.signals),
            whole=whole,
            cut_from=cut_from,
            rated=drive.kss is not None,
            origin=drive.origin,
            traits=drive.truth.traits,
            events=drive.truth.events,
            faults=drive.faults,
            reports=drive.reports.tolist(),
            beats_s=drive.truth.beats_s.tolist(),
            breaths_s=drive.truth.breaths_s.tolist(),
            vehicle=StoredVehicle(name=route.vehicle, size_m=route.vehicle_size_m) if route else None,
            departures_s=None if departures_s is None else departures_s.tolist(),
            closures_s=None if drive.truth.closures_s is None else drive.truth.closures_s.tolist(),
        )
        (draft / MANIFEST).write_text(manifest.model_dump_json(), encoding="utf-8")
        manifest.seal = manifest.current_seal(draft)
        (draft / MANIFEST).write_text(manifest.model_dump_json(indent=1), encoding="utf-8")


def read_manifest(folder: Path) -> Manifest:
    try:
        return Manifest.model_validate_json(_manifest_text(folder))
    except ValidationError as error:
        raise InputError(f"{folder / MANIFEST}: not a drive that this version reads: {main_problem(error)}") from None


def read_folder(folder: Path, reading: Reading) -> Drive:
    if reading.rate_hz or any(each.label for each in reading.mappings):
        raise InputError(f"{folder}: `generate` wrote this drive, so it takes no --rate and no mapping by --column")
    manifest = read_manifest(folder)
    own = Reading(columns=reading.columns)
    left_out = {each.quantity for each in own.mappings}
    if unknown := [name for name in manifest.channels if name not in CHANNELS]:
        raise InputError(f"{folder}: holds the channel {unknown[0]}, which this version does not know")
    groups = channel_groups()
    names = [name for name in manifest.files if not set(groups.get(Path(name).stem, CHANNELS)) <= left_out]
    names = names or manifest.files
    parts = [read_part(folder / name, own) for name in names]
    for part in parts:
        _check_length(part, manifest.duration_s)
    log = [read_log(reading.kss_file, reading)] if reading.kss_file else []
    drive = assemble(manifest.name, [replace(part, notices=()) for part in parts + log], reading, check_units=False)
    if missing := [name for name in manifest.channels if name not in {*drive.signals, *left_out}]:
        raise InputError(f"{folder}: has lost its channel {missing[0]}; to do without it, give --column {missing[0]}=")
    vehicle, departures_s = manifest.vehicle, manifest.departures_s
    truth = Truth(
        beats_s=np.array(manifest.beats_s),
        breaths_s=np.array(manifest.breaths_s),
        events=manifest.events,
        traits=manifest.traits,
        route=read_route(files_of(folder / ROUTE_FILE)[0], vehicle, manifest.duration_s) if vehicle else None,
        departures_s=None if departures_s is None else np.array(departures_s),
        closures_s=None if manifest.closures_s is None else np.reshape(manifest.closures_s, (-1, 2)),
    )
    reports = drive.reports if log else np.reshape(manifest.reports, (-1, 2))
    return replace(drive, reports=reports, truth=truth, origin=manifest.origin, faults=manifest.faults)


def _manifest_text(folder: Path) -> str:
    check_size(folder / MANIFEST, (folder / MANIFEST).stat().st_size)
    return (folder / MANIFEST).read_text(encoding="utf-8-sig", errors="replace")


def _check_channels(drive: Drive) -> None:
    for name, signal in drive.signals.items():
        if name not in CHANNELS:
            raise InputError(f"{drive.name}: cannot export the signal {name!r}; {choices(name, CHANNELS)}")
        group = CHANNELS[name].group
        if {CHANNELS[each].rate_hz for each in channel_groups()[group]} != {signal.rate_hz}:
            raise InputError(
                f"{drive.name}: cannot export {name} at {signal.rate_hz:g} Hz; "
                f"allowed: one rate for all channels of the group {group}"
            )


def _check_length(part: Part, duration_s: float) -> None:
    """Refuse a file that is not as long as its drive, to within a sample of the slowest channel."""
    found_s = part.duration_s or 1
    expected_s = int(duration_s) if part.has_only_ratings else duration_s
    if abs(found_s - expected_s) > max(0.05, *(1 / channel.rate_hz for channel in CHANNELS.values())):
        raise InputError(f"{part.path}: holds {found_s:g} s of a drive of {expected_s:g} s; it was cut short or edited")


def _write_table(path: Path, signals: dict[str, Signal]) -> None:
    """With every digit, so that a run on the folder equals a run on the scenario."""
    columns: dict[str, Floats] = {"time_s": next(iter(signals.values())).time_s.round(6)}
    columns |= {heading: signal.values for heading, signal in signals.items()}
    if path.suffix == ".parquet":
        write_parquet(path, columns)
        return
    rows = np.column_stack(list(columns.values()))
    line = ",".join(["%r"] * len(columns)) + "\n"
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(",".join(columns) + "\n")
        for part in np.array_split(rows, len(rows) // 50_000 + 1):
            file.write(line * len(part) % tuple(part.ravel().tolist()))
