import pickle
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drowsebench.scenarios import InputError, load_scenario
from drowsebench.scenarios.loading import overridden
from drowsebench.scenarios.opendrive import read_opendrive
from drowsebench.synth import simulate

SCENARIO = 'duration = 120\nsleepiness.kss = [[0, 3]]\ntrack = "{}"'
ARC = '<arc curvature="0.01"/>'


def lane(number, width=4, kind="driving", more=""):
    return f'<lane id="{number}" type="{kind}"><width sOffset="0" a="{width}" b="0" c="0" d="0"/>{more}</lane>'


def piece(shape, length=200, x=0, heading=0):
    return f'<geometry s="{x}" x="{x}" y="0" hdg="{heading}" length="{length}">{shape}</geometry>'


def road(shape="<line/>", length=200, *, name="1", right=None, left="", more="", rule="RHT", offset="", then=""):
    sides = f"<left>{left}</left><right>{lane(-1) if right is None else right}</right>"
    lanes = f'<lanes>{offset}<laneSection s="0">{sides}</laneSection></lanes>'
    return f'<road id="{name}" rule="{rule}">{more}<planView>{piece(shape, length)}{then}</planView>{lanes}</road>'


def document(*parts):
    return f"<OpenDRIVE>{''.join(parts)}</OpenDRIVE>"


def link(end, kind, name, contact="start"):
    return f'<link><{end} elementType="{kind}" elementId="{name}" contactPoint="{contact}"/></link>'


def speed(attributes):
    return f'<type s="0" type="motorway"><speed {attributes}/></type>'


def along(mapped):
    return np.linspace(0, mapped.length_m, len(mapped.lanes))


@pytest.fixture
def read(write):
    return lambda *parts: read_opendrive(write("road.xodr", document(*parts)))


@pytest.mark.parametrize(
    ("shape", "length_m", "at_100_m"),
    [
        ("<line/>", 200, 0),
        ('<arc curvature="0"/>', 200, 0),
        (ARC, 200, 0.01),
        ('<spiral curvStart="0.002" curvEnd="-0.01"/>', 200, -0.004),
        ('<spiral curvStart="0.005" curvEnd="0.005"/>', 200, 0.005),
        ('<poly3 a="0" b="0" c="0.0002" d="0"/>', 200, 0.0004),
        ('<paramPoly3 aU="0" bU="200" cU="0" dU="0" aV="0" bV="0" cV="-8" dV="0"/>', 200.2, -0.0004),
        ('<paramPoly3 pRange="arcLength" aU="0" bU="1" cU="0" dU="0" aV="0" bV="0" cV="2e-4" dV="0"/>', 200, 0.0004),
    ],
)
def test_each_shape_has_its_curvature(read, shape, length_m, at_100_m):
    mapped = read(road(shape, length_m, offset='<laneOffset s="0" a="2" b="0" c="0" d="0"/>'))
    assert np.interp(100, along(mapped), mapped.curvature_per_m) == pytest.approx(at_100_m, rel=0.01)


@pytest.mark.parametrize(
    ("layout", "radius_m", "lanes"),
    [
        ({"right": lane(-1, 1, "border") + lane(-2) + lane(-3) + lane(-4, 3, "stop")}, 107, 2),
        ({"right": lane(-1) + lane(-2, 1)}, 102, 1),
        ({"right": "", "left": lane(1)}, -98, 1),
        ({"left": lane(1), "rule": "LHT"}, 98, 1),
    ],
)
def test_the_outermost_driving_lane_is_driven(read, layout, radius_m, lanes):
    mapped = read(road(ARC, **layout))
    assert 1 / np.median(mapped.curvature_per_m) == pytest.approx(radius_m, rel=1e-3)
    assert mapped.length_m == pytest.approx(2 * abs(radius_m), abs=0.2)
    assert (set(mapped.lanes), set(mapped.lane_width_m)) == ({lanes}, {4})


def test_a_lane_that_shifts_sideways_bends(read):
    mapped = read(road(offset='<laneOffset s="0" a="0" b="0" c="1e-4" d="0"/>'))
    assert set(mapped.curvature_per_m) == {2e-4}


