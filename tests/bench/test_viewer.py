from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from drowsebench.bench.drives.generated import Generated
from drowsebench.bench.runs.isolation import examine
from drowsebench.bench.runs.trial import trial
from drowsebench.bench.subjects import Direct, SubjectOptions
from drowsebench.bench.viewer import canvas, eyes, frame, window
from drowsebench.bench.viewer.course import Course
from drowsebench.bench.viewer.player import Player, pygame
from drowsebench.bench.viewer.showing import prepare
from drowsebench.pipeline import Decision, Signal
from drowsebench.scenarios import Scenario, Scoring
from drowsebench.synth.drive import Truth

STORY = {
    "name": "story",
    "duration": 1800,
    "sleepiness": {"kss": [[1199, 3], [1200, 8]]},
    "events": [{"at": 100, "kind": "lane-change"}],
    "faults": [{"at": 50, "kind": "dropout", "channel": "ppg", "duration": 30}],
}


class Scripted:
    channels = ("steering",)

    def update(self, block):
        return any(start <= block.time_s < start + 10 for start in (600, 650, 900, 1300))


@pytest.fixture(scope="module")
def showing():
    source = Generated(Scenario.model_validate(STORY), 0, 0, "test")
    outcome, _ = trial(examine(Direct.of(SubjectOptions(detector=Scripted))), Scoring(), source)
    return prepare(source, Scoring(), "Scripted", outcome)


@pytest.fixture
def screen(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    pygame.display.init(), pygame.font.init()
    yield pygame.display.set_mode(frame.SIZE)
    pygame.quit()


def places(screen, showing, time_s, box, colour):
    """The columns in a box that have this colour. Shrinking the road rounds its colours down by up to 2."""
    frame.draw(canvas.Canvas(screen), Player(showing, time_s))
    pixels = pygame.surfarray.array3d(screen.subsurface(box))
    return np.nonzero((np.abs(pixels.astype(int) - pygame.Color(colour)[:3]) <= 2).all(axis=2))[0]


def test_keys_jump_to_what_scoring_counts(showing):
    player, stops_s = Player(showing), []
    for key in "fffo":
        player.press(ord(key))
        stops_s.append(player.time_s)
    assert stops_s == [600, 900, 600, 1200]


def test_pause_speed_and_seek(showing):
    player = Player(showing)
    player.press(pygame.K_UP), player.advance(3), player.press(pygame.K_SPACE), player.advance(3)
    assert player.time_s == 6
    player.press(pygame.K_LEFT), player.press(pygame.K_RIGHT, shift=True)
    assert player.time_s == 120


def test_the_window_follows_a_click_and_closes_on_q(showing, screen):
    player = Player(showing, paused=True)
    pygame.event.post(pygame.event.Event(pygame.MOUSEBUTTONDOWN, pos=frame.TIMELINE.center, button=1))
    pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=pygame.K_q, mod=0))
    window.play(player, screen)
    assert player.time_s == 900


def test_the_lamp_is_lit_only_during_an_alarm(showing, screen):
    lit = [len(places(screen, showing, at_s, frame.STATE, canvas.RED)) > 0 for at_s in (0, 1299.9, 1300, 1310, 1800)]
    assert lit == [False, False, True, False, False]


def test_left_is_left_for_the_vehicle_and_the_wheel(showing, screen):
    road = frame.ROAD.inflate(0, -200)  # below the map of the lap
    before, overtaking = (places(screen, showing, at_s, road, canvas.BLUE).mean() for at_s in (90, 118))
    assert (before - overtaking) / 17 == pytest.approx(3.5, abs=1)
    angle_deg = showing.drive.signals["steering"].values
    left, right = (
        places(screen, showing, (at + 0.5) / 60, frame.WHEEL, canvas.AMBER).mean()
        for at in (angle_deg.argmax(), angle_deg.argmin())
    )
    assert left < frame.WHEEL.width / 2 < right


def test_a_fault_shows_in_the_signals(showing):
    assert np.isnan(showing.drive.signals["ppg"].values[50 * 64 : 80 * 64]).all()


def on_route(showing, **constants):
    """The showing, on a route where each of these is the same throughout."""
    route = showing.course.route
    changed = replace(route, **{name: np.full(len(route.lanes), value) for name, value in constants.items()})
    return replace(showing, course=Course(changed, is_known=True))


