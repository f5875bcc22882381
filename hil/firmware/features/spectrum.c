#include "spectrum.h"

#include <math.h>

#include "series.h"

enum { N = STEERING_WINDOW, BINS = N / 2 + 1, HALF_BINS = N / 4 + 1 };

static float cosines[N];

void spectrum_restart(void)
{
    tabulate_cosines(cosines, N);
}

/* One-sided power with the mean removed, with or without a Hann window. Returns its sum. */
static float power_spectrum(const float *x, size_t n, bool hann, float *power)
{
    float tapered[N] = {0}, level = mean(x, n), total = 0;
    for (size_t i = 0; i < n; i++)
        tapered[i] = (x[i] - level) * (hann ? (1 - cosines[i * (N / n)]) / 2 : 1);
    for (size_t k = 0; k <= n / 2; k++) {
        power[k] = power_of(fourier(tapered, n, k, cosines, N)) * (k && k < n / 2 ? 2 : 1);
        total += power[k];
    }
    return total;
}

/* How the shares of power change from the first half to the second. A half that is still has none. */
static float flux(const float x[N])
{
    float before[HALF_BINS], after[HALF_BINS], total = 0;
    float old = power_spectrum(x, N / 2, true, before), new = power_spectrum(x + N / 2, N / 2, true, after);
    for (size_t k = 0; k < HALF_BINS; k++) {
        float change = (new > 0 ? after[k] / new : 0) - (old > 0 ? before[k] / old : 0);
        total += change * change;
    }
    return total;
}

void spectral_measures(const float x[N], float out[MEASURES])
{
    float power[BINS], bin_hz = (float)VEHICLE_HZ / N, centre = 0, spread = 0;
    power_spectrum(x, N, false, power);
    out[SPECTRAL_ENTROPY] = entropy(power, BINS) / logf(2);

    float total = power_spectrum(x, N, true, power);
    size_t strongest = 0;
    for (size_t k = 0; k < BINS; k++) {
        centre += power[k] / total * (float)k;
        strongest = power[k] > power[strongest] ? k : strongest;
    }
    for (size_t k = 0; k < BINS; k++)
        spread += power[k] / total * ((float)k - centre) * ((float)k - centre);
    out[FREQUENCY_VARIABILITY] = spread * bin_hz * bin_hz;
    out[SPECTRAL_FLUX] = flux(x);
    out[SPECTRAL_CENTROID] = centre * bin_hz;
    out[DOMINANT_FREQUENCY] = (float)strongest * bin_hz;
    out[MEAN_PSD] = total / BINS / (VEHICLE_HZ * N * 3 / 8.0f);
}
