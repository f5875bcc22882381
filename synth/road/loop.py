"""The closed loop at 60 Hz: an intermittent driver on a bicycle model.

The driver looks ahead, and turns the wheel smoothly into each bend and each change of lane. What is left is an error
against the planned path, and the vehicle's state is held as its deviation from that path. The driver compares the error
with what earlier corrections will still bring. That builds up, and on reaching a threshold sets off one bell-shaped
movement of the wheel. In between, the wheel only creeps.

The loop amplifies the last digits of its inputs. So that every processor gives the same drive, it uses only arithmetic
that all of them round alike: no exp, log or power of a fraction.
"""

from typing import NamedTuple

import numpy as np

from ...pipeline.signals import VEHICLE_HZ, Floats, kernel
from ..grid import GRID_HZ

# Who or what steers.
ATTENTIVE = 0
HOLDING = 1  # the driver sees the road, but lets small errors be
LOOKING_AWAY = 2
DOZING = 3
SCRIPTED_SLEEP = 4
LANE_CENTRING = 5

_STEP_S = 1 / VEHICLE_HZ
_STEPS_PER_TICK = VEHICLE_HZ // GRID_HZ


class LoopInputs(NamedTuple):
    """What changes during a drive, on the slow grid."""

    speed_mps: Floats  # never under the slowest that the model can go
    moving: Floats  # the true speed over that: time in the loop slows with it
    path_rad: Floats  # the wheel angle that the planned path needs
    intended_rad: Floats  # that angle, as the driver judges it
    room_m: Floats  # between a tyre and the line, in the middle of the lane
    aim_m: Floats  # from the planned path
    tolerated_m: Floats  # from that aim, before a held wheel is moved
    urgency: Floats
    care: Floats  # scales the urgency near a line
    build_up_noise: Floats
    push_rad_s: Floats  # on the heading
    creep_rad_s: Floats  # of the wheel
    mode: Floats  # who or what steers
    jerk_rad: Floats


class LoopOutputs(NamedTuple):
    wheel_rad: Floats
    deviation_m: Floats  # left of the planned path
    swing_rad_s: Floats  # the yaw rate, less that of the planned path
    asleep: Floats  # on the slow grid


class VehicleArguments(NamedTuple):
    """The fields of the world's `Vehicle` that the loop needs."""

    mass_kg: float
    inertia_kg_m2: float
    front_m: float
    rear_m: float
    front_n_per_rad: float
    rear_n_per_rad: float
    ratio: float


class StyleArguments(NamedTuple):
    """The fields of the world's `SteeringStyle` that the loop needs."""

    speed_kmh: float
    near_gain: float
    near_rate_gain: float
    far_rate_gain: float
    urgency: float
    move_s: float
    foresight_s: float
    centring_rad_s: float


class ControlArguments(NamedTuple):
    """The fields of the world's `ControlConstants` that the loop needs."""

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
    near_line: float
    hold_foresight_s: float
    wake_beyond_m: float
    wake_mps2: float
    scripted_wake_m: float
    lapse_creep: float
    catch_up_s: float
    centring_lag_s: float


@kernel
def close_loop(
    inputs: LoopInputs,
    car: VehicleArguments,
    style: StyleArguments,
    control: ControlArguments,
    build_up_rng: np.random.Generator,
    motor_rng: np.random.Generator,
) -> LoopOutputs:
    ticks = len(inputs.speed_mps)
    steps = ticks * _STEPS_PER_TICK
    out = LoopOutputs(np.empty(steps), np.empty(steps), np.empty(steps), np.zeros(ticks))

    # Three ring buffers, indexed by `step & mask`: the errors seen, and the movements and effects still to come.
    fade = _prediction_fade(style, control)
    mask = _ring_size(len(fade), style, control) - 1
    seen = np.zeros(mask + 1)
    moves = np.zeros(mask + 1)
    predictions = np.zeros(mask + 1)

    correction = side_speed = yaw_rate = heading = build_up = progress = 0.0
    behind_rad = 0.0  # how far a lapse has left the wheel behind what the driver would intend
    intended = inputs.intended_rad[0]
    offset = inputs.aim_m[0]
    step = 0
    last_move = -control.pause_steps
    woken = False
    for tick in range(ticks):
        speed = inputs.speed_mps[tick]
        per_speed = 1 / speed
        yaw_gain = _yaw_gain(car, speed)
        # Larger moves where the vehicle answers less. In full they would overshoot, as it then also answers sooner.
        move_scale = np.sqrt(_yaw_gain(car, style.speed_kmh / 3.6) / yaw_gain)
        mode = inputs.mode[tick]
        woken &= mode == inputs.mode[max(tick - 1, 0)]
        line_m = inputs.room_m[tick] + control.wake_beyond_m
        if inputs.jerk_rad[tick]:
            _add_move(moves, step, inputs.jerk_rad[tick], style.move_s)
        for part in range(_STEPS_PER_TICK):
            path = _between_ticks(inputs.path_rad, tick, part)
            push = _between_ticks(inputs.push_rad_s, tick, part)
            drift = side_speed + speed * heading
            stray_m = abs(offset + style.foresight_s * drift)
            if mode == SCRIPTED_SLEEP:
                woken |= stray_m > control.scripted_wake_m
            else:
                woken |= stray_m > line_m or abs(behind_rad) * yaw_gain * speed > control.wake_mps2
            if mode == HOLDING:
                woken |= abs(offset + control.hold_foresight_s * drift - inputs.aim_m[tick]) > inputs.tolerated_m[tick]
            lapsing = ATTENTIVE < mode < LANE_CENTRING and not woken
            intended_before, intended = intended, _between_ticks(inputs.intended_rad, tick, part)
            behind_rad += intended - intended_before if lapsing else -behind_rad * (_STEP_S / control.catch_up_s)
            if lapsing and mode >= DOZING:
                out.asleep[tick] = 1

            progress += inputs.moving[tick]
            if progress >= 1:
                progress -= 1
                now = step & mask
                noise = inputs.build_up_noise[tick] * np.sqrt(_STEP_S) * build_up_rng.standard_normal()
                creep = _between_ticks(inputs.creep_rad_s, tick, part)
                bearing = heading + (offset - inputs.aim_m[tick]) * per_speed * (1 / control.near_s)
                seen[now] = _needed_move(style, control, bearing, drift * per_speed, yaw_rate + push)
                error = seen[(step - control.perception_steps) & mask] - predictions[now]
                if mode == LANE_CENTRING:
                    build_up = creep = 0.0
                    wanted = -style.centring_rad_s * (style.centring_rad_s * offset + 2 * drift) * per_speed / yaw_gain
                    correction += (wanted - correction) * (_STEP_S / control.centring_lag_s)
                elif lapsing:
                    build_up = 0.0
                    creep *= control.lapse_creep
                else:
                    urgency = inputs.urgency[tick]
                    if stray_m > control.near_line * inputs.room_m[tick]:
                        urgency *= inputs.care[tick]
                    if stray_m > line_m:
                        urgency = max(urgency, style.urgency)
                    build_up += urgency * error * _STEP_S + noise
                    if abs(build_up) >= 1 and step - last_move >= control.pause_steps:
                        _start_correction(moves, step, error * move_scale, style, control, motor_rng)
                        for k in range(len(fade)):
                            predictions[(step + k) & mask] += error * fade[k]
                        build_up = 0.0
                        last_move = step
                correction += moves[now] + creep * _STEP_S
                moves[now] = predictions[now] = 0.0

                excess_rad = intended - behind_rad + correction - path
                side_speed, yaw_rate = _bicycle_step(car, speed, per_speed, excess_rad, side_speed, yaw_rate)
                heading += (yaw_rate + push) * _STEP_S
                offset += (side_speed + speed * heading) * _STEP_S
                step += 1
            sample = tick * _STEPS_PER_TICK + part
            out.wheel_rad[sample] = intended - behind_rad + correction
            out.deviation_m[sample] = offset
            out.swing_rad_s[sample] = (yaw_rate + push) * inputs.moving[tick]
    return out


