"""The sensor that each channel passes through."""

from .constants import Constants


class InstrumentConstants(Constants):
    """The noise, resolution and update rate of each channel's sensor."""
