"""Signals to decisions: channels, the detector contract, features and trained models."""

if __name__ != "drowsebench.pipeline":  # numba would cache kernels under the wrong module name
    raise ImportError("import this package as drowsebench.pipeline")

from .detector import Block, Decision, Detector, DetectorInputError
from .features import FeatureTable, extract, feature_stream
from .loading import load_detector
from .signals import CHANNELS, Signal

__all__ = [
    "CHANNELS",
    "Block",
    "Decision",
    "Detector",
    "DetectorInputError",
    "FeatureTable",
    "Signal",
    "extract",
    "feature_stream",
    "load_detector",
]