@kernel
def _between_ticks(values: Floats, tick: int, part: int) -> float:
    following = values[min(tick + 1, len(values) - 1)]
    return float(values[tick] + (following - values[tick]) * (part * (1 / _STEPS_PER_TICK)))


@kernel
def _needed_move(style: StyleArguments, control: ControlArguments, bearing: float, slant: float, swing: float) -> float:
    """Two-point steering, from the angle to the near point, that of the vehicle's course, and its rate of turning."""
    return -(
        style.near_gain * bearing
        + style.near_rate_gain * (slant * (1 / control.near_s) + swing)
        + style.far_rate_gain * (slant * (1 / control.far_s) + swing)
    )


@kernel
def _yaw_gain(car: VehicleArguments, speed: float) -> float:
    """The yaw rate in a steady turn, for each radian of the steering wheel."""
    wheelbase_m = car.front_m + car.rear_m
    understeer = car.mass_kg / wheelbase_m * (car.rear_m / car.front_n_per_rad - car.front_m / car.rear_n_per_rad)
    return speed / (car.ratio * (wheelbase_m + understeer * speed * speed))


@kernel
def _bicycle_step(
    car: VehicleArguments, speed: float, per_speed: float, wheel_rad: float, side_speed: float, yaw_rate: float
) -> tuple[float, float]:
    """The side speed and the yaw rate one step later."""
    front_n = car.front_n_per_rad * (wheel_rad * (1 / car.ratio) - (side_speed + car.front_m * yaw_rate) * per_speed)
    rear_n = -car.rear_n_per_rad * (side_speed - car.rear_m * yaw_rate) * per_speed
    return (
        side_speed + ((front_n + rear_n) * (1 / car.mass_kg) - speed * yaw_rate) * _STEP_S,
        yaw_rate + (car.front_m * front_n - car.rear_m * rear_n) * (_STEP_S / car.inertia_kg_m2),
    )


@kernel
def _start_correction(
    moves: Floats,
    step: int,
    needed_rad: float,
    style: StyleArguments,
    control: ControlArguments,
    rng: np.random.Generator,
) -> None:
    """The hands make the move a little later, and miss its size and its length by chance."""
    miss = control.motor_noise * _limited(rng.standard_normal(), control.motor_noise_reach)
    shortest, longest = control.move_factor_range
    lasts_s = style.move_s * (shortest + (longest - shortest) * rng.random())
    _add_move(moves, step + control.motor_steps, _limited(needed_rad * (1 + miss), control.largest_move_rad), lasts_s)


@kernel
def _prediction_fade(style: StyleArguments, control: ControlArguments) -> Floats:
    """For each step after a correction is decided, the share of its effect that the driver still expects."""
    hold_s = style.move_s + control.prediction_hold_s
    time_s = np.arange(int((hold_s + control.prediction_fade_s) / _STEP_S)) * _STEP_S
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
        smooth = x * x * x * (10 - 15 * x + 6 * x * x)  # least jerk, as an arm moves
        moves[(first_step + k) & (len(moves) - 1)] += size_rad * (smooth - done)
        done = smooth
