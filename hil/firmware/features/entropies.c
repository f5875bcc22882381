#include "entropies.h"

#include <math.h>
#include <string.h>

#include "series.h"

float sample_entropy(const float *x, size_t n)
{
    float tolerance = TOLERANCE_SD * standard_deviation(x, n);
    size_t pairs = 0, triples = 0;
    for (size_t i = 0; i < n - 2; i++) {
        for (size_t j = 0; j < i; j++) {
            if (fabsf(x[i] - x[j]) < tolerance && fabsf(x[i + 1] - x[j + 1]) < tolerance) {
                pairs++;
                triples += fabsf(x[i + 2] - x[j + 2]) < tolerance;
            }
        }
    }
    return logf(triples ? (float)pairs / (float)triples : (float)((n - 2) * (n - 3) / 2));
}

static float bell(float distance)
{
    return expf(distance * distance < 32 ? -distance * distance : -32);
}

static float further(float a, float b)
{
    return fabsf(a) > fabsf(b) ? a : b;
}

float fuzzy_entropy(const float x[PHYSIO_STEP])
{
    /* A template of two is fixed by one number, and one of three by two. */
    float two[PHYSIO_STEP], first[PHYSIO_STEP], last[PHYSIO_STEP], pairs = 0, triples = 0;
    float tolerance = TOLERANCE_SD * standard_deviation(x, PHYSIO_STEP);
    for (size_t i = 0; i < PHYSIO_STEP - 2; i++) {
        float middle = (x[i] + x[i + 1] + x[i + 2]) / 3, its_pairs = 0, its_triples = 0;
        two[i] = (x[i + 1] - x[i]) / 2 / tolerance;
        first[i] = (x[i] - middle) / tolerance;
        last[i] = (x[i + 2] - middle) / tolerance;
        for (size_t j = 0; j < i; j++) {
            float a = first[i] - first[j], b = last[i] - last[j];
            its_pairs += bell(two[i] - two[j]);
            its_triples += bell(further(further(a, b), a + b));
        }
        pairs += its_pairs;
        triples += its_triples;
    }
    return logf(pairs / triples);
}

float wavelet_entropy(const float x[PHYSIO_STEP])
{
    float energies[WAVELET_LEVELS + 1] = {0}, rough[PHYSIO_STEP], smooth[PHYSIO_STEP / 2];
    size_t n = PHYSIO_STEP;
    memcpy(rough, x, sizeof rough);
    for (size_t level = 0; level < WAVELET_LEVELS; level++) {
        for (size_t i = 0; i < n / 2; i++) {
            float detail = smooth[i] = 0;
            for (size_t k = 0; k < 8; k++) {
                float sample = rough[(n + 2 * i + k - 3) % n];
                smooth[i] += DB4[k] * sample;
                detail += (k % 2 ? -DB4[7 - k] : DB4[7 - k]) * sample;
            }
            energies[level] += detail * detail;
        }
        n /= 2;
        memcpy(rough, smooth, n * sizeof *rough);
    }
    for (size_t i = 0; i < n; i++)
        energies[WAVELET_LEVELS] += rough[i] * rough[i];
    return entropy(energies, WAVELET_LEVELS + 1);
}
