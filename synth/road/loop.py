"""The closed loop at 60 Hz: an intermittent driver on a bicycle model.

The driver compares what the road asks for with what earlier corrections will still bring. That error builds up, and
on reaching a threshold sets off one bell-shaped movement of the wheel. In between, the wheel only creeps.
"""

from typing import NamedTuple

import numpy as np

from ...pipeline.signals import VEHICLE_HZ, Floats, kernel
from ..grid import GRID_HZ

# The kinds of lapse.
LOOKING_AWAY = 1
DOZING = 2
SCRIPTED_SLEEP = 3


class LoopInputs(NamedTuple):
    """What changes during a drive, on the slow grid."""

    speed_mps: Floats
    moving: Floats  # 1 when cruising, 0 when parked: time in the loop slows with it, as the model cannot stand still
    curvature_per_m: Floats
    lane_m: Floats  # the centre of the lane that the driver wants
    aim_m: Floats  # from that centre
    urgency: Floats
    build_up_noise: Floats
    push_rad_s: Floats  # on the heading
    creep_rad_s: Floats  # of the wheel
    lapse: Floats  # 0, or why the driver is not steering
    jerk_rad: Floats


class VehicleArguments(NamedTuple):
    """The fields of the world's `Vehicle`."""

    mass_kg: float
    inertia_kg_m2: float
    front_m: float
    rear_m: float
    front_n_per_rad: float
    rear_n_per_rad: float
    ratio: float


class StyleArguments(NamedTuple):
    """The fields of the world's `SteeringStyle` that the loop needs."""

    near_gain: float
    near_rate_gain: float
    far_rate_gain: float
    urgency: float
    move_s: float
    foresight_s: float


class ControlArguments(NamedTuple):
    """The fields of the world's `ControlConstants`."""

    near_s: float
    far_s: float
    perception_steps: int
    motor_steps: int
    pause_steps: int
    prediction_hold_s: float
    prediction_fade_s: float
    motor_noise: float
    motor_noise_reach: float
    move_factor_range: tuple[float, float]
    largest_move_rad: float
    wake_m: float
    scripted_wake_m: float
    lapse_creep: float


