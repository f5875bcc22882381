/* The 36 steering features: 18 measures of the angle, and of its velocity.
 *
 * Whole counts often fall on the very edge of a histogram's bin. That part is in double precision, so that they fall
 * to the same side as in Python.
 */
#include <math.h>
#include <string.h>

#include "entropies.h"
#include "feature_sets.h"
#include "series.h"
#include "spectrum.h"
#include "velocity.h"

enum { N = STEERING_WINDOW };

static float angles[TAPS + N]; /* the window, after the samples that its first velocity needs */

static void restart(void)
{
    fill_nan(angles, TAPS + N);
    spectrum_restart();
}

static void shape_measures(const float x[N], float out[MEASURES])
{
    float squares = 0, cubes = 0, fourths = 0, path = 0, reach = 0, crossings = 0;
    for (size_t i = 0; i < N; i++) {
        float square = x[i] * x[i];
        squares += square;
        cubes += square * x[i];
        fourths += square * square;
        reach = fmaxf(reach, fabsf(x[i] - x[0]));
        if (i) {
            path += fabsf(x[i] - x[i - 1]);
            crossings += (x[i] < 0) != (x[i - 1] < 0) ? 1.0f : 0.0f;
        }
    }
    float variance = squares / N, extent = logf(reach * (N - 1) / path);
    out[SD] = sqrtf(variance);
    out[ENERGY] = squares;
    out[ZERO_CROSSING_RATE] = crossings * VEHICLE_HZ / N;
    out[KATZ_DIMENSION] = fabsf(extent) > 1e-5f ? logf(N - 1) / extent : 1;
    out[SKEWNESS] = cubes / N / (variance * out[SD]);
    out[KURTOSIS] = fourths / N / (variance * variance) - 3;
}

/* Sorts x. */
static void quartiles(float x[N], float out[MEASURES])
{
    sort(x, N);
    for (size_t quarter = 1; quarter < 4; quarter++) {
        size_t below = quarter * (N - 1) / 4, part = quarter * (N - 1) % 4;
        out[Q1 + quarter - 1] = x[below] + (float)part / 4 * (x[below + 1] - x[below]);
    }
}

/* In numpy's order, pairwise and then in eight lanes, since the last bit of the mean settles those ties. */
static double sum(const double *x, size_t n)
{
    if (n > 128)
        return sum(x, n / 16 * 8) + sum(x + n / 16 * 8, n - n / 16 * 8);
    double lanes[8] = {0};
    size_t i = 0;
    for (; i < n / 8 * 8; i++)
        lanes[i % 8] += x[i];
    double total = ((lanes[0] + lanes[1]) + (lanes[2] + lanes[3])) + ((lanes[4] + lanes[5]) + (lanes[6] + lanes[7]));
    for (; i < n; i++)
        total += x[i];
    return total;
}

/* A still window has Katz dimension 1, and 0 for the rest. */
static void measure(const double window[N], float out[MEASURES])
{
    double level = sum(window, N) / N, least = window[0], most = window[0];
    for (size_t i = 0; i < N; i++) {
        least = fmin(least, window[i]);
        most = fmax(most, window[i]);
    }
    memset(out, 0, MEASURES * sizeof *out);
    out[KATZ_DIMENSION] = 1;
    if (most - least <= STILL_RANGE)
        return;

    float x[N], counts[HISTOGRAM_BINS] = {0};
    double span = (most - level) - (least - level);
    for (size_t i = 0; i < N; i++) {
        size_t bin = (size_t)(((window[i] - level) - (least - level)) / span * HISTOGRAM_BINS);
        counts[bin < HISTOGRAM_BINS ? bin : HISTOGRAM_BINS - 1]++;
        x[i] = (float)(window[i] - level);
    }
    out[RANGE] = (float)span;
    out[SHANNON_ENTROPY] = entropy(counts, HISTOGRAM_BINS);
    out[SAMPLE_ENTROPY] = sample_entropy(x, N);
    shape_measures(x, out);
    spectral_measures(x, out);
    quartiles(x, out);
}

static void step(ReadBlock *read, float *row)
{
    memmove(angles, angles + STEERING_STEP, sizeof angles - STEERING_STEP * sizeof *angles);
    read(STEERING, angles + TAPS + N - STEERING_STEP);
    if (isnan(mean(angles + TAPS, N)) || !varies(angles + TAPS, N)) {
        fill_nan(row, 2 * MEASURES);
        return;
    }
    double window[N];
    for (size_t i = 0; i < N; i++)
        window[i] = (double)angles[TAPS + i];
    measure(window, row);
    for (size_t i = 0; i < N; i++)
        window[i] = velocity(&angles[TAPS + i]);
    measure(window, row + MEASURES);
}

const FeatureSet STEERING_SET = {restart, step};
