"""The command line that drives a run's drives again."""

import json
from collections.abc import Mapping, Sequence
from inspect import getsourcefile, isclass
from pathlib import Path
from typing import Any

from ..drives.recordings import Reading


def replay_words(
    targets: Sequence[object],
    detector: object,
    params: Mapping[str, Any],
    reading: Reading | None,
    options: Mapping[str, Any],
) -> list[str]:
    """The arguments of `run` that decide what happens on each drive; none if a part exists only in Python."""
    if isclass(detector) and detector.__qualname__.isidentifier() and detector.__module__ != "__main__":
        detector = f"{getsourcefile(detector)}:{detector.__name__}"
    if not all(isinstance(each, str | Path) for each in [*targets, detector or ""]):
        return []
    try:
        options = {"detector": detector, "param": [f"{key}={_toml(each)}" for key, each in params.items()], **options}
    except TypeError:
        return []
    if reading and reading != Reading():
        options |= {"column": reading.columns, "rate": reading.rate_hz, "kss": reading.kss}
        options |= {"encoding": reading.encoding, "span": reading.span}
    words = [str(target) for target in targets]
    for name, given in options.items():
        flag = "--" + name.replace("_", "-")
        for value in given if isinstance(given, list | tuple) else [given]:
            if value is True:
                words.append(flag)
            elif value is not None and value is not False and (name, value) != ("via", "direct"):
                words += [flag, str(value)]
    return words


def _toml(value: object) -> str:
    """As --param reads it."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_toml, value)) + "]"
    if isinstance(value, str | Path):
        return json.dumps(str(value), ensure_ascii=False)
    if isinstance(value, int | float):
        return str(value).lower()
    raise TypeError(f"{value!r} cannot be typed on a command line")
