"""The commands that fit and show recordings."""
