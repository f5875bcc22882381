from pathlib import Path

import numpy as np
import pytest

from drowsebench.bench.drives.generated import Generated
from drowsebench.bench.runs.isolation import examine
from drowsebench.bench.runs.trial import trial
from drowsebench.bench.subjects import Direct, SubjectOptions
from drowsebench.bench.viewer import canvas, frame, window
from drowsebench.bench.viewer.course import Course
from drowsebench.bench.viewer.player import Player, pygame
from drowsebench.bench.viewer.showing import prepare
from drowsebench.scenarios import Scenario, Scoring, load_scenario
from drowsebench.synth import simulate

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


def test_the_drawn_bends_are_those_that_the_bus_steers_through():
    for driver in range(3):
        drive = simulate(load_scenario("bus-gradual"), driver, channels=("steering", "speed", "lane_offset"))
        course = Course.of(drive)
        bends, turns = course.track.curvature(course.distance_m), drive.signals["steering"].values
        assert np.corrcoef(*(each.reshape(-1, 600).mean(axis=1) for each in (bends, turns)))[0, 1] > 0.9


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
