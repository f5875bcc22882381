"""What a hardware run adds to every report."""

from ..scoring.results import Results
from .wording import Table


def hardware_tables(results: Results) -> list[Table]:
    return []
