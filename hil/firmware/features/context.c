#include "context.h"

#include <math.h>

#include "series.h"

static Window speed, yaw_rate, indicator, assist, lane_quality;

void context_restart(void)
{
    window_restart(&speed);
    window_restart(&yaw_rate);
    window_restart(&indicator);
    window_restart(&assist);
    window_restart(&lane_quality);
}

float weight_of(float value, Limits limits)
{
    return isnan(value) ? 1 : fminf(fmaxf((value - limits.none) / (limits.full - limits.none), 0), 1);
}

static float middle_mean(const Window *window)
{
    return (float)known_mean(middle_of(window->samples), THIN_STEP);
}

static bool is_ever_on(const Window *state)
{
    return highest(state->samples, WINDOW) > 0.5f || lowest(state->samples, WINDOW) < -0.5f;
}

static float keeping_lane(void)
{
    if (is_ever_on(&indicator) || is_ever_on(&assist))
        return 0;
    float slowest = lowest(middle_of(speed.samples), THIN_STEP), fastest = highest(middle_of(speed.samples), THIN_STEP);
    float turning_rad_s = fabsf(middle_mean(&yaw_rate)) * (float)(PI / 180);
    return weight_of(slowest, SPEED_MPS_LIMITS) *
           weight_of((fastest - slowest) / FUSION_STEP_S, ACCELERATION_MPS2_LIMITS) *
           weight_of(turning_rad_s * fastest, CORNERING_MPS2_LIMITS);
}

Context context_advance(ReadBlock *read)
{
    window_advance(&speed, read, SPEED);
    window_advance(&yaw_rate, read, YAW_RATE);
    window_advance(&indicator, read, INDICATOR);
    window_advance(&assist, read, ASSIST);
    window_advance(&lane_quality, read, LANE_QUALITY);
    return (Context){
        .keeping_lane = keeping_lane(),
        .seeing_lane = weight_of(middle_mean(&lane_quality), LANE_QUALITY_LIMITS),
        .speed_mps = (float)known_mean(speed.samples, WINDOW),
    };
}
