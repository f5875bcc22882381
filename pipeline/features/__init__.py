"""Causal, streaming features. However the samples are split into blocks, the rows are the same."""

from collections.abc import Mapping
from typing import Literal

from numpy.typing import ArrayLike

from .eyes import EyeStream
from .fusion import FusionStream
from .fusion_2 import Fusion2Stream
from .fusion_eyes import FusionEyesStream
from .physio import PhysioStream
from .steering import SteeringAtSpeedStream, SteeringStream
from .table import FeatureStream, FeatureTable

FeatureSetName = Literal["physio", "steering", "steering-at-speed", "fusion", "fusion-2", "eyes", "fusion-eyes"]
FEATURE_SETS: dict[str, type[FeatureStream]] = {
    "physio": PhysioStream,
    "steering": SteeringStream,
    "steering-at-speed": SteeringAtSpeedStream,
    "fusion": FusionStream,
    "fusion-2": Fusion2Stream,
    "eyes": EyeStream,
    "fusion-eyes": FusionEyesStream,
}

__all__ = ["FEATURE_SETS", "FeatureSetName", "FeatureStream", "FeatureTable", "extract", "feature_stream"]


def feature_stream(feature_set: str) -> FeatureStream:
    """Compute features block by block. Each `push(block)` returns the rows that the block completes."""
    if feature_set not in FEATURE_SETS:
        raise ValueError(f"feature set: got {feature_set!r}; allowed: {', '.join(FEATURE_SETS)}")
    return FEATURE_SETS[feature_set]()


def extract(feature_set: str, signals: Mapping[str, ArrayLike]) -> FeatureTable:
    """The features of whole signals, each at its channel's own rate."""
    return feature_stream(feature_set).push(signals)
