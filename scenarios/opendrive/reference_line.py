"""The line that a road is laid along. pyxodr gives the points of its pieces."""

from dataclasses import dataclass
from xml.etree.ElementTree import Element

import numpy as np

from ..files import InputError
from .document import Floats, attribute, in_order

_STEP_M = 0.5
_MAX_GAP_M = 0.5
_LEAST_PIECE_M = 0.001  # editors leave slivers, whose direction is lost in rounding
_LEAST_RADIUS_M = 3.0  # pyxodr cannot lay out much less at this step
_SAME_PER_M = 1e-7  # two curvatures that differ by less are one


@dataclass(frozen=True, kw_only=True, eq=False)
class ReferenceLine:
    length_m: float
    s_m: Floats  # along the line, as the file measures it
    heading_rad: Floats  # at each of those, without jumps of a full turn


def reference_line(road: Element) -> ReferenceLine:
    pieces = [each for each in in_order(road, "planView/geometry") if abs(attribute(each, "length")) >= _LEAST_PIECE_M]
    if not pieces:
        raise InputError("has no <geometry> with a length")
    s_m, headings_rad, length_m, end = [], [], 0.0, None
    for piece in pieces:
        piece_m, where = attribute(piece, "length"), f"<geometry> at s = {attribute(piece, 's'):g}"
        if piece_m < 0:
            raise InputError(f"{where}: got the length {piece_m:g}; allowed: 0 or more")
        local = _points(piece, piece_m) @ (1, 1j)
        turn = np.exp(1j * attribute(piece, "hdg"))
        points = complex(attribute(piece, "x"), attribute(piece, "y")) + local * turn
        if end is not None and (gap_m := abs(points[0] - end)) > _MAX_GAP_M:
            raise InputError(f"{where}: starts {gap_m:.3g} m from the end of the last; allowed: {_MAX_GAP_M} m")
        chords = np.diff(local) * turn
        along_m = np.cumsum(np.abs(chords))
        if not abs(along_m[-1] - piece_m) < min(_MAX_GAP_M + 0.02 * piece_m, piece_m):
            raise InputError(f"{where}: is {along_m[-1]:.4g} m long, but gives its length as {piece_m:.4g} m")
        s_m.append(length_m + (along_m - np.abs(chords) / 2) * piece_m / along_m[-1])
        headings_rad.append(np.angle(chords))
        length_m, end = length_m + piece_m, points[-1]
    return ReferenceLine(
        length_m=length_m, s_m=np.concatenate(s_m), heading_rad=np.unwrap(np.concatenate(headings_rad))
    )


def _points(piece: Element, length_m: float) -> Floats:
    """Rows of ahead and left, from where the piece starts."""
    from pyxodr.geometries import CubicPolynom, ParamCubicPolynom

    shares = np.linspace(0, 1, int(length_m / _STEP_M) + 3)
    for shape in piece:
        match shape.tag:
            case "line":
                return _clothoid(0, 0, length_m, shares)
            case "arc":
                return _clothoid(attribute(shape, "curvature"), attribute(shape, "curvature"), length_m, shares)
            case "spiral":
                return _clothoid(attribute(shape, "curvStart"), attribute(shape, "curvEnd"), length_m, shares)
            case "poly3":
                cubic = CubicPolynom(*(attribute(shape, name) for name in "abcd"))
                return np.asarray(cubic.u_v_from_arc_length(shares * length_m))
            case "paramPoly3":
                curve = ParamCubicPolynom(*(attribute(shape, name + axis) for axis in "UV" for name in "abcd"))
                return np.asarray(curve(shares * (length_m if shape.get("pRange") == "arcLength" else 1)))
    raise InputError("a <geometry> has no shape that we know; allowed: line, arc, spiral, poly3, paramPoly3")


def _clothoid(start_per_m: float, end_per_m: float, length_m: float, shares: Floats) -> Floats:
    """Also an arc or a line, whichever of the three the file calls it."""
    from pyxodr.geometries import Arc, Spiral

    if (sharpest_per_m := max(abs(start_per_m), abs(end_per_m))) > 1 / _LEAST_RADIUS_M:
        raise InputError(f"has a bend of radius {1 / sharpest_per_m:.2g} m, which no vehicle can drive")
    if abs(end_per_m - start_per_m) > _SAME_PER_M:
        return np.asarray(Spiral(length_m, start_per_m, end_per_m)(shares))
    if sharpest_per_m > _SAME_PER_M:
        return np.asarray(Arc((start_per_m + end_per_m) / 2, length_m)(shares))
    return np.column_stack([shares * length_m, np.zeros(len(shares))])
