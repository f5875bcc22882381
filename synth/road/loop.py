"""The closed loop at 60 Hz: an intermittent driver on a bicycle model.

The driver compares what the road asks for with what earlier corrections will still bring. That error builds up, and
on reaching a threshold sets off one bell-shaped movement of the wheel. In between, the wheel only creeps.
"""

from typing import NamedTuple

import numpy as np

from ...pipeline.signals import VEHICLE_HZ, Floats, kernel
from ..noise import GRID_HZ
from .tracks import LANE_WIDTH_M, Style, Vehicle

LOOKING_AWAY, DOZING, SCRIPTED_SLEEP = 1, 2, 3
NEAR_S, FAR_S = 0.25, 2.0
PERCEPTION_STEPS, MOTOR_STEPS, PAUSE_STEPS = 3, 6, 12
PREDICTION_HOLD_S, PREDICTION_FADE_S = 0.1, 0.8
MOTOR_NOISE = 0.4
MOVE_SPREAD = (0.6, 1.4)  # of the time that a movement takes
WAKE_M, SCRIPTED_WAKE_M = 0.9, 3.0  # from the centre of the lane
MAX_MOVE_RAD = 1.0
_RING = 128  # steps of future wheel movement and prediction that are kept


class LoopInputs(NamedTuple):
    """All that the loop is told, on the slow grid."""

    speed_mps: Floats
    moving: Floats  # 1 when cruising, 0 when parked: time in the loop slows with it, as the model cannot stand still
    curvature_per_m: Floats
    lane_m: Floats  # the centre of the lane that the driver wants
    aim_m: Floats  # from that centre
    urgency: Floats
    restlessness: Floats  # noise in the build-up
    push_rad_s: Floats  # on the heading
    creep_rad_s: Floats  # of the wheel
    attention: Floats  # 0, or why the driver is not steering
    jerk_rad: Floats