def test_the_road_has_the_bend_and_the_lanes_of_the_route(showing, screen):
    def edges_m(row, **constants):
        columns = places(screen, on_route(showing, **constants), 30, (*row, frame.ROAD.width, 1), "#3a3f47")
        return np.array([columns.min(), columns.max()]) / 17

    beside, ahead = ((frame.ROAD.left, frame.ROAD.top + round(0.66 * frame.ROAD.height) - 17 * m) for m in (0, 8))
    assert np.ptp(edges_m(beside, lanes=2, lane_width_m=3)) == pytest.approx(6, abs=0.3)
    assert np.ptp(edges_m(beside, lanes=4, lane_width_m=3.75)) == pytest.approx(15, abs=0.3)
    straight, left = (edges_m(ahead, lanes=1, curvature_per_m=each).mean() for each in (0, 1 / 40))
    assert straight - left == pytest.approx(8**2 / (2 * 40), abs=0.15)


def test_a_lane_departure_is_marked_and_has_a_key(showing, screen):
    marked = replace(showing, drive=replace(showing.drive, truth=Truth(departures_s=np.array([450.0]))))
    pink = [len(places(screen, marked, at_s, frame.ROAD, canvas.PINK)) > 1000 for at_s in (449, 451, 453)]
    assert pink == [False, True, False]
    columns = places(screen, marked, 0, frame.TIMELINE, canvas.PINK)
    assert columns.mean() == pytest.approx(frame.TIMELINE.width / 4, abs=2)
    (player := Player(marked)).press(pygame.K_d)
    assert player.time_s == 450


def test_states_are_lamps_and_a_drive_without_a_route_says_so(showing, screen, monkeypatch):
    now = {"indicator": -1, "assist": 1, "lane_offset": np.nan, "lane_quality": 0}
    signals = {name: Signal(np.full(600, float(value)), 60) for name, value in now.items()}
    drive = replace(showing.drive, signals=signals, truth=Truth())
    texts, text = [], canvas.Canvas.text
    monkeypatch.setattr(canvas.Canvas, "text", lambda *given, **place: texts.append(given[1]) or text(*given, **place))
    player = Player(replace(showing, drive=drive, course=Course.of(drive), scores=showing.scores[:10]), 10)
    player.press(pygame.K_d)
    frame.draw(canvas.Canvas(screen), player)
    assert {"indicator >", "lane centring", "lane lost", "lane offset", "not known:", player.remark} <= set(texts)
    assert not {"indicator", "assist", "lane quality", "lane departure"} & set(texts)
    assert "not known" in player.remark


@pytest.mark.usefixtures("in_this_process")
def test_a_screenshot_of_a_bare_recording_never_replaces_a_picture_of_the_user(cli, write):
    write("skin.csv", "time_s,eda\n" + "".join(f"{at},5\n" for at in range(60)))
    for _ in range(2):
        assert cli("view", "skin.csv", "--at", "1min", "--screenshot", "shot.png").returncode == 0
    assert pygame.image.load("shot.png").get_size() == frame.SIZE
    write("shot.png", "mine")
    assert cli("view", "skin.csv", "--screenshot", "shot.png").returncode == 2
    assert Path("shot.png").read_text() == "mine"


def test_a_suite_has_to_be_narrowed_down(cli):
    done = cli("view", "smoke")
    assert done.returncode == 2 and "--only" in done.stderr


class NamesSleep:
    channels = ("steering",)

    def update(self, block):
        return Decision(alarm=False, state="sleep" if 23 <= block.time_s < 25 else None)


def test_the_eyelid_shows_the_true_closure_the_lost_face_and_the_named_state(screen):
    events = [{"at": 20, "kind": "eyes-shut", "duration": 5}, {"at": 26, "kind": "face-lost", "duration": 2}]
    quiet = {"driver": {"long_blinks": 0}, "sensors": {"eyelid": {"losses": 0}}}
    scenario = Scenario(name="eyes", duration=60, sleepiness={"kss": [[0, 3]]}, events=events, **quiet)
    source = Generated(scenario, 0, 0, "test")
    outcome, _ = trial(examine(Direct.of(SubjectOptions(detector=NamesSleep))), Scoring(), source)
    showing = prepare(source, Scoring(), "NamesSleep", outcome)
    plot = pygame.Rect(frame.SIGNALS.left + 110, frame.SIGNALS.top, frame.SIGNALS.width - 190, frame.SIGNALS.height)
    for colour, span_s in ((eyes.CLOSURE, (20, 25)), (eyes.NAMED, (23, 25)), (canvas.FAINT, (26, 28))):
        columns = places(screen, showing, 30, plot, colour)
        columns = np.flatnonzero(np.bincount(columns) > 5)  # the edges of text may have any colour
        assert 10 + columns[[0, -1]] / plot.width * frame.SCROLL_S == pytest.approx(span_s, abs=0.1)
    player = Player(showing)
    player.press(ord("c"))
    assert player.time_s == 20
