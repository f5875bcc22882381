#include "variability.h"

#include <math.h>

#include "series.h"

#define N SPECTRUM_SAMPLES

static float cosines[N];

void variability_restart(void)
{
    tabulate_cosines(cosines, N);
}

/* The second derivatives of the natural cubic spline through the intervals. */
static void fit_spline(const Cycle *recent, const Sound *sound, float *bend)
{
    float carry[MOST_CYCLES];
    size_t last = sound->count - 1;
    bend[0] = bend[last] = carry[0] = 0;
    for (size_t i = 1; i < last; i++) {
        Cycle before = recent[sound->at[i - 1]], here = recent[sound->at[i]], after = recent[sound->at[i + 1]];
        float left = here.time_s - before.time_s, right = after.time_s - here.time_s;
        float turn = (after.interval_s - here.interval_s) / right - (here.interval_s - before.interval_s) / left;
        float pivot = 2 * (left + right) - left * carry[i - 1];
        carry[i] = right / pivot;
        bend[i] = (6 * turn - left * bend[i - 1]) / pivot;
    }
    for (size_t i = last - 1; i > 0; i--)
        bend[i] -= carry[i] * bend[i + 1];
}

/* Evenly spaced intervals in ms, up to the last beat. Straight lines serve across a gap, where a spline swings. */
static void resample(const Cycle *recent, const Sound *sound, float even[N])
{
    float bend[MOST_CYCLES], first_s = recent[sound->at[0]].time_s, last_s = recent[sound->at[sound->count - 1]].time_s;
    fit_spline(recent, sound, bend);
    for (size_t k = 0, i = 0; k < N; k++) {
        float time_s = fmaxf(last_s - (float)(N - 1 - k) / SPECTRUM_HZ, first_s);
        while (i + 2 < sound->count && recent[sound->at[i + 1]].time_s < time_s)
            i++;
        Cycle from = recent[sound->at[i]], to = recent[sound->at[i + 1]];
        float width = to.time_s - from.time_s, b = (time_s - from.time_s) / width, a = 1 - b;
        float curve = -a * b * ((1 + a) * bend[i] + (1 + b) * bend[i + 1]) * width * width / 6;
        even[k] = 1000 * (from.interval_s + b * (to.interval_s - from.interval_s) + (width < 2.5f ? curve : 0));
    }
}

static void detrend_and_taper(float even[N])
{
    float level = mean(even, N), middle = (N - 1) / 2.0f, moment = 0;
    for (size_t k = 0; k < N; k++)
        moment += (even[k] - level) * ((float)k - middle);
    float slope = moment * 12 / (N * (N * N - 1.0f));
    for (size_t k = 0; k < N; k++)
        even[k] = (even[k] - level - slope * ((float)k - middle)) * (1 - cosines[k]) / 2;
}

/* In ms squared. */
static float band_power(const float tapered[N], const float band_hz[2])
{
    float total = 0, low = band_hz[0] * N / SPECTRUM_HZ - 1e-3f, high = band_hz[1] * N / SPECTRUM_HZ - 1e-3f;
    for (size_t k = 1; (float)k < high; k++)
        if ((float)k >= low)
            total += power_of(fourier(tapered, N, k, cosines, N));
    return total * 2 / (N * N * 3 / 8.0f);
}

void band_ratios(const Cycles *pulses, float out[3])
{
    Sound sound;
    if (!cycles_sound(pulses, SPECTRUM_WINDOW_S, SPECTRUM_COVERAGE, &sound))
        return;
    float even[N];
    resample(pulses->recent, &sound, even);
    detrend_and_taper(even);
    float slowest = band_power(even, BANDS_HZ[0]), low = band_power(even, BANDS_HZ[1]);
    float high = band_power(even, BANDS_HZ[2]);
    if (high < 1e-6f) /* a metronome has no balance to report */
        return;
    out[0] = low / high;
    out[1] = low / (slowest + low + high);
    out[2] = high / (slowest + low + high);
}
