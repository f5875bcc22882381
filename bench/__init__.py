"""What the command line does, as functions. They load on first use: every worker and pytest run imports this file."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .drives.exports import features, generate, windows
    from .drives.recordings import Reading, read_recording
    from .firmware import export_firmware
    from .runs.outside import score
    from .runs.runner import run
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
    "calibrate",
    "compare",
    "export_firmware",
    "features",
    "generate",
    "load_results",
    "papers",
    "read_recording",
    "realism",
    "run",
    "score",
    "search",
    "train",
    "windows",
]

_HOMES = {
    ".drives.exports": ("features", "generate", "windows"),
    ".firmware": ("export_firmware",),
    ".drives.recordings": ("Reading", "read_recording"),
    ".runs.runner": ("run",),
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
