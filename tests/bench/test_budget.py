"""Which drives fit into a night."""

from collections import Counter

import pytest

from drowsebench.bench.drives.plays import sharing_fault_free
from drowsebench.bench.drives.targets import DriveOptions, plan
from drowsebench.bench.runs.budget import fit
from drowsebench.bench.subjects.real_time import Pace, estimate, plays_s
from drowsebench.scenarios import InputError, Scenario

HOUR = 3600


def pace(at_once=1, time_scale=1, start_s=0):
    return Pace(at_once=at_once, time_scale=time_scale, start_s=start_s)


def drives(*targets, **options):
    return plan(DriveOptions(targets=targets, **options), several_worlds=True).sources


def lasting(**hours):
    made = (
        Scenario(name=name, duration=each * HOUR, sleepiness={"kss": [[0, 3]]}, luck=name)
        for name, each in hours.items()
    )
    return drives(*made, drivers=4)


def chosen(sources, hours, *paces, limits=()):
    places, _ = fit(sources, hours * HOUR, paces or [pace()], limits)
    return [f"{sources[place].name}{sources[place].driver}" for place in places]


def test_each_scenario_gets_a_drive_before_any_gets_another_and_each_starts_at_another_driver():
    assert chosen(lasting(a=1, b=1, c=1), 7) == ["a0", "b1", "c2", "a1", "b2", "c3", "a2"]


@pytest.mark.parametrize(
    ("paces", "count"),
    [
        ([pace()], 2),
        ([pace(at_once=3)], 6),  # and not 7: a drive cannot be split between boards
        ([pace(time_scale=2)], 5),
        ([pace(start_s=1000)], 1),
        ([pace(at_once=2), pace(at_once=2)], 2),
    ],
)
def test_boards_time_scale_resets_and_turns_count(paces, count):
    assert len(chosen(lasting(a=1, b=1, c=1), 2.5, *paces)) == count


def test_short_scenarios_do_not_crowd_out_long_ones_nor_does_one_that_never_fits_waste_the_night():
    assert chosen(lasting(long=4, short=1), 8.5) == ["long0", "short2", "short3"]
    assert len(chosen(lasting(endless=9, short=1), 8)) == 4


def test_a_scenario_with_a_limit_comes_first_or_the_budget_is_refused():
    sources = lasting(a=1, b=1, c=1)
    assert chosen(sources, 1, limits={"c"}) == ["c0"]
    with pytest.raises(InputError, match=r"no drive of c, which has a limit.* 2\.0 h"):
        chosen(sources, 1, limits={"b", "c"})
    with pytest.raises(InputError, match="30 min holds no drive; the shortest may take 60 min"):
        chosen(sources, 0.5)


def test_a_drive_is_in_every_world_or_in_none():
    sources = drives("ring-alert", drivers=3, world=["central", "faint"])
    places, budget = fit(sources, 5 * HOUR, [pace()], ())
    assert len(places) == 4
    assert [(each.driver, each.world) for each in budget.left_out] == [(2, "central"), (2, "faint")]


def test_a_night_of_standard_on_three_boards_is_nearly_full_and_spread():
    sources = drives("standard")
    places, budget = fit(sources, 10 * HOUR, [pace(at_once=3, start_s=10)], ())
    taken = [sources[place] for place in places]
    assert budget.planned_s <= 10 * HOUR
    assert sum(map(sum, plays_s(taken))) > 0.85 * 30 * HOUR
    assert set(Counter(each.name for each in taken).values()) == {1, 2}
    assert {each.name for each in taken} == {each.name for each in sources}
    assert len({each.driver for each in taken}) >= 0.9 * len(taken)
    assert plays_s(taken[:1]) == [[taken[0].load(["speed"]).duration_s]]


def test_the_fault_free_play_counts_once_for_each_driver():
    sources = drives("faults")
    plays = list(sharing_fault_free(sources, range(len(sources))).sources.values())
    assert len(plays) == 14 * 3 + 3
    assert "(42 drives, 3 again without faults, 1 at a time, at 1x)" in estimate([(plays, pace())])
    assert fit(sources, 100 * HOUR, [pace()], ())[1].planned_s == sum(map(sum, plays_s(plays)))
