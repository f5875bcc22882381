"""What a hardware run adds to every report."""

from collections import defaultdict
from collections.abc import Sequence

from ..scoring.drive_results import DriveResult
from ..scoring.results import Results
from .formatting import ReportTable, cells, labels
from .leads import linked, scenario_drives
from .parity import parity_tables
from .rig import boards_table, captures_table

_COSTS = ("in_time_rate", "latency_median_s", "false_alarms_per_hour")


def hardware_tables(results: Results) -> list[ReportTable]:
    scenarios = defaultdict(list)
    for drive in results.drives:
        scenarios[drive.scenario].append(drive)
    tables = (
        *(linked(table, results) for table in parity_tables(scenarios)),
        boards_table(results.drives),
        linked(_links(scenarios), results),
        captures_table(results.drives),
        _used(results),
        costs_table(results),
        linked(_notices(scenarios), results),
    )
    return [table for table in tables if table.rows]


def _links(scenarios: dict[str, list[DriveResult]]) -> ReportTable:
    rows, any_bound = [], False
    for name, drives in scenarios.items():
        if wired := [drive.diagnostics for drive in drives if "lines" in drive.diagnostics]:
            lines = [line for each in wired for line in each["lines"].values()]
            sizes = [f"{sum(line[key] for line in lines):,}" for key in ("sent_bytes", "dropped_bytes")]
            bound = any(each["response_is_lower_bound"] for each in wired)
            lateness, response = (_worst([each[key] for each in wired]) for key in ("lateness_ms", "response_ms"))
            rows.append([name, wired[0]["clock"], *sizes, lateness, f"at least {response}" if bound else response])
            any_bound |= bound
    note = "Times are median / p99 / worst in wall milliseconds, each from the drive where it was longest."
    if any_bound:
        note += " Without [alarm] time, a response is timed from the last bytes sent, which may not be its cause."
    return ReportTable(
        "Link health", ["", "Clock", "Bytes sent", "Dropped", "Bench's lateness", "Unit's response"], rows, note
    )


def _worst(spreads: Sequence[dict[str, float] | None]) -> str:
    known = [each for each in spreads if each]
    return " / ".join(f"{max(each[key] for each in known):.1f}" for key in ("median", "p99", "worst")) if known else "-"


def _used(results: Results) -> ReportTable:
    most: dict[str, float] = {}
    for drive in results.drives:
        for name, value in drive.diagnostics.get("used", {}).items():
            most[name] = max(value, most.get(name, value))
    rows = [[name, f"{value:,}"] for name, value in most.items()]
    return ReportTable("What the unit uses", ["", "Most"], rows, "By its own account, over all drives.")


def costs_table(results: Results) -> ReportTable:
    rows: list[list[str]] = []
    drives = {}
    idle = {drive.scenario for drive in results.drives if _has_idle_fault(drive)}
    for world, part in results.by_world().items():
        for name, group in part.scenarios.items():
            if group.without_faults is not None:
                label = f"{world}: {name}" if world else name
                label += " (see below)" if name in idle else ""
                drives[len(rows)] = scenario_drives(results, name, world)
                changes = zip(cells(group.without_faults, _COSTS), cells(group.summary, _COSTS), strict=True)
                rows.append([label, *(f"{before} -> {after}" for before, after in changes)])
    note = "The same drives without their faults -> with them."
    return ReportTable("What the faults cost", ["", *labels(_COSTS)], rows, note, drives=drives)


def _has_idle_fault(drive: DriveResult) -> bool:
    """Results of 0.1.0 do not list their idle faults, so there any notice may tell of one."""
    return bool(drive.diagnostics.get("idle_faults", _notice_texts(drive)))


def _notices(scenarios: dict[str, list[DriveResult]]) -> ReportTable:
    rows = [
        [name, notice]
        for name, drives in scenarios.items()
        for notice in dict.fromkeys(notice for drive in drives for notice in _notice_texts(drive))
    ]
    return ReportTable("Before you trust these figures", ["", "Notice"], rows)


def _notice_texts(drive: DriveResult) -> list[str]:
    return list(drive.diagnostics.get("notices", ()))
