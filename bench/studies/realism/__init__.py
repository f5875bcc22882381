"""Synthetic beside real: reference statistics, and a classifier that tries to separate the two."""

from .study import Realism, realism

__all__ = ["Realism", "realism"]
