"""The `drowsebench` fixture. pytest loads this file in every project, so it imports nothing until it is used."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from .scoring.results import Results


@pytest.fixture
def drowsebench(tmp_path: Path) -> Callable[..., "Results"]:
    """Takes the arguments of `drowsebench.bench.run`. A failed gate or a broken drive fails the test."""

    def run(*arguments: Any, **options: Any) -> "Results":
        __tracebackhide__ = True
        from .reports.failure import failure_message
        from .runs import runner

        out = Path(options.pop("out", None) or tmp_path / "drowsebench")
        results = runner.run(*arguments, out=out, **options)
        if results.verdict != "pass":
            pytest.fail(f"{failure_message(results)}\nReport: {out / 'report.html'}", pytrace=False)
        return results

    return run
