/* The 44 features that the `fusion` models of release 0.1.0 read: running means of measures of body, wheel and lane. */
#include <math.h>
#include <string.h>

#include "body.h"
#include "rhythms.h"
#include "series.h"
#include "velocity.h"

enum { N = FUSION_STEP_S * VEHICLE_HZ, MEMORIES = sizeof FUSION_1_MEMORIES_S / sizeof *FUSION_1_MEMORIES_S };

/* The measures go on from those of the body, which lack the heart's balance here. */
enum {
    WHEEL_SPEED = HEART_BALANCE, WHEEL_PEAK, WHEEL_SPREAD, WHEEL_BURSTINESS, WHEEL_PAUSE,
    LANE_STRAY, LANE_SPREAD, LANE_SPEED,
    ALL_MEASURES
};

typedef struct {
    float mean, age_s, silent_s;
} RunningMean;

static RunningMean means[ALL_MEASURES][MEMORIES];
static float past_angles[TAPS];
static struct {
    float centre_m, steps, changing_steps, last_m;
} lane;

static void restart(void)
{
    rhythms_restart();
    memset(means, 0, sizeof means);
    fill_nan(past_angles, TAPS);
    memset(&lane, 0, sizeof lane);
    lane.last_m = NAN;
}

static bool is_usable(const float *known, size_t count)
{
    return (double)count >= 0.8 * N && varies(known, count);
}

static float longest_pause_s(const float *speeds, size_t count, float usual)
{
    float pause = 0, longest = 0;
    for (size_t i = 0; i < count; i++) {
        pause = speeds[i] < usual ? pause + 1 : 0;
        longest = fmaxf(longest, pause);
    }
    return longest / VEHICLE_HZ;
}

static void measure_wheel(ReadBlock *read, float out[ALL_MEASURES])
{
    float with_past[TAPS + N], *angles = with_past + TAPS, speeds[N];
    memcpy(with_past, past_angles, sizeof past_angles);
    read(STEERING, angles);
    memcpy(past_angles, with_past + N, sizeof past_angles);
    for (size_t i = 0; i < N; i++)
        speeds[i] = isnan(angles[i]) ? NAN : fabsf((float)velocity(angles + i));
    keep_known(speeds, N);
    size_t count = keep_known(angles, N);
    if (!is_usable(angles, count) || highest(speeds, count) == 0)
        return;
    out[WHEEL_SPEED] = (float)known_mean(speeds, count);
    out[WHEEL_PEAK] = highest(speeds, count);
    out[WHEEL_SPREAD] = standard_deviation(angles, count);
    out[WHEEL_BURSTINESS] = out[WHEEL_PEAK] / out[WHEEL_SPEED];
    out[WHEEL_PAUSE] = longest_pause_s(speeds, count, out[WHEEL_SPEED]);
}

/* A jump of the offset is a lane change, and the steps from it on are left out for a while. */
static bool is_changing_lane(const float *offsets, size_t count)
{
    lane.changing_steps = fmaxf(lane.changing_steps - 1, 0);
    for (size_t i = 0; i < count; i++) {
        if (fabsf(offsets[i] - lane.last_m) > FUSION_1_LANE_JUMP_M)
            lane.changing_steps = FUSION_1_LANE_CHANGE_STEPS;
        lane.last_m = offsets[i];
    }
    return lane.changing_steps > 0;
}

static float sideways_mps(const float *offsets, size_t count)
{
    float total = 0, half_seconds = 0;
    for (size_t i = VEHICLE_HZ / 2; i < count; i += VEHICLE_HZ / 2, half_seconds++)
        total += fabsf(offsets[i] - offsets[i - VEHICLE_HZ / 2]);
    return total / half_seconds * 2;
}

static void measure_lane(ReadBlock *read, float out[ALL_MEASURES])
{
    float offsets[N];
    read(LANE_OFFSET, offsets);
    size_t count = keep_known(offsets, N);
    if (!is_usable(offsets, count) || is_changing_lane(offsets, count))
        return;
    lane.centre_m += (mean(offsets, count) - lane.centre_m) / fminf(++lane.steps, FUSION_1_LANE_CENTRE_STEPS);
    out[LANE_STRAY] = rms_from(offsets, count, lane.centre_m);
    out[LANE_SPREAD] = standard_deviation(offsets, count);
    out[LANE_SPEED] = sideways_mps(offsets, count);
}

/* It passes over NaN, and starts again after a long silence. Returns the mean; NaN for NaN, or before it settles. */
static float follow(RunningMean *running, float value, float memory_s)
{
    if (isnan(value)) {
        running->silent_s += FUSION_STEP_S;
        if (running->silent_s >= FUSION_1_FORGET_S)
            running->age_s = 0;
        return NAN;
    }
    running->age_s += FUSION_STEP_S;
    running->silent_s = 0;
    running->mean += (value - running->mean) * FUSION_STEP_S / fminf(running->age_s, memory_s);
    return running->age_s >= FUSION_1_SETTLE_S ? running->mean : NAN;
}

/* A measure whose unit holds for any driver comes twice: the detector takes the baseline off only the first. */
static bool has_level(size_t measure)
{
    return measure == BREATH_VARIATION || measure >= WHEEL_BURSTINESS;
}

static void step(ReadBlock *read, float *row)
{
    Measure body[BODY_MEASURES];
    float measures[ALL_MEASURES];
    fill_nan(measures, ALL_MEASURES);
    measure_body(read, body);
    for (size_t k = 0; k < HEART_BALANCE; k++)
        measures[k] = body[k].value;
    measure_wheel(read, measures);
    measure_lane(read, measures);
    for (size_t k = 0; k < ALL_MEASURES; k++) {
        for (size_t memory = 0; memory < MEMORIES; memory++) {
            float running = follow(&means[k][memory], measures[k], FUSION_1_MEMORIES_S[memory]);
            *row++ = running;
            if (has_level(k))
                *row++ = running;
        }
    }
}

const FeatureSet FUSION_SET = {restart, step};
