"""The world's constants in the forms in which the generator computes with them."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from ..pipeline.signals import Floats
from ..scenarios.files import Section

T = TypeVar("T", bound=NamedTuple)


def at_kss(curve: Sequence[tuple[float, float]], kss: Floats) -> Floats:
    """The value of a curve at each KSS. The curve is points of KSS and value, with straight lines between them."""
    levels, values = zip(*curve, strict=True)
    return np.asarray(np.interp(kss, levels, values))


def for_kernel(arguments: type[T], section: Section) -> T:
    """A named tuple, which a kernel can take, filled from the fields of the same names in a section of the world.

    Declare the tuple in the kernel's own file: numba's cache would miss an edit to it elsewhere.
    """
    return arguments._make(getattr(section, name) for name in arguments._fields)