@kernel
def close_loop(
    inputs: LoopInputs,
    car: VehicleArguments,
    style: StyleArguments,
    control: ControlArguments,
    lane_width_m: float,
    rng: np.random.Generator,
) -> tuple[Floats, Floats, Floats]:
    """The wheel angle and the lane offset at 60 Hz, and on the slow grid whether the driver was asleep."""
    dt = 1 / VEHICLE_HZ
    per_tick = VEHICLE_HZ // GRID_HZ
    ticks = len(inputs.speed_mps)
    wheels = np.empty(ticks * per_tick)
    offsets = np.empty(ticks * per_tick)
    asleep = np.zeros(ticks)

    # Three ring buffers, indexed by `step & mask`: the errors seen, and the movements and effects still to come.
    fade = _prediction_fade(style, control)
    mask = _ring_size(len(fade), style, control) - 1
    seen = np.zeros(mask + 1)
    moves = np.zeros(mask + 1)
    predictions = np.zeros(mask + 1)

    wheel, side_speed, yaw_rate = _steady_turn(car, inputs.speed_mps[0], inputs.curvature_per_m[0])
    heading = heading_at_rest = -side_speed / inputs.speed_mps[0]
    offset = inputs.aim_m[0]
    build_up = progress = 0.0
    step = 0
    last_move = -control.pause_steps
    woken = False
    for tick in range(ticks):
        following = min(tick + 1, ticks - 1)
        speed = inputs.speed_mps[tick]
        lapse = inputs.lapse[tick]
        lanes_m = inputs.lane_m
        lane_rate = (lanes_m[following] - lanes_m[tick]) * GRID_HZ
        lane_bend = (lanes_m[following] - 2 * lanes_m[tick] + lanes_m[max(tick - 1, 0)]) * GRID_HZ**2
        per_near_m = 1 / (control.near_s * speed)
        per_far_m = 1 / (control.far_s * speed)
        per_speed = 1 / speed
        wake_m = control.scripted_wake_m if lapse == SCRIPTED_SLEEP else control.wake_m
        if tick and lapse != inputs.lapse[tick - 1]:
            woken = False
        if inputs.jerk_rad[tick]:
            _add_move(moves, step, inputs.jerk_rad[tick], style.move_s)
        for part in range(per_tick):
            progress += inputs.moving[tick]
            if progress >= 1:
                progress -= 1
                blend = part / per_tick
                lane = lanes_m[tick] + lane_rate * part * dt
                push = inputs.push_rad_s[tick] + blend * (inputs.push_rad_s[following] - inputs.push_rad_s[tick])
                creep = inputs.creep_rad_s[tick] + blend * (inputs.creep_rad_s[following] - inputs.creep_rad_s[tick])

                # The driver. Drift, bearing and swing are against the lane that the driver wants.
                drift = side_speed + speed * heading - lane_rate
                bearing = heading - heading_at_rest - lane_rate * per_speed
                swing = yaw_rate - speed * inputs.curvature_per_m[tick] + push - lane_bend * per_speed
                now = step & mask
                seen[now] = -(
                    style.near_gain * ((offset - lane - inputs.aim_m[tick]) * per_near_m + bearing)
                    + style.near_rate_gain * (drift * per_near_m + swing)
                    + style.far_rate_gain * (drift * per_far_m + swing)
                )
                error = seen[(step - control.perception_steps) & mask] - predictions[now]
                stray_m = abs(offset - lane + style.foresight_s * drift)
                woken |= lapse > 0 and stray_m > wake_m
                if lapse and not woken:
                    build_up = 0.0
                    creep *= control.lapse_creep
                    asleep[tick] = lapse >= DOZING
                else:
                    urgency = inputs.urgency[tick]
                    if stray_m > control.wake_m:
                        urgency = max(urgency, style.urgency)
                    build_up += urgency * error * dt + inputs.build_up_noise[tick] * np.sqrt(dt) * rng.standard_normal()
                    if abs(build_up) >= 1 and step - last_move >= control.pause_steps:
                        noise = _limited(rng.standard_normal(), control.motor_noise_reach)
                        size_rad = _limited(error * (1 + control.motor_noise * noise), control.largest_move_rad)
                        lasts_s = style.move_s * rng.uniform(*control.move_factor_range)
                        _add_move(moves, step + control.motor_steps, size_rad, lasts_s)
                        for k in range(len(fade)):
                            predictions[(step + k) & mask] += error * fade[k]
                        build_up = 0.0
                        last_move = step
                wheel += moves[now] + creep * dt
                moves[now] = predictions[now] = 0.0

                # The vehicle.
                front_slip = wheel * (1 / car.ratio) - (side_speed + car.front_m * yaw_rate) * per_speed
                front_n = car.front_n_per_rad * front_slip
                rear_n = -car.rear_n_per_rad * (side_speed - car.rear_m * yaw_rate) * per_speed
                side_speed += ((front_n + rear_n) * (1 / car.mass_kg) - speed * yaw_rate) * dt
                yaw_rate += (car.front_m * front_n - car.rear_m * rear_n) * (dt / car.inertia_kg_m2)
                heading += (yaw_rate - speed * inputs.curvature_per_m[tick] + push) * dt
                offset += (side_speed + speed * heading) * dt
                step += 1
            wheels[tick * per_tick + part] = wheel
            # As a lane camera gives it: from the centre of the lane that the vehicle is meant to be in.
            offsets[tick * per_tick + part] = offset - (lane_width_m if lanes_m[tick] > lane_width_m / 2 else 0.0)
    return wheels, offsets, asleep


@kernel
def _prediction_fade(style: StyleArguments, control: ControlArguments) -> Floats:
    """For each step after a correction is decided, the share of its effect that the driver still expects."""
    dt = 1 / VEHICLE_HZ
    hold_s = style.move_s + control.prediction_hold_s
    time_s = np.arange(int((hold_s + control.prediction_fade_s) / dt)) * dt
    return np.minimum(1 - (time_s - hold_s) / control.prediction_fade_s, 1.0)


@kernel
def _ring_size(fade_steps: int, style: StyleArguments, control: ControlArguments) -> int:
    """A power of two that is more than the steps which the loop ever looks back or ahead."""
    longest_move_steps = round(style.move_s * max(control.move_factor_range[1], 1.0) * VEHICLE_HZ)
    size = 1
    while size <= max(fade_steps, control.perception_steps, control.motor_steps + longest_move_steps):
        size *= 2
    return size


@kernel
def _limited(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)


@kernel
def _add_move(moves: Floats, first_step: int, size_rad: float, lasts_s: float) -> None:
    """Spread one movement of the wheel over the ring buffer of those to come."""
    steps = round(lasts_s * VEHICLE_HZ)
    done = 0.0
    for k in range(steps):
        x = (k + 1) / steps
        smooth = x**3 * (10 - 15 * x + 6 * x * x)  # least jerk, as an arm moves
        moves[(first_step + k) & (len(moves) - 1)] += size_rad * (smooth - done)
        done = smooth


@kernel
def _steady_turn(car: VehicleArguments, speed: float, curvature: float) -> tuple[float, float, float]:
    """The wheel angle, side speed and yaw rate with which the vehicle holds this curvature."""
    yaw_rate = speed * curvature
    force = car.mass_kg * speed * yaw_rate / (car.front_m + car.rear_m)
    side_speed = car.rear_m * yaw_rate - speed * force * car.front_m / car.rear_n_per_rad
    wheel = car.ratio * (force * car.rear_m / car.front_n_per_rad + (side_speed + car.front_m * yaw_rate) / speed)
    return wheel, side_speed, yaw_rate
