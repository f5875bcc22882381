"""Running, scoring, training and studies.

The names load on first use, since every worker and pytest run imports this file.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .drives.exports import features, generate, windows
    from .drives.recordings import Reading, read_recording
    from .firmware import export_firmware
    from .runs.outside import score
    from .runs.runner import run
    from .runs.side_by_side import SideBySide, side_by_side
    from .runs.stored import rank_runs
    from .scoring.gates import compare
    from .scoring.results import Results, load_results
    from .studies.calibration import calibrate
    from .studies.papers import papers
    from .studies.realism import realism
    from .studies.search import search
    from .studies.training import train

__all__ = [
    "Reading",
    "Results",
    "SideBySide",
    "calibrate",
    "compare",
    "export_firmware",
    "features",
    "generate",
    "load_results",
    "papers",
    "rank_runs",
    "read_recording",
    "realism",
    "run",
    "score",
    "search",
    "side_by_side",
    "train",
    "windows",
]

_HOMES = {
    ".drives.exports": ("features", "generate", "windows"),
    ".firmware": ("export_firmware",),
    ".drives.recordings": ("Reading", "read_recording"),
    ".runs.runner": ("run",),
    ".runs.side_by_side": ("SideBySide", "side_by_side"),
    ".runs.stored": ("rank_runs",),
    ".scoring.gates": ("compare",),
    ".runs.outside": ("score",),
    ".scoring.results": ("Results", "load_results"),
    ".studies.calibration": ("calibrate",),
    ".studies.papers": ("papers",),
    ".studies.realism": ("realism",),
    ".studies.search": ("search",),
    ".studies.training": ("train",),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(home, __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
