#include "series.h"

#include <math.h>

void fill_nan(float *x, size_t n)
{
    for (size_t i = 0; i < n; i++)
        x[i] = NAN;
}

bool varies(const float *x, size_t n)
{
    float first = NAN;
    for (size_t i = 0; i < n; i++) {
        if (isnan(first))
            first = x[i];
        else if (x[i] != first && !isnan(x[i]))
            return true;
    }
    return false;
}

double known_mean(const float *x, size_t n)
{
    double total = 0;
    size_t count = 0;
    for (size_t i = 0; i < n; i++) {
        if (!isnan(x[i])) {
            total += (double)x[i];
            count++;
        }
    }
    return count ? total / (double)count : (double)NAN;
}

float lowest(const float *x, size_t n)
{
    float least = NAN;
    for (size_t i = 0; i < n; i++)
        least = fminf(least, x[i]);
    return least;
}

float highest(const float *x, size_t n)
{
    float most = NAN;
    for (size_t i = 0; i < n; i++)
        most = fmaxf(most, x[i]);
    return most;
}

size_t keep_known(float *x, size_t n)
{
    size_t count = 0;
    for (size_t i = 0; i < n; i++)
        if (!isnan(x[i]))
            x[count++] = x[i];
    return count;
}

/* Summed as differences from the first, or a high level would drown small changes in single precision. */
float mean(const float *x, size_t n)
{
    float total = 0;
    for (size_t i = 0; i < n; i++)
        total += x[i] - x[0];
    return x[0] + total / (float)n;
}

float standard_deviation(const float *x, size_t n)
{
    return rms_from(x, n, mean(x, n));
}

float rms_from(const float *x, size_t n, float centre)
{
    float total = 0;
    for (size_t i = 0; i < n; i++)
        total += (x[i] - centre) * (x[i] - centre);
    return sqrtf(total / (float)n);
}

void sort(float *x, size_t n)
{
    for (size_t i = 1; i < n; i++) {
        float value = x[i];
        size_t place = i;
        for (; place && x[place - 1] > value; place--)
            x[place] = x[place - 1];
        x[place] = value;
    }
}

float entropy(const float *weights, size_t n)
{
    float total = 0, nats = 0;
    for (size_t i = 0; i < n; i++)
        total += weights[i];
    for (size_t i = 0; i < n; i++) {
        float share = weights[i] / total;
        if (share > 0)
            nats -= share * logf(share);
    }
    return nats;
}

void tabulate_cosines(float *cosines, size_t period)
{
    for (size_t i = 0; i < period; i++)
        cosines[i] = cosf((float)(2 * PI) * (float)i / (float)period);
}

Complex fourier(const float *x, size_t n, size_t k, const float *cosines, size_t period)
{
    Complex sum = {0, 0};
    for (size_t i = 0; i < n; i++) {
        size_t turn = i * k * (period / n);
        sum.real += x[i] * cosines[turn % period];
        sum.imaginary += x[i] * cosines[(turn + period / 4) % period];
    }
    return sum;
}
