#include "wheel.h"

#include <math.h>

#include "series.h"

enum { BEND_SAMPLES = sizeof BEND_TAPS / sizeof *BEND_TAPS };

/* How far this angle is from the low-passed angles around it. Differences keep single precision exact enough. */
static float fast_part(const float *angle)
{
    float total = 0;
    for (int k = 0; k < BEND_SAMPLES; k++)
        total += BEND_TAPS[k] * (*angle - angle[k - BEND_SAMPLES / 2]);
    return total;
}

static void measure_movement(const float fast[THIN_STEP], float out[WHEEL_MEASURES])
{
    float speeds[THIN_STEP - 2];
    for (size_t i = 0; i < THIN_STEP - 2; i++)
        speeds[i] = fabsf(fast[i + 2] - fast[i]) * THIN_HZ / 2;
    out[WHEEL_SPREAD] = rms_from(fast, THIN_STEP, 0);
    out[WHEEL_SPEED] = mean(speeds, THIN_STEP - 2);
    out[WHEEL_PEAK] = highest(speeds, THIN_STEP - 2);
}

/* For how many samples the wheel has been still at this angle; a step's at most. */
static int pause_at(const float *angle)
{
    float low = *angle, high = *angle;
    int length = 0;
    while (length < THIN_STEP && high - low <= STILL_DEG) {
        length++;
        low = fminf(low, angle[-length]);
        high = fmaxf(high, angle[-length]);
    }
    return length;
}

static float longest_pause_s(const float angles[WINDOW])
{
    float longest = 0;
    for (size_t i = 0; i < THIN_STEP; i++)
        longest = fmaxf(longest, (float)pause_at(middle_of(angles) + i));
    return longest / THIN_HZ;
}

/* How often the wheel turns back, and the furthest it goes there and back. Steering into a bend counts for neither. */
static void measure_reversals(const float angles[WINDOW], float out[WHEEL_MEASURES])
{
    float turned_at = angles[0], extreme = angles[0], direction = 0, last_leg = 0, reversals = 0, swing = 0;
    for (size_t i = 1; i < 2 * THIN_STEP; i++) {
        float change = angles[i] - extreme;
        bool goes_on = change * direction > 0, turns = !goes_on && fabsf(change) > STILL_DEG;
        if (turns) {
            if (i >= THIN_STEP && direction != 0)
                reversals++;
            last_leg = fabsf(extreme - turned_at);
            turned_at = extreme;
            direction = change > 0 ? 1 : -1;
        }
        if (goes_on || turns) {
            extreme = angles[i];
            if (i >= THIN_STEP)
                swing = fmaxf(swing, fminf(last_leg, fabsf(extreme - turned_at)));
        }
    }
    out[WHEEL_REVERSALS] = reversals + 1; /* as a ratio needs a size */
    out[WHEEL_SWING] = swing + STILL_DEG;
}

float measure_wheel(const Window *window, float out[WHEEL_MEASURES])
{
    float angles[WINDOW], fast[THIN_STEP], slow[THIN_STEP];
    fill_nan(out, WHEEL_MEASURES);
    if (!window_bridged(window, angles))
        return NAN;
    const float *middle = middle_of(angles);
    for (size_t i = 0; i < THIN_STEP; i++) {
        fast[i] = fast_part(middle + i);
        slow[i] = middle[i] - middle[0] - fast[i];
    }
    if (varies(middle, THIN_STEP)) {
        measure_movement(fast, out);
        out[WHEEL_PAUSE] = longest_pause_s(angles);
        measure_reversals(angles, out);
    }
    return highest(slow, THIN_STEP) - lowest(slow, THIN_STEP);
}
