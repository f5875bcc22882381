#include "second_waves.h"

#include <math.h>

/* The share of a beat under which a swing this long after it is a wave. */
static double wave_share(double delay_s)
{
    double share = WAVE_SHARES[0];
    for (size_t k = 1; k < sizeof WAVE_SHARES / sizeof *WAVE_SHARES; k++) {
        double part = (delay_s - WAVE_DELAYS_S[k - 1]) / (WAVE_DELAYS_S[k] - WAVE_DELAYS_S[k - 1]);
        share += fmin(fmax(part, 0), 1) * (WAVE_SHARES[k] - WAVE_SHARES[k - 1]);
    }
    return share;
}

/* Take in the timing of one more low swing. Returns whether such swings are timed as beats are. */
static bool alternates(SecondWaves *w, double delay_s)
{
    double gap_s = w->interval_s, most_s = MIDWAY * (delay_s + gap_s);
    w->offset_s += (fmin(fabs(delay_s - gap_s), most_s) - w->offset_s) / MEMORY_SWINGS;
    w->delay_change_s += (fmin(fabs(delay_s - w->delay_s), most_s / 2) - w->delay_change_s) / MEMORY_SWINGS;
    w->gap_change_s += (fmin(fabs(gap_s - w->gap_s), most_s / 2) - w->gap_change_s) / MEMORY_SWINGS;
    w->delay_s = delay_s;
    w->gap_s = gap_s;
    return w->offset_s < MIDWAY * delay_s && w->gap_change_s < 2 * w->delay_change_s + TIMING_S;
}

static bool is_wave(SecondWaves *w, const Swing *swing)
{
    double delay_s = swing->time_s - w->beat_s, earlier = fmax(w->height_2, w->height_3);
    double share = swing->height / (earlier > 0 ? fmin(w->height, JOLT_RATIO * earlier) : w->height);
    bool is_ripple = delay_s < RIPPLE_REACH_S && share < RIPPLE_SHARE && swing->height < RIPPLE_NOISE * swing->noise;
    if (delay_s < WAVE_DELAYS_S[1])
        share = fmin(share, 1 - (w->peak - swing->peak) / w->height);
    double limit = wave_share(delay_s);
    if (share < limit && w->swing_s == w->beat_s && alternates(w, delay_s))
        limit = fmin(limit, ALTERNATING_SHARE);
    return is_ripple || share < limit;
}

bool is_beat(SecondWaves *w, const Swing *swing)
{
    bool is_one = swing->is_first || !is_wave(w, swing);
    if (is_one) {
        w->height_3 = w->height_2;
        w->height_2 = w->height;
        w->beat_s = swing->time_s;
        w->height = swing->height;
        w->peak = swing->peak;
    }
    w->interval_s = swing->time_s - w->swing_s;
    w->swing_s = swing->time_s;
    return is_one;
}
