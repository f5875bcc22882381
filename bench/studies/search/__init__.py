"""Hunt through a scenario's ranges for the drives that break a detector."""

from .study import Search, search

__all__ = ["Search", "search"]
