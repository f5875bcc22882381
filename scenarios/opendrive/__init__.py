"""An OpenDRIVE file, read as one lane to drive along."""

from .mapped import MappedRoad, read_opendrive

__all__ = ["MappedRoad", "read_opendrive"]
