"""A trained model as a C header."""

import textwrap
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from numpy.typing import ArrayLike

from ...pipeline import signals
from ...pipeline.beats import BEATS
from ...pipeline.features import (
    control,
    entropy,
    evidence,
    feature_stream,
    fusion,
    fusion_2,
    peaks,
    quality,
    rhythms,
    second_waves,
    steering,
    swings,
)
from ...pipeline.models import Model
from ...pipeline.models.baseline import SIZE_FLOOR, Baseline
from ...pipeline.models.classifiers import Layer, Network
from ...scenarios import InputError
from ..reference import timeline
from ..reference.identity import VERSION, model_hash
from ..reference.unit import PATIENCE_WALL_S
from .device import DEVICES, FIRMWARE_SETS

WIDEST_LAYER = 1024  # three arrays of this many floats are in RAM
_LONGEST_TEXT_BYTES = 200
_HOLDERS_OF_CONSTANTS = (
    signals,
    control,
    entropy,
    evidence,
    fusion,
    fusion_2,
    peaks,
    quality,
    rhythms,
    second_waves,
    steering,
    swings,
    timeline,
)


def header(model: Model, name: str, made_by: str) -> str:
    """The text of model.h. A model that the firmware cannot run is refused, under its `name`."""
    if model.feature_set not in FIRMWARE_SETS:
        raise InputError(f"{name}: feature_set: got {model.feature_set!r}; the firmware has: {', '.join(DEVICES)}")
    if model.reads(BEATS) and not model.reads("ppg"):
        raise InputError(f"{name}: takes the heart from beats, and the firmware only from a PPG; train it on one")
    whole_hash = model_hash(model)
    model = model.model_copy(update={"members": model.members_for(has_only_beats=False)})
    if (widest := _widest(model)) > WIDEST_LAYER:
        raise InputError(f"{name}: has a layer {widest} wide; the firmware's RAM holds up to {WIDEST_LAYER}")
    stream = feature_stream(model.feature_set)
    baseline = Baseline(stream, model.baseline_s)
    settle_rows, baseline_rows = (min(rows, 2**32 - 1) for rows in (baseline.settle_rows, baseline.baseline_rows))
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {"single": _single, "singles": _singles, "braced": _braced, "wrapped": _wrapped}
    templates.filters |= {"bytes": _bytes, "string_literal": _string_literal, "place": stream.names.index}
    templates.filters |= {"compact_weights": _compact_weights}
    templates.tests |= {"diagonal": _is_diagonal}
    try:
        return templates.get_template("model.jinja.h").render(
            made_by=made_by,
            name=Path(name).name,
            model=model,
            version=VERSION,
            hash=whole_hash,
            feature_set=FIRMWARE_SETS[model.feature_set],
            devices=DEVICES[FIRMWARE_SETS[model.feature_set]],
            stream=stream,
            baseline=baseline,
            settle_rows=settle_rows,
            baseline_rows=baseline_rows,
            widest=widest,
            size_floor=SIZE_FLOOR,
            patience_s=PATIENCE_WALL_S,
            physio=feature_stream("physio"),
            **{each.__name__.rpartition(".")[2]: each for each in _HOLDERS_OF_CONSTANTS},
        )
    except OverflowError as error:
        raise InputError(f"{name}: {error}") from None


def _widest(model: Model) -> int:
    layers = [member.projection for member in model.members]
    layers += [
        layer for each in model.members if isinstance(each.classifier, Network) for layer in each.classifier.layers
    ]
    return max(max(len(layer.bias), len(layer.weights[0])) for layer in layers)


def _is_diagonal(layer: Layer) -> bool:
    """Whether it only scales each input."""
    return np.array_equal(layer.weights, np.diag(np.diagonal(layer.weights)))


def _compact_weights(layer: Layer) -> ArrayLike:
    return np.diagonal(layer.weights) if _is_diagonal(layer) else layer.weights


def _single(value: float) -> str:
    if abs(value) > float(np.finfo(np.float32).max):
        raise OverflowError(f"holds the number {value:g}, which the firmware's single precision cannot")
    return f"{np.float32(value)!s}f"


def _singles(values: ArrayLike) -> str:
    return _braced(map(_single, np.ravel(values).tolist()))


def _braced(items: Iterable[object]) -> str:
    text = ", ".join(map(str, items))
    return f"{{{text}}}" if len(text) < 70 else f"{{\n    {_wrapped(text)}\n}}"


def _wrapped(text: str) -> str:
    return "\n    ".join(textwrap.wrap(text, 115, break_on_hyphens=False))


def _bytes(data: bytes) -> str:
    escaped = "".join(f"\\x{byte:02X}" for byte in data)
    return f'{{"{escaped}", {len(data)}}}'


def _string_literal(text: str) -> str:
    """Whatever could end the string, start a comment or form a trigraph is written as an octal escape."""
    data = text.encode(errors="replace")[:_LONGEST_TEXT_BYTES]
    return '"' + "".join(chr(b) if bytes([b]).isalnum() or b in b" ._-" else f"\\{b:03o}" for b in data) + '"'
