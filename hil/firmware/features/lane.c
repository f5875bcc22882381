#include "lane.h"

#include <math.h>

#include "series.h"

enum { POINTS = THIN_STEP / LANE_SAMPLES };

static float usual_place_m, weights_so_far;

void lane_restart(void)
{
    usual_place_m = weights_so_far = 0;
}

/* A jump is sought over two known samples, because one that was averaged across it holds a part of it. */
bool changes_lane(const Window *offsets)
{
    float last = NAN, before_last = NAN;
    size_t lost = 0;
    for (size_t i = 0; i < WINDOW; i++) {
        float offset = offsets->samples[i];
        lost = isnan(offset) ? lost + 1 : 0;
        if (lost > LANE_GAP || fabsf(offset - before_last) > LANE_JUMP_M)
            return true;
        if (!lost) {
            before_last = last;
            last = offset;
        }
    }
    return false;
}

static void follow_place(float place_m, float weight)
{
    weights_so_far += weight;
    usual_place_m += (place_m - usual_place_m) * weight / fminf(weights_so_far, LANE_CENTRE_STEPS);
}

static float sideways_mps(const float path[POINTS])
{
    float total = 0;
    for (size_t i = 0; i < POINTS - 2; i++)
        total += fabsf(path[i + 2] - path[i]);
    return total / (POINTS - 2) * THIN_HZ / (2 * LANE_SAMPLES);
}

void measure_lane(const Window *offsets, float weight, float out[LANE_MEASURES])
{
    float bridged[WINDOW], path[POINTS];
    fill_nan(out, LANE_MEASURES);
    if (!window_bridged(offsets, bridged))
        return;
    for (size_t i = 0; i < POINTS; i++)
        path[i] = mean(middle_of(bridged) + i * LANE_SAMPLES, LANE_SAMPLES);
    if (!varies(path, POINTS))
        return;
    if (weight > 0)
        follow_place(mean(path, POINTS), weight);
    out[LANE_STRAY] = fminf(rms_from(path, POINTS, usual_place_m), LARGEST_STRAY_M);
    out[LANE_SPREAD] = standard_deviation(path, POINTS);
    out[LANE_SPEED] = sideways_mps(path);
}
