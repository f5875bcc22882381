"""The thing under test: its file, its program and what it says."""
