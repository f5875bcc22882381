"""Find a detector by what the user typed: a built-in name, a model file, `file.py:Class` or `module:Class`."""

import copy
import hashlib
import importlib
import importlib.util
import inspect
import sys
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from .detector import Detector, DetectorInputError
from .models import TrainedDetector, load_model, shipped_models
from .neighbours import builtins_beside, prefer_neighbours


def model_file(spec: str) -> Path | None:
    """The stored model that `spec` names, or None if it names a class."""
    if spec in shipped_models():
        return shipped_models()[spec]
    if spec.lower().endswith(".json"):
        return Path(spec)
    source, _, name = spec.rpartition(":")
    if not source or not name.isidentifier():
        raise DetectorInputError(
            f"unknown detector {spec!r}; allowed: {', '.join(shipped_models())}, a model file (.json), "
            "file.py:Class, module:Class, an FMU (.fmu) or a C library (.so, .dll, .dylib)"
        )
    return None


def load_detector(spec: str, params: Mapping[str, Any] | None = None) -> Callable[[], Detector]:
    """Return a function that makes the named detector. `params` go to its constructor."""
    if path := model_file(spec):
        return with_params(partial(TrainedDetector, load_model(path)), params or {}, spec)
    make, source = with_params(load_class(spec), params or {}, spec), spec.rpartition(":")[0]
    return partial(_make_beside, Path(source).resolve().parent, make) if source.endswith(".py") else make


def _make_beside(folder: Path, make: Callable[[], Detector]) -> Detector:
    prefer_neighbours(folder)
    return make()


def with_params(factory: Callable[..., Detector], params: Mapping[str, Any], name: str) -> Callable[[], Detector]:
    signature = inspect.signature(factory)
    try:
        signature.bind(**params)
    except TypeError as error:
        takes = ", ".join(signature.parameters) or "none"
        raise DetectorInputError(f"{name}: {error}; what it takes, by --param name=value: {takes}") from None

    return lambda: factory(**copy.deepcopy(dict(params)))


def load_class(spec: str) -> Any:
    """The object behind `file.py:Name` or `module:Name`. A file may import its neighbours."""
    source, _, name = spec.rpartition(":")
    module = _import_file(Path(source)) if source.endswith(".py") else _import_module(source)
    if not callable(found := getattr(module, name, None)):
        classes = [key for key, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__]
        raise DetectorInputError(f"{source}: has no class {name!r}; it defines: {', '.join(classes) or 'nothing'}")
    return found


def detector_files(spec: str) -> list[Path]:
    """The files of a loaded detector: its model, or its source and the neighbours that it has imported."""
    if path := model_file(spec):
        return [path]
    source = spec.rpartition(":")[0]
    main = Path(source if source.endswith(".py") else inspect.getfile(_import_module(source))).resolve()
    neighbours = {
        Path(file)
        for name, module in list(sys.modules.items())
        if isinstance(file := getattr(module, "__dict__", {}).get("__file__"), str)
        and (file.startswith(str(main.parent / name.partition(".")[0])) or Path(file).parent == main.parent)
    }
    return [main, *sorted(path for path in neighbours - {main} if path.is_file())]


def _import_file(path: Path) -> ModuleType:
    """From its source each time, as bytecode misses a quick edit."""
    if not path.is_file():
        raise DetectorInputError(f"{path}: no such detector file")
    path = path.resolve()
    # A name of its own, so that the user's `signal.py` or `random.py` does not replace Python's.
    name = f"detector_{hashlib.sha256(bytes(path)).hexdigest()[:8]}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    prefer_neighbours(path.parent)
    vars(module)["__builtins__"] = builtins_beside(path.parent)
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module


def _import_module(name: str) -> ModuleType:
    if not all(part.isidentifier() for part in name.split(".")):
        raise DetectorInputError(f"{name!r} is neither a module name nor a file that ends in .py")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if f"{name}.".startswith(f"{error.name}."):
            raise DetectorInputError(f"unknown detector: there is no module {name!r}") from None
        raise
