#include "cycles.h"

#include <math.h>
#include <string.h>

#include "series.h"

void cycles_restart(Cycles *cycles, const Rhythm *rhythm, Cycle *store, size_t room)
{
    peaks_restart(&cycles->finder, rhythm);
    cycles->recent = store;
    cycles->count = 0;
    cycles->room = room;
}

static size_t count_older(const Cycles *cycles, float age_s)
{
    size_t count = 0;
    while (count < cycles->count && cycles->recent[count].time_s < -age_s)
        count++;
    return count;
}

static void forget_oldest(Cycles *cycles, size_t count)
{
    cycles->count -= count;
    memmove(cycles->recent, cycles->recent + count, cycles->count * sizeof(Cycle));
}

void cycles_push(Cycles *cycles, const float *block, size_t n)
{
    for (size_t i = 0; i < cycles->count; i++)
        cycles->recent[i].time_s -= (float)n / BODY_HZ;
    forget_oldest(cycles, count_older(cycles, SPECTRUM_WINDOW_S));
    double end_s = (double)(cycles->finder.swings.count + (int64_t)n) / BODY_HZ;
    for (size_t i = 0; i < n; i++) {
        Peak peak;
        if (peaks_push(&cycles->finder, (double)block[i], &peak)) {
            forget_oldest(cycles, cycles->count == cycles->room);
            cycles->recent[cycles->count++] = (Cycle){(float)(peak.time_s - end_s), peak.height, peak.interval_s};
        }
    }
}

static float median_interval_s(const Cycles *cycles, size_t first)
{
    float intervals_s[MOST_CYCLES];
    size_t n = 0;
    for (size_t i = first; i < cycles->count; i++)
        if (!isnan(cycles->recent[i].interval_s))
            intervals_s[n++] = cycles->recent[i].interval_s;
    if (!n)
        return NAN;
    sort(intervals_s, n);
    return (intervals_s[(n - 1) / 2] + intervals_s[n / 2]) / 2;
}

/* Whether early cycles are part of the rhythm, as in bigeminy and trigeminy. */
static bool often_early(const Cycles *cycles, size_t first)
{
    size_t early = 0, count = 0;
    for (size_t i = first; i < cycles->count; i++, count++)
        early += i > first && cycles->recent[i].interval_s > PAUSE_RATIO * cycles->recent[i - 1].interval_s;
    return (double)early > EARLY_SHARE * (double)count;
}

static float mean_interval_s(const Cycles *cycles, size_t first)
{
    float sum_s = 0, count = 0;
    for (size_t i = first; i < cycles->count; i++)
        if (!isnan(cycles->recent[i].interval_s)) {
            sum_s += cycles->recent[i].interval_s;
            count++;
        }
    return sum_s / count;
}

bool cycles_sound(const Cycles *cycles, float window_s, float coverage, Sound *sound)
{
    if ((float)cycles->finder.swings.count < window_s * BODY_HZ)
        return false;
    size_t first = count_older(cycles, window_s) + 1; /* the interval of the one before starts outside the window */
    float usual_s = median_interval_s(cycles, first), ratio = (float)cycles->finder.rhythm->outlier_ratio;
    if (ratio < EARLY_OUTLIER_RATIO && often_early(cycles, first)) {
        usual_s = mean_interval_s(cycles, first);
        ratio = EARLY_OUTLIER_RATIO;
    }
    float covered_s = 0;
    sound->count = 0;
    for (size_t i = first; i < cycles->count; i++) {
        float interval_s = cycles->recent[i].interval_s;
        if (usual_s / ratio < interval_s && interval_s < usual_s * ratio) {
            sound->at[sound->count++] = (uint16_t)i;
            covered_s += interval_s;
        }
    }
    return sound->count >= 3 && covered_s >= coverage * window_s;
}

void rates_and_heights(const Cycles *cycles, float out[4])
{
    Sound sound;
    if (!cycles_sound(cycles, RATE_WINDOW_S, RATE_COVERAGE, &sound))
        return;
    float values[MOST_CYCLES];
    for (size_t i = 0; i < sound.count; i++)
        values[i] = cycles->recent[sound.at[i]].interval_s;
    out[0] = 60 / mean(values, sound.count);
    for (size_t i = 0; i < sound.count; i++)
        values[i] = 60 / values[i];
    out[1] = standard_deviation(values, sound.count);
    for (size_t i = 0; i < sound.count; i++)
        values[i] = cycles->recent[sound.at[i]].height;
    out[2] = mean(values, sound.count);
    out[3] = standard_deviation(values, sound.count);
}
