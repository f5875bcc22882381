"""Longer pieces of work that are built on runs and drives."""
