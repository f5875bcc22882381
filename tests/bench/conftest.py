import pytest

from drowsebench.bench.workers import Workers


@pytest.fixture
def in_this_process(monkeypatch):
    """For work that takes no longer than starting a worker would."""
    monkeypatch.setattr(Workers, "map", lambda self, task, items: enumerate(map(task, items)))
