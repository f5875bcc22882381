"""Stored runs side by side."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from ...scenarios import InputError
from ..outputs import UNFINISHED
from ..reports.side_by_side import write_side_by_side
from ..scoring.gates import GateOptions, Gates, compare
from ..scoring.pairing import check_paired
from ..scoring.ranking import rank
from ..scoring.results import Results, load_results
from .side_by_side import SideBySide


def rank_runs(runs: Sequence[str | Path], out: str | Path | None = None) -> SideBySide:
    """Rank stored runs of the same drives. Each is a results.json or its folder. With `out`, write the page there."""
    files = _files(runs)
    return _ranked({label: load_results(file) for label, file in files.items()}, files, out)


def compare_runs(runs: Sequence[Path], tolerances: Sequence[str], exact: bool, out: Path | None) -> SideBySide:
    """As `rank_runs`, but each later run is judged with the first as its baseline, unless the first broke.

    What any of them once gave against another baseline is dropped.
    """
    files = _files(runs)
    without_baseline = Gates.of(GateOptions())
    results = {label: without_baseline.judge(load_results(file)) for label, file in files.items()}
    check_paired(results)
    first, *later = files
    if results[first].verdict != "error":
        results |= {label: compare(files[first], files[label], tolerances, exact) for label in later}
    return _ranked(results, files, out)


def _files(runs: Sequence[str | Path]) -> dict[str, Path]:
    """Each run's results, by its label."""
    if isinstance(runs, str | Path) or len(runs) < 2:
        raise InputError(f"runs: got {runs}; allowed: two or more")
    files = [path / "results.json" if path.is_dir() else path for path in map(Path, runs)]
    return dict(zip(_labels(files), files, strict=True))


def _ranked(results: dict[str, Results], files: Mapping[str, Path], out: str | Path | None) -> SideBySide:
    found = SideBySide(results, rank(results))
    if out is not None:
        if any((Path(out) / name).exists() for name in ("results.json", "junit.xml", UNFINISHED)):
            raise InputError(f"{out}: holds a run, whose report the page would replace; choose another --out")
        pages = {label: file.with_name("report.html") for label, file in files.items() if file.name == "results.json"}
        existing = {label: page for label, page in pages.items() if page.exists()}
        write_side_by_side(found.ranking, results, Path(out), existing)
    return found


def _labels(files: Sequence[Path]) -> list[str]:
    """The name of each run's folder or file. Where two share that, their paths; and if need be their places."""
    paths = [file.parent if file.name == "results.json" else file.with_suffix("") for file in files]
    counts = Counter(path.resolve().name for path in paths)
    names = [path.resolve().name if counts[path.resolve().name] == 1 else path.as_posix() for path in paths]
    return [name if names.count(name) == 1 else f"{name} ({place})" for place, name in enumerate(names, 1)]