@pytest.mark.parametrize(
    ("layout", "first_and_last_kmh"),
    [
        ({}, (90, 90)),
        ({"more": speed('max="no limit"')}, (120, 120)),
        ({"more": speed('max="20"') + '<type s="100" type="townLocal"/>'}, (72, 50)),
        ({"more": speed('max="50" unit="mph"'), "right": lane(-1, more='<speed sOffset="90" max="10"/>')}, (80.5, 36)),
    ],
)
def test_speed_limits(read, layout, first_and_last_kmh):
    limits_kmh = read(road(**layout)).speed_limit_kmh
    assert (limits_kmh[0], limits_kmh[-1]) == first_and_last_kmh


def test_links_are_followed_both_ways_and_a_fork_takes_the_straighter_road(read):
    fork = "".join(f'<connection incomingRoad="main" connectingRoad="{name}" contactPoint="start"/>' for name in "ab")
    mapped = read(
        road(length=500, name="main", more=link("successor", "junction", "j")),
        road(ARC, 100, name="a", right=lane(-1, 9)),
        road(length=100, name="b", right=lane(-1, 5), more=link("successor", "road", "reversed", "end")),
        road(ARC, 100, name="reversed", left=lane(1, 6), more=link("predecessor", "road", "main")),
        road(length=100, name="first", right=lane(-1, 3), more=link("successor", "road", "main")),
        f'<junction id="j">{fork}</junction>',
    )
    assert np.interp([50, 350, 650, 750], along(mapped), mapped.lane_width_m).tolist() == [3, 4, 5, 6]
    assert mapped.length_m == pytest.approx(797, abs=0.2)
    assert 1 / mapped.curvature_per_m[-5] == pytest.approx(-97, rel=1e-3)


