"""What the reference unit and the firmware say of themselves before READY."""

import hashlib
from importlib.metadata import version

from ...pipeline.detector import Detector
from ...pipeline.models import Model, TrainedDetector

VERSION = version("drowsebench")


def identity(detector: Detector) -> str:
    """The reference unit's line."""
    name = f"drowsebench-reference-unit {VERSION}"
    return f"{name} MODEL {model_hash(detector.model)}" if isinstance(detector, TrainedDetector) else name


def model_hash(model: Model) -> str:
    return hashlib.sha256(model.model_dump_json().encode()).hexdigest()[:12]
