/* Small sums over arrays. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define PI 3.14159265358979323846

typedef struct {
    float real, imaginary;
} Complex;

void fill_nan(float *x, size_t n);

/* Whether it has two different values, apart from NaN. */
bool varies(const float *x, size_t n);

/* Of those that are not NaN; NaN if all are. Equal means of whole counts come out exactly equal. */
double known_mean(const float *x, size_t n);

/* Apart from NaN; NaN if all are. */
float lowest(const float *x, size_t n);

float highest(const float *x, size_t n);

/* Move those that are not NaN to the front. Returns how many they are. */
size_t keep_known(float *x, size_t n);

float mean(const float *x, size_t n);

float standard_deviation(const float *x, size_t n);

/* The root of the mean squared distance from `centre`. */
float rms_from(const float *x, size_t n, float centre);

void sort(float *x, size_t n);

/* Of the weights' shares, in nats. */
float entropy(const float *weights, size_t n);

/* One turn of the cosine, for `fourier`. `period` must be a multiple of 4. */
void tabulate_cosines(float *cosines, size_t period);

/* Bin k of the Fourier transform of x. n must divide `period`. */
Complex fourier(const float *x, size_t n, size_t k, const float *cosines, size_t period);

static inline float power_of(Complex z)
{
    return z.real * z.real + z.imaginary * z.imaginary;
}
