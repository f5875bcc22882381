"""The generator: a scenario, a driver and a seed become a drive."""

if __name__ != "drowsebench.synth":  # numba would cache kernels under the wrong module name
    raise ImportError("import this package as drowsebench.synth")

from .dice import Dice, Split
from .drive import Drive, Happening, Origin, Truth
from .simulation import GENERATOR_VERSION, simulate

__all__ = ["GENERATOR_VERSION", "Dice", "Drive", "Happening", "Origin", "Split", "Truth", "simulate"]
