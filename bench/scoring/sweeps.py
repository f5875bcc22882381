"""Which variants differ only in the value of one parameter."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from .results import Results


@dataclass(frozen=True)
class SweptParameter:
    name: str
    lines: dict[str, dict[str, float]]  # by what stays the same along a line; then the value by label, rising


def swept_parameters(variants: Mapping[str, Results]) -> list[SweptParameter]:
    """Those with numbers for values. Stored runs show a sweep just as those of `--sweep` do."""
    found = []
    for name in dict.fromkeys(name for results in variants.values() for name in results.run.params):
        lines: dict[str, dict[str, float]] = defaultdict(dict)
        for label, results in variants.items():
            value = results.run.params.get(name)
            if isinstance(value, int | float) and not isinstance(value, bool):
                fixed = [f"{key}={other}" for key, other in sorted(results.run.params.items()) if key != name]
                lines[", ".join([results.run.detector, *fixed])][label] = value
        swept = {
            same: dict(sorted(values.items(), key=lambda item: item[1]))
            for same, values in lines.items()
            if len(set(values.values())) > 1
        }
        if swept:
            found.append(SweptParameter(name, swept))
    return found
