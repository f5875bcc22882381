"""The subjects of a run side by side: each detector or unit with each value of a sweep, under a label."""

import re
import tomllib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from math import prod
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from ...pipeline import Detector
from ...scenarios import InputError
from ...scenarios.files import assignment
from ..hashing import hash_files
from .spec import RunSpec

MOST_VARIANTS = 50
DetectorChoice = str | Path | Callable[..., Detector]

_LONGEST_LABEL = 80
# What the run's folder holds besides, and what Windows takes for a device.
_RESERVED = re.compile(
    r"unfinished|captures|report\.html|results\.json|junit\.xml|summary\.md|(con|prn|aux|nul|com\d|lpt\d)(\..*)?",
    re.IGNORECASE,
)


def parse_sweeps(texts: Iterable[str]) -> dict[str, list[Any]]:
    """The values by name, from NAME=V1,V2. Each is read as `--param` reads one."""
    sweeps: dict[str, list[Any]] = {}
    for text in texts:
        name, _, values = (part.strip() for part in text.partition("="))
        if not name or not all(part.strip() for part in values.split(",")):
            raise InputError(f"--sweep: got {text!r}; allowed: NAME=V1,V2")
        if name in sweeps:
            raise InputError(f"--sweep {name}: is given twice; give all its values at once")
        try:
            sweeps[name] = tomllib.loads(f"values = [{values}]")["values"]
        except tomllib.TOMLDecodeError:
            sweeps[name] = [assignment(f"{name}={value}")[1] for value in values.split(",")]
    return sweeps


def variants(
    common: RunSpec,
    detectors: Sequence[DetectorChoice],
    units: Sequence[str | Path],
    sweep: Mapping[str, Iterable[Any]],
) -> dict[str, RunSpec]:
    """The spec of each variant, by its label. That is also the name of its folder, on any file system."""
    if common.detector or common.unit:
        raise InputError("side by side, the subjects are given as detectors= or units=")
    if detectors and units:
        raise InputError("--unit: takes the place of --detector; run each kind by itself, then `compare` the runs")
    subjects = [replace(common, detector=each) for each in dict.fromkeys(detectors)]
    subjects += [replace(common, unit=each) for each in dict.fromkeys(units)]
    if not subjects:
        raise InputError("nothing to test: give --detector or --unit")
    values = {name: _swept_values(name, given, common) for name, given in sweep.items()}
    if not 2 <= (count := len(subjects) * prod(map(len, values.values()))) <= MOST_VARIANTS:
        raise InputError(f"side by side: got {count}; allowed: 2 to {MOST_VARIANTS} variants")
    names = _short_names([each.unit or each.detector for each in subjects])
    settings = [dict(zip(values, chosen, strict=True)) for chosen in product(*values.values())]
    texts, specs = [], []
    for (name, subject), params in product(zip(names, subjects, strict=True), settings):
        texts.append("_".join([name, *(f"{key}={value}" for key, value in params.items())]))
        specs.append(replace(subject, params={**subject.params, **params}))
    return dict(zip(_labels(texts), specs, strict=True))


def _swept_values(name: str, given: Iterable[Any], common: RunSpec) -> list[Any]:
    if name in common.params:
        raise InputError(f"--sweep {name}: --param sets that too; give one of them")
    values = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    values = [value.item() if isinstance(value, np.generic) else value for value in values]
    if len(values) < 2 or len(set(map(repr, values))) < len(values):
        raise InputError(f"--sweep {name}: got {values}; allowed: two or more values, each once")
    return values


def _short_names(subjects: Sequence[object]) -> list[str]:
    """A class's name or a file's stem. Where two share that, each is named as it was given."""
    given = [str(each) if isinstance(each, str | Path) else getattr(each, "__name__", "detector") for each in subjects]
    short = [name if (name := each.rpartition(":")[2]).isidentifier() else PurePath(each).stem for each in given]
    counts = Counter(name.lower() for name in short)
    return [name if counts[name.lower()] == 1 else whole for name, whole in zip(short, given, strict=True)]


def _labels(texts: Sequence[str]) -> list[str]:
    """Harmless names of folders. One that would clash gets a hash of its text, or failing that its place."""
    plain = [re.sub(r"[^A-Za-z0-9_.=+-]+", "-", text)[-_LONGEST_LABEL:].strip(".-") for text in texts]
    counts = Counter(label.lower() for label in plain)
    labels = []
    for place, (text, label) in enumerate(zip(texts, plain, strict=True), 1):
        if not label or counts[label.lower()] > 1 or _RESERVED.fullmatch(label):
            mark = str(place) if texts.count(text) > 1 else hash_files([], text)[:6]
            label = f"{mark}~{label}"  # no plain label has a tilde
        labels.append(label)
    return labels
