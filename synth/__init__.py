"""The generator: a scenario, a driver and a seed become a drive."""

if __name__ != "drowsebench.synth":  # numba would cache kernels under the wrong module name
    raise ImportError("import this package as drowsebench.synth")

from .drive import Drive, Origin, Route, TrueEvent, Truth
from .random_streams import RandomStreams, Split
from .simulation import GENERATOR_VERSION, simulate

__all__ = ["GENERATOR_VERSION", "Drive", "Origin", "RandomStreams", "Route", "Split", "TrueEvent", "Truth", "simulate"]
