"""An OpenDRIVE file, read as one lane to drive along.

The way is the longest road, with the linked roads that lead to it and on from it; a fork takes the road that bends
least. The direction is the road's own if it has a driving lane that way, and `rule="LHT"` takes the left lanes, though
overtaking stays to the left. The speed limit is the lane's, or else the road type's, or else a usual one.

Lane links are not followed: where the outermost lane begins or ends, the vehicle takes the new one without steering.
Nobody stops at the file's junctions, and surface and traffic are the usual ones.
"""

from .mapped import MappedRoad, read_opendrive

__all__ = ["MappedRoad", "read_opendrive"]