@kernel
def close_loop(plan: LoopInputs, car: Vehicle, style: Style, rng: np.random.Generator) -> tuple[Floats, Floats, Floats]:
    """The wheel angle and the lane offset, and on the slow grid whether the driver was asleep."""
    dt, per_tick, ticks = 1 / VEHICLE_HZ, VEHICLE_HZ // GRID_HZ, len(plan.speed_mps)
    wheels, offsets, asleep = np.empty(ticks * per_tick), np.empty(ticks * per_tick), np.zeros(ticks)
    hold_s = style.move_s + PREDICTION_HOLD_S
    fade = np.minimum(1 - (np.arange(int((hold_s + PREDICTION_FADE_S) / dt)) * dt - hold_s) / PREDICTION_FADE_S, 1.0)
    moves, predictions, seen = np.zeros(_RING), np.zeros(_RING), np.zeros(_RING)

    wheel, side, yaw = _cornering(car, plan.speed_mps[0], plan.curvature_per_m[0])
    heading, offset = -side / plan.speed_mps[0], plan.aim_m[0]
    heading_at_rest = heading
    build_up = progress = 0.0
    step, last_move, woken = 0, -PAUSE_STEPS, False
    for tick in range(ticks):
        following = min(tick + 1, ticks - 1)
        speed, attention = plan.speed_mps[tick], plan.attention[tick]
        lane_rate = (plan.lane_m[following] - plan.lane_m[tick]) * GRID_HZ
        lane_bend = (plan.lane_m[following] - 2 * plan.lane_m[tick] + plan.lane_m[max(tick - 1, 0)]) * GRID_HZ**2
        near, far = 1 / (NEAR_S * speed), 1 / (FAR_S * speed)
        per_speed = 1 / speed
        if tick and attention != plan.attention[tick - 1]:
            woken = False
        if plan.jerk_rad[tick]:
            _add_move(moves, step, plan.jerk_rad[tick], style.move_s)
        for part in range(per_tick):
            progress += plan.moving[tick]
            if progress >= 1:
                progress -= 1
                blend = part / per_tick
                lane = plan.lane_m[tick] + lane_rate * part * dt
                push = plan.push_rad_s[tick] + blend * (plan.push_rad_s[following] - plan.push_rad_s[tick])
                creep = plan.creep_rad_s[tick] + blend * (plan.creep_rad_s[following] - plan.creep_rad_s[tick])
                turn = yaw - speed * plan.curvature_per_m[tick] + push
                slide = side + speed * heading - lane_rate
                bearing = heading - heading_at_rest - lane_rate * per_speed
                swing = turn - lane_bend * per_speed

                now = step & (_RING - 1)
                seen[now] = -(
                    style.near_gain * ((offset - lane - plan.aim_m[tick]) * near + bearing)
                    + style.near_rate_gain * (slide * near + swing)
                    + style.far_rate_gain * (slide * far + swing)
                )
                error = seen[(step - PERCEPTION_STEPS) & (_RING - 1)] - predictions[now]
                stray = abs(offset - lane + style.foresight_s * slide)
                woken |= attention > 0 and stray > (SCRIPTED_WAKE_M if attention == SCRIPTED_SLEEP else WAKE_M)
                if attention and not woken:
                    build_up, creep = 0.0, 0.2 * creep
                    asleep[tick] = attention >= DOZING
                else:
                    urgency = max(plan.urgency[tick], style.urgency) if stray > WAKE_M else plan.urgency[tick]
                    build_up += urgency * error * dt + plan.restlessness[tick] * np.sqrt(dt) * rng.standard_normal()
                    if abs(build_up) >= 1 and step - last_move >= PAUSE_STEPS:
                        size = error * (1 + MOTOR_NOISE * min(max(rng.standard_normal(), -2.0), 2.0))
                        size = min(max(size, -MAX_MOVE_RAD), MAX_MOVE_RAD)
                        _add_move(moves, step + MOTOR_STEPS, size, style.move_s * rng.uniform(*MOVE_SPREAD))
                        for k in range(len(fade)):
                            predictions[(step + k) & (_RING - 1)] += error * fade[k]
                        build_up, last_move = 0.0, step
                wheel += moves[now] + creep * dt
                moves[now] = predictions[now] = 0.0

                front = car.front_n_per_rad * (wheel * (1 / car.ratio) - (side + car.front_m * yaw) * per_speed)
                rear = -car.rear_n_per_rad * (side - car.rear_m * yaw) * per_speed
                side += ((front + rear) * (1 / car.mass_kg) - speed * yaw) * dt
                yaw += (car.front_m * front - car.rear_m * rear) * (dt / car.inertia_kg_m2)
                heading += (yaw - speed * plan.curvature_per_m[tick] + push) * dt
                offset += (side + speed * heading) * dt
                step += 1
            wheels[tick * per_tick + part] = wheel
            # As a lane camera gives it: from the centre of the lane that the vehicle is meant to be in.
            offsets[tick * per_tick + part] = offset - (LANE_WIDTH_M if plan.lane_m[tick] > LANE_WIDTH_M / 2 else 0.0)
    return wheels, offsets, asleep


@kernel
def _add_move(moves: Floats, first: int, size_rad: float, lasts_s: float) -> None:
    steps = round(lasts_s * VEHICLE_HZ)
    done = 0.0
    for k in range(steps):
        x = (k + 1) / steps
        smooth = x**3 * (10 - 15 * x + 6 * x * x)  # least jerk, as an arm moves
        moves[(first + k) & (_RING - 1)] += size_rad * (smooth - done)
        done = smooth


@kernel
def _cornering(car: Vehicle, speed: float, curvature: float) -> tuple[float, float, float]:
    """The wheel angle, side speed and yaw rate of a steady turn."""
    yaw = speed * curvature
    force = car.mass_kg * speed * yaw / (car.front_m + car.rear_m)
    side = car.rear_m * yaw - speed * force * car.front_m / car.rear_n_per_rad
    return car.ratio * (force * car.rear_m / car.front_n_per_rad + (side + car.front_m * yaw) / speed), side, yaw
