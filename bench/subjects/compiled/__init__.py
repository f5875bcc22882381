"""Production code without a wrapper: an FMU, or a C library with the functions of drowsebench.h."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from ....pipeline import Detector, DetectorInputError, load_detector
from .detector import CompiledDetector
from .library import Library

__all__ = ["CompiledDetector", "is_compiled", "load_any_detector"]

_LIBRARY_SUFFIXES = (".so", ".dll", ".dylib")


def is_compiled(spec: str) -> bool:
    return spec.lower().endswith((".fmu", *_LIBRARY_SUFFIXES))


def load_any_detector(spec: str, params: Mapping[str, Any]) -> Callable[[], Detector]:
    """As `load_detector`, for compiled code too. None of that runs before a detector is made."""
    if not is_compiled(spec):
        return load_detector(spec, params)
    path = Path(spec).absolute()
    if not path.is_file():
        raise DetectorInputError(f"{spec}: no such detector file")
    if spec.lower().endswith(_LIBRARY_SUFFIXES):
        return partial(CompiledDetector, spec, partial(Library, path), params)
    try:
        from .fmu import Fmu, read_fmu
    except ModuleNotFoundError as error:
        raise DetectorInputError(f"{spec}: needs {error.name}; install drowsebench with the extra `fmu`") from None
    return partial(CompiledDetector, spec, partial(Fmu, path, read_fmu(spec)), params)
