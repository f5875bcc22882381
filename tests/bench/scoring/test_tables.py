import json
import pickle

import numpy as np
import pandas as pd
import pytest

from drowsebench import bench
from drowsebench.bench.scoring.assessment import Driven
from drowsebench.bench.scoring.outcome import Outcome
from drowsebench.bench.scoring.run_record import Run, versions
from drowsebench.bench.scoring.traits import TRAITS
from drowsebench.bench.scoring.worlds import assess_worlds
from drowsebench.bench.workers import Broken
from drowsebench.scenarios import InputError, Scoring
from drowsebench.scenarios.driver import Driver

NAMES = ("drives", "episodes", "false_alarms")
RELEASED = ["direct", "compared", "broken", "faults", "hardware", "recording", "folders", "score"]


def hour(alarms, heart_rate_bpm):
    """KSS 3 until 1800 s, 7 until 2100 s and then 8, at 50 km/h until 1000 s and then 100, on a radius of 1 km."""
    return Outcome(
        duration_s=3600,
        alarms=np.array(alarms, dtype=float).reshape(-1, 2),
        levels=np.repeat([3, 7, 8], [1800, 300, 1500]).astype(np.int8),
        marks=[("talking", 500, 560), ("talking", 700, 710), ("jam", 2300, 2500), ("fault: dropout", 1190, 1200)],
        traits={"heart_rate_bpm": heart_rate_bpm, "pace": 0.5},
        road="motorway",
        vehicle="bus",
        speeds_kmh=np.repeat([50.0, 100.0], [1000, 2600]),
        curvatures_per_m=np.full(3600, -0.001),
    )


@pytest.fixture(scope="module")
def results():
    drives = [
        Driven("day", 0, "a", hour([[600, 610], [650, 660], [1200, 1750], [2160, 2170]], 60), "central"),
        Driven("day", 1, "a", Broken("it raised"), "central"),
        Driven("dusk", 0, "b", hour([], 60), "central"),
        Driven("night", 0, "c", hour([[2500, 2600]], 90), "central"),
    ]
    return assess_worlds(drives, Run(detector="<b>mine", seed=0, scoring=Scoring(), versions=versions()))


def test_false_alarms_are_those_that_count_with_what_went_on(results):
    table = results.table("false_alarms")
    assert table[["start_s", "end_s"]].to_numpy().tolist() == [[600, 660], [1200, 1500], [1500, 1750]]
    assert table.events.tolist() == ["talking", "fault: dropout", ""]
    assert table.event_talking.tolist() == [True, False, False] and table.fault_dropout.sum() == 1
    assert table.speed_kmh.tolist() == [50, 100, 100] and set(table.bends_deg_per_km) == {57.3}
    assert set(table.kss) == {3} and set(table.road) == {"motorway"} and set(table.vehicle) == {"bus"}


def test_episodes_have_the_traits_of_their_own_drive(results):
    table = results.table("episodes")
    assert table.in_time.tolist() == [True, False, False] and table.detected.tolist() == [True, False, True]
    assert table.latency_s.fillna(-1).tolist() == [60, -1, 400]
    assert table.heart_rate_bpm.tolist() == [60, 60, 90] and table.event_jam.all() and not table.event_talking.any()
    assert table.drive.tolist() == [0, 2, 3]


def test_a_drive_that_broke_has_a_row_without_figures(results):
    table = results.table("drives")
    assert table.status.tolist() == ["ok", "error", "ok", "ok"] and table.error[1] == "it raised"
    assert table.loc[1, ["false_alarms", "alarms", "event_talking", "pace"]].isna().all()
    assert table.loc[0, ["false_alarms", "alarms", "event_talking", "event_yawn"]].tolist() == [3, 4, 2, 0]


def test_a_stored_run_gives_the_same_tables_and_keeps_each_trait_once(results, tmp_path):
    (tmp_path / "results.json").write_text(text := results.model_dump_json())
    loaded = bench.load_results(tmp_path)
    for name in NAMES:
        pd.testing.assert_frame_equal(loaded.table(name), results.table(name))
    assert text.count('"pace"') == 1 and text.count('"heart_rate_bpm"') == 2
    assert pickle.loads(pickle.dumps(loaded)) == loaded == results


@pytest.mark.parametrize("name", RELEASED)
def test_released_results_give_tables_that_agree_with_their_summary(root, results, name):
    path = root / f"tests/released/results/{name}.json"
    summary = json.loads(path.read_text(encoding="utf-8"))["summary"]
    drives, episodes, false_alarms = map(bench.load_results(path).table, NAMES)
    assert len(episodes) == drives.episodes.sum() == (summary["episodes"] or 0)
    assert episodes.in_time.sum() == (summary["in_time"] or 0)
    assert len(false_alarms) == drives.false_alarms.sum() == (summary["false_alarms"] or 0)
    assert episodes.heart_rate_bpm.isna().all() and episodes.event_jam.isna().all()
    assert list(episodes) == [column for column in results.table("episodes") if column != "fault_dropout"]


def test_an_unknown_table_is_refused(results):
    with pytest.raises(InputError, match=r"got 'episode'.*episodes"):
        results.table("episode")


def test_every_trait_has_its_own_column_and_words(results):
    assert TRAITS.keys() == Driver.model_fields.keys()
    for name in NAMES:
        columns = results.table(name).columns
        assert columns.is_unique and set(TRAITS) <= set(columns)
    assert TRAITS["heart_rate_change"].amount(0.025) == "+2.5%" and TRAITS["pulse_rise_s"].amount(0.2) == "0.2 s"


def test_results_and_their_parts_show_short(results):
    many = results.model_validate(dict(results) | {"drives": [*results.drives] * 250})
    parts = [many, many.drives, many.drives[0], many.scenarios, many.scenarios["day"], many.worlds, many.run]
    assert max(len(show(part)) for part in parts for show in (repr, str)) < 1200
    assert "error" in repr(many) and "1 of 4 drives broke" in repr(many)
    assert ["in_time_rate", "0.333"] in [line.split()[:2] for line in str(many).splitlines()]
    assert "<td>0.333</td>" in many._repr_html_() and "<b>" not in many._repr_html_()
