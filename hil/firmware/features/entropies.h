/* Entropies of short windows that are finite, not flat, and have their mean removed. */
#pragma once

#include "model.h"

/* With m = 2. Where no three samples match, it is the most that the length allows. */
float sample_entropy(const float *x, size_t n);

/* With m = 2, each template less its own mean, and the likeness exp(-(distance / r)^2). */
float fuzzy_entropy(const float x[PHYSIO_STEP]);

/* Of the shares of energy in the bands of a periodic db4 transform. */
float wavelet_entropy(const float x[PHYSIO_STEP]);
