"""Warns when the wheel has stood still for four seconds. It runs as it is with a real G29."""

from collections import deque

import pygame

pygame.init()
wheel = pygame.joystick.Joystick(0)
print("Driving with", wheel.get_name(), flush=True)
clock, angles_deg = pygame.time.Clock(), deque(maxlen=4 * 60)
while not pygame.event.get(pygame.QUIT):
    pygame.event.clear()
    angles_deg.append(-450 * wheel.get_axis(0))
    if len(angles_deg) == angles_deg.maxlen and max(angles_deg) - min(angles_deg) < 0.3:
        print("Wake up!", flush=True)
        angles_deg.clear()
    clock.tick(60)
