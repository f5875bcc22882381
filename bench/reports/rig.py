"""What ran the drives of a hardware run, and where their captures are."""

from collections import defaultdict
from collections.abc import Sequence

from ...hil.captures.file import MOST_BYTES
from ...hil.captures.writing import CONSOLE_BYTES
from ..drives.captures import CAPTURES, RUN_BYTES, capture_folder
from ..scoring.drive_results import DriveResult
from ..scoring.parity import drive_checks
from .formatting import ReportTable

MOST_CAPTURES = 10


def boards_table(drives: Sequence[DriveResult]) -> ReportTable:
    """It has rows only if a pool ran the drives, or the unit file matches a version."""
    places: dict[tuple[str, str], list[int]] = defaultdict(list)
    for place, drive in enumerate(drives):
        if (who := (drive.diagnostics.get("board", "-"), drive.diagnostics.get("version", "-"))) != ("-", "-"):
            places[who].append(place)
    groups = sorted(places.items())
    rows = [[*who, str(len(own)), str(sum(drives[place].status == "error" for place in own))] for who, own in groups]
    leads = dict(enumerate(own for _, own in groups))
    return ReportTable("What ran", ["Board", "Version", "Drives", "Broke"], rows, drives=leads)


def captures_table(drives: Sequence[DriveResult]) -> ReportTable:
    """The drives whose capture a reader may need, or that was cut. With `--capture` alone, the first stands for all."""
    kept = {place: drive for place, drive in enumerate(drives) if "capture" in drive.diagnostics}
    remarks = {place: remark for place, drive in kept.items() if (remark := _remark(drive))}
    if not remarks:
        remarks = dict([(place, "--capture") for place, drive in kept.items() if _has_bytes(drive)][:1])
    shown = list(remarks)[:MOST_CAPTURES]
    rows = [
        [capture_folder(kept[place].scenario, kept[place].driver, kept[place].world).as_posix(), remarks[place]]
        for place in shown
    ]
    consoles = sum("console" not in _no_room_for(drive) for drive in kept.values())
    note = (
        f"Under {CAPTURES}/ in the run's folder, {consoles} of {len(drives)} drives keep the unit's console, up to "
        f"{CONSOLE_BYTES // 10**6} MB each, and {sum(map(_has_bytes, kept.values()))} the bytes both ways, up to "
        f"{MOST_BYTES // 10**6} MB each. `drowsebench show-capture FOLDER` prints those."
    )
    if crowded_out := sum(bool(_no_room_for(drive)) for drive in kept.values()):
        note += (
            f" For {crowded_out} there was no room, as a run keeps {RUN_BYTES['bytes'] / 10**9:g} GB of bytes and "
            f"{RUN_BYTES['console'] / 10**9:g} GB of consoles at most."
        )
    if len(remarks) > len(shown):
        note += f" {len(remarks) - len(shown)} more such drives are in results.json."
    return ReportTable("Captures", ["", "Why"], rows, note, drives={row: [place] for row, place in enumerate(shown)})


def _has_bytes(drive: DriveResult) -> bool:
    return bool(drive.diagnostics["capture"]["has_bytes"])


def _no_room_for(drive: DriveResult) -> list[str]:
    return list(drive.diagnostics["capture"].get("no_room_for", []))


def _remark(drive: DriveResult) -> str:
    remarks = []
    if drive.status == "error":
        remarks.append("broke")
    if not all(check.passed for check in drive_checks(drive)):
        remarks.append("failed parity")
    for what in ("bytes", "console"):
        if what in _no_room_for(drive):
            remarks.append(f"no room for its {what}")
        elif (cut_s := drive.diagnostics["capture"][f"{what}_cut_s"]) is not None:
            remarks.append(f"{what} cut at {cut_s:.0f} s")
    return "; ".join(remarks)
