"""Train a detector: drives to features, features to classifiers, and thresholds set by false alarms."""

from .train import train

__all__ = ["train"]
