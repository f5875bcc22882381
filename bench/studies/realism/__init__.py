"""Synthetic beside real: reference statistics, and a classifier that tries to tell them apart."""

from .study import Realism, realism

__all__ = ["Realism", "realism"]