BOMB = '<!DOCTYPE OpenDRIVE [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]><OpenDRIVE>&b;</OpenDRIVE>'
REFUSED = {
    "not valid XML": "time_s,steering",
    "root element <html>": "<html/>",
    "XML entities": BOMB,
    "no road has a driving lane": document(road(right=lane(-1, kind="sidewalk"))),
    "2.6 m or wider": document(road(right=lane(-1, 2))),
    "lane 40 m wide": document(road(right=lane(-1, 40))),
    "by <border>": document(road()).replace("<width", "<border"),
    "road 1: <arc> curvature: got 'NaN'": document(road('<arc curvature="NaN"/>')),
    "radius 0.5 m": document(road('<arc curvature="2"/>')),
    "radius 7 m": document(road('<arc curvature="0.2"/>')),
    "folds over itself": document(road('<arc curvature="-0.25"/>', right=lane(-1, 9))),
    "kink": document(road(then=piece("<line/>", x=200, heading=1.5))),
    "starts 30 m from the end": document(road(then=piece("<line/>", x=230))),
    "gives its length as 200": document(road('<paramPoly3 aU="0" bU="1" cU="0" dU="0" aV="0" bV="0" cV="0" dV="0"/>')),
    "no shape that we know": document(road("<bezier/>")),
    "is 50 m long": document(road(length=50)),
    "up to 500 km": document(road(length=1e8)),
    "2 roads have the id": document(road(), road()),
    "360 km/h.*m/s": document(road(more=speed('max="100"'))),
    "unit: got 'knots'": document(road(more=speed('max="50" unit="knots"'))),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_file_that_cannot_be_driven_is_refused_with_the_scenario(write, cause):
    write("bad.xodr", REFUSED[cause])
    with pytest.raises(InputError, match=rf"drive.toml: track: .*bad.xodr: .*{cause}"):
        load_scenario(write("drive.toml", SCENARIO.format("bad.xodr")))


def test_a_file_that_is_missing_or_too_large_is_refused(write):
    with pytest.raises(InputError, match="no such file"):
        read_opendrive(Path("none.xodr"))
    with write("large.xodr", "").open("wb") as file:
        file.truncate(20_000_001)
    with pytest.raises(InputError, match="limit of 20 MB"):
        read_opendrive(Path("large.xodr"))


NUMBERS = st.sampled_from([0, 1e-300, 1e-6, -1e-3, 0.3, 1, -200, 1e9])


@given(shape=st.sampled_from(["spiral", "poly3", "paramPoly3"]), numbers=st.lists(NUMBERS, min_size=14, max_size=14))
def test_odd_numbers_give_a_road_or_a_refusal(tmp_path_factory, shape, numbers):
    names = ["curvStart", "curvEnd", *(name + axis for axis in ("", "U", "V") for name in "abcd")]
    attributes = " ".join(f'{name}="{number}"' for name, number in zip(names, numbers, strict=True))
    path = tmp_path_factory.getbasetemp() / "odd.xodr"
    path.write_text(document(road(f"<{shape} {attributes}/>")))
    try:
        mapped = read_opendrive(path)
    except InputError:
        return
    assert np.abs(mapped.curvature_per_m).max() <= 0.1


def test_the_hash_covers_the_road_and_not_where_its_file_is(write):
    write("a/maps/one.xodr", document(road(ARC)))
    write("b/two.XODR", document(road(ARC)).replace("><", ">\n<"))
    write("c/two.XODR", document(road('<arc curvature="0.011"/>')))
    write("a/drive.toml", SCENARIO.format("maps/one.xodr"))
    extended = load_scenario(write("d/drive.toml", 'extends = "../a/drive.toml"'))
    moved, changed = (load_scenario(write(f"{folder}/drive.toml", SCENARIO.format("two.XODR"))) for folder in "bc")
    assert extended.digest == moved.digest != changed.digest
    assert load_scenario("a/drive.toml", ["track=c/two.XODR"]).track == changed.track


def test_a_loaded_scenario_needs_its_file_no_more_and_the_road_repeats(write):
    write("maps/bend.xodr", document(road('<spiral curvStart="0" curvEnd="0.002"/>', 400)))
    chain = SCENARIO.replace('"{}"', '[{ road = "bend.xodr", length = "2km" }]')
    scenario = load_scenario(write("maps/drive.toml", chain))
    shutil.rmtree("maps")
    scenario = overridden(pickle.loads(pickle.dumps(scenario)), ["track[0].length=9km"])
    route = simulate(scenario, 0, channels=("speed",)).truth.route
    assert route.distance_m[-1] > 1200
    expected = np.interp(route.distance_m % 600.8, [0, 400.8, 600.8], [0, 0.002, 0])
    assert route.curvature_per_m == pytest.approx(expected, abs=2e-4)


def declared_curvature(path, name, s_m):
    """From the file's own numbers, by calculus."""
    curvature = np.zeros(len(s_m))
    for geometry in ElementTree.parse(path).iterfind(f"road[@id='{name}']/planView/geometry"):
        within_m, length_m = s_m - float(geometry.get("s")), float(geometry.get("length"))
        numbers = {key: float(value) for key, value in geometry[0].items() if key != "pRange"}
        if geometry[0].tag == "paramPoly3":
            u, v = (np.polynomial.Polynomial([numbers[each + axis] for each in "abcd"]).deriv() for axis in "UV")
            values = (u * v.deriv() - v * u.deriv())(within_m) / (u**2 + v**2)(within_m) ** 1.5
        else:
            ends = [numbers.get(end, numbers.get("curvature", 0)) for end in ("curvStart", "curvEnd")]
            values = np.interp(within_m, [0, length_m], ends)
        curvature = np.where(within_m >= 0, values, curvature)
    return curvature


@pytest.mark.parametrize(
    ("name", "before_m", "length_m", "right_m", "lanes"),
    [
        ("alks_road_different_curvatures", 0, 5100, 11.5, 3),
        ("e6mini", 0, 1464.4, 11.7, 3),
        ("soderleden", 239.8, 1473.7, 1.75, 2),
    ],
)
def test_published_files_have_the_curvature_that_they_declare(data, name, before_m, length_m, right_m, lanes):
    path = data / "roads" / f"{name}.xodr"
    mapped = read_opendrive(path)
    s_m = np.arange(0, length_m, 1.0)
    declared = declared_curvature(path, "0", s_m)
    stretch = 1 + declared * right_m
    error = np.interp(before_m + np.cumsum(stretch) - 1, along(mapped), mapped.curvature_per_m) - declared / stretch
    assert np.percentile(np.abs(error), 90) < 0.02 * np.abs(declared).mean()  # a step in it is spread over 10 m
    assert mapped.length_m == pytest.approx(before_m + stretch.sum(), abs=1.5)
    assert set(mapped.lanes) == {lanes}
