"""Both papers again: as published, under their own protocol, and on drivers that the model has never seen."""

from .study import papers

__all__ = ["papers"]
