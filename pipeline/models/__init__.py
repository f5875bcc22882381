"""Trained detectors: stored as JSON, run without the libraries that fitted them."""

from .model import Model, load_model, shipped_models
from .trained import TrainedDetector

__all__ = ["Model", "TrainedDetector", "load_model", "shipped_models"]
