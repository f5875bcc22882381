"""The command line that drives a run's drives again."""

from collections.abc import Iterator
from dataclasses import fields
from inspect import getsourcefile, isclass
from pathlib import Path
from typing import Any

import tomli_w

from ...scenarios import World, load_worlds
from ...scenarios.world_files import ALL_WORLDS
from ..drives.recordings import Reading
from ..drives.targets import listed
from ..subjects.footprint import is_installed
from .spec import RunSpec

# Any other option's flag is its name.
_FLAGS = {
    "overrides": "--set",
    "params": "--param",
    "timeout_s": "--timeout",
    "budget_s": "--budget",
    "columns": "--column",
    "rate_hz": "--rate",
    "tolerances": "--tolerance",
}


def flag(option: str) -> str:
    return _FLAGS.get(option, "--" + option.replace("_", "-"))


def replay_words(spec: RunSpec, seed: int) -> list[str]:
    """The arguments of `run` that decide what happens on each drive; none if a part exists only in Python."""
    options: dict[str, Any] = spec.drive_options() | {"seed": seed, "detector": _typed_detector(spec.detector)}
    targets, reading = listed(options.pop("targets")), options.pop("reading") or Reading()
    if not all(isinstance(each, str | Path) for each in [*targets, *spec.world_choices, options["detector"] or ""]):
        return []
    try:
        options["params"] = [f"{name}={_typed_value(value)}" for name, value in spec.params.items()]
    except TypeError:
        return []
    usual = {each.name: each.default for each in (*fields(RunSpec), *fields(Reading))}
    given = {name: value for name, value in (options | vars(reading)).items() if value != usual[name]}
    return [*map(str, targets), *(word for name, value in given.items() for word in _words(flag(name), value))]


def world_words(spec: RunSpec) -> dict[str, str]:
    """If the run has several worlds, what `--world` takes for each, by its name."""
    words: dict[str, str] = {}
    for given in spec.world_choices:
        for world in load_worlds([given]):
            words.setdefault(world.name, world.name if isinstance(given, World) or given == ALL_WORLDS else str(given))
    return words if len(words) > 1 else {}


def _typed_detector(detector: object) -> object:
    """A class as the command line finds it, if it can: by its module in a package that lies here or is installed."""
    if not (isclass(detector) and detector.__qualname__.isidentifier() and detector.__module__ != "__main__"):
        return detector
    file, (top, dot, _) = str(getsourcefile(detector)), detector.__module__.partition(".")
    in_package = dot and (Path(file).resolve().is_relative_to(Path(top).resolve()) or is_installed(file))
    return f"{detector.__module__ if in_package else file}:{detector.__name__}"


def _typed_value(value: object) -> str:
    """As --param reads it: TOML on one line. Raises TypeError for what TOML cannot hold."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_typed_value(key)} = {_typed_value(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_typed_value, value)) + "]"
    return tomli_w.dumps({"value": str(value) if isinstance(value, Path) else value}).removeprefix("value = ").strip()


def _words(option_flag: str, value: Any) -> Iterator[str]:
    for each in value if isinstance(value, list | tuple) else [value]:
        yield option_flag
        if each is not True:
            yield str(each)
