"""Two detector files in one process each get the modules of their own folder, even if those have the same names."""

import builtins
import os
import sys
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

# For each detector's folder, in the order of their last use: its modules that have made way for another's.
_set_aside: dict[Path, dict[str, ModuleType]] = {}


def prefer_neighbours(folder: Path) -> None:
    """From now on, `import` finds the modules in `folder` before those of any other detector."""
    if list(_set_aside)[-1:] == [folder] and str(folder) in sys.path:
        return
    own = _set_aside.pop(folder, {})
    for name, module in list(sys.modules.items()):
        top = name.partition(".")[0]
        if (other := _home(top, module)) and PathFinder.find_spec(top, [str(folder)]):
            _set_aside[other][name] = sys.modules.pop(name)
    sys.modules.update(own)
    if _set_aside or str(folder) not in sys.path:
        sys.path[:] = [str(folder), *(each for each in sys.path if each != str(folder))]
    _set_aside[folder] = {}


def builtins_beside(folder: Path) -> dict[str, Any]:
    """Python's builtins for a file in `folder`, so that an import inside one of its functions finds that folder too."""

    def import_beside(*arguments: Any, **keywords: Any) -> ModuleType:
        prefer_neighbours(folder)
        return builtins.__import__(*arguments, **keywords)

    return vars(builtins) | {"__import__": import_beside}


def _home(top: str, module: ModuleType) -> Path | None:
    """The detector's folder that this module was imported from, if any. `top` is the first part of its name."""
    attributes = getattr(module, "__dict__", {})
    place = attributes.get("__file__")
    if place is None:  # a folder without __init__.py
        place = next((each for each in getattr(attributes.get("__path__"), "_path", ()) if isinstance(each, str)), None)
    if not isinstance(place, str):
        return None
    for folder in _set_aside:
        start = str(folder / top)
        if place == start or place.startswith((f"{start}.", start + os.sep)):
            return folder
    return None
