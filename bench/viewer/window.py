"""Open the window, or save one picture of it."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pygame

from ...pipeline import Detector
from ...scenarios import InputError
from ..drives.targets import Target, plan
from ..outputs import MADE_BY, claim, staged
from ..runs.execution import Execution
from ..runs.spec import RunSpec
from .canvas import Canvas
from .frame import SIZE, TIMELINE, draw
from .player import Player
from .showing import Showing, prepare
from .stored import results_file, stored_showing

FRAME_HZ = 30


def view(
    target: Target,
    detector: str | Callable[..., Detector] | None = None,
    *,
    at_s: float = 0.0,
    screenshot: str | Path | None = None,
    announce: Callable[[str], None] = lambda notice: None,
    **options: Any,
) -> None:
    """Play one drive from `at_s` until the window is closed. With `screenshot`, write that moment as a PNG instead.

    `options` are those of a run. `target` may also be a stored run, of which they then pick one drive.
    """
    spec = RunSpec(targets=target, detector=detector, **options)
    if screenshot is not None:
        if Path(screenshot).suffix.lower() != ".png":
            raise InputError(f"--screenshot: got {screenshot}; allowed: a name that ends in .png")
        claim(Path(screenshot))
    if stored := results_file(target, detector):
        showing = stored_showing(stored, spec, announce)
    else:
        showing = _driven(target, replace(spec, drivers=1), announce)
    for notice in showing.drive.notices:
        announce(notice)
    if not 0 <= at_s <= showing.drive.duration_s:
        raise InputError(f"--at: got {at_s:g} s; allowed: 0 to the drive's end at {showing.drive.duration_s:g} s")
    pygame.font.init()
    try:
        if screenshot is None:
            play(Player(showing, at_s), _open(showing))
        else:
            _save(Player(showing, at_s, paused=True), Path(screenshot))
    finally:
        pygame.quit()


def _driven(target: Target, spec: RunSpec, announce: Callable[[str], None]) -> Showing:
    planned = plan(spec, counts_people=False)
    if len(sources := planned.sources) > 1:
        names = ", ".join(dict.fromkeys(each.name for each in sources))
        raise InputError(f"{target}: has {len(sources)} drives; pick one with --only or --driver: {names[:300]}")
    name, outcome = None, None
    if spec.detector is not None:
        with Execution(spec, jobs=1, announce=announce) as execution:
            name, outcome = execution.subject.name, execution.outcome(sources[0])
    return prepare(sources[0], spec.rules(planned), name, outcome)


def play(player: Player, screen: pygame.Surface) -> None:
    canvas, clock = Canvas(screen), pygame.time.Clock()
    while True:
        for event in pygame.event.get():
            if event.type == pygame.QUIT or (
                event.type == pygame.KEYDOWN and event.key in (pygame.K_q, pygame.K_ESCAPE)
            ):
                return
            if event.type == pygame.KEYDOWN:
                player.press(event.key, bool(event.mod & pygame.KMOD_SHIFT))
            held = event.type == pygame.MOUSEMOTION and event.buttons[0]
            if (held or event.type == pygame.MOUSEBUTTONDOWN) and TIMELINE.collidepoint(event.pos):
                player.seek((event.pos[0] - TIMELINE.left) / TIMELINE.width * player.showing.drive.duration_s)
        draw(canvas, player)
        pygame.display.flip()
        player.advance(clock.tick(FRAME_HZ) / 1000)


def _open(showing: Showing) -> pygame.Surface:
    advice = "there is no display to open a window on; --screenshot FILE.png needs none"
    try:
        pygame.display.init()
    except pygame.error as error:
        raise InputError(f"{advice} ({error})") from None
    if pygame.display.get_driver() in ("offscreen", "dummy") and "SDL_VIDEODRIVER" not in os.environ:
        raise InputError(advice)
    pygame.display.set_caption(f"drowsebench: {showing.title}")
    pygame.key.set_repeat(400, 80)
    return pygame.display.set_mode(SIZE, pygame.SCALED | pygame.RESIZABLE)


def _save(player: Player, path: Path) -> None:
    from matplotlib.image import imsave

    draw(canvas := Canvas(pygame.Surface(SIZE)), player)
    with staged(path) as draft:
        pixels = pygame.surfarray.array3d(canvas.surface).swapaxes(0, 1).copy()
        imsave(draft, pixels, format="png", metadata={"Software": f"made by {MADE_BY}"})
