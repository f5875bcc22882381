/* The 15 features of skin conductance, breathing and pulse. */
#include <math.h>

#include "entropies.h"
#include "feature_sets.h"
#include "series.h"
#include "variability.h"

static Cycles breaths, pulses;

static void restart(void)
{
    cycles_restart(&breaths, &BREATH);
    cycles_restart(&pulses, &PULSE);
    variability_restart();
}

/* A window with a lost sample has no features. */
static void skin(const float eda[PHYSIO_STEP], float *row)
{
    float centred[PHYSIO_STEP], level = mean(eda, PHYSIO_STEP);
    if (isnan(level))
        return;
    for (size_t i = 0; i < PHYSIO_STEP; i++)
        centred[i] = eda[i] - level;
    row[EDA_MEAN] = level;
    row[EDA_SD] = standard_deviation(centred, PHYSIO_STEP);
    row[EDA_FUZZY_ENTROPY] = fuzzy_entropy(centred);
    row[EDA_WAVELET_ENTROPY] = wavelet_entropy(centred);
}

static void step(const float *blocks, float *row)
{
    const float *eda = blocks + EDA * PHYSIO_STEP, *resp = blocks + RESP * PHYSIO_STEP;
    const float *ppg = blocks + PPG * PHYSIO_STEP;
    cycles_push(&breaths, resp);
    cycles_push(&pulses, ppg);
    fill_nan(row, PHYSIO_FEATURES);
    if (varies(eda, PHYSIO_STEP))
        skin(eda, row);
    if (varies(resp, PHYSIO_STEP))
        rates_and_heights(&breaths, row + BREATH_RATE_MEAN);
    if (varies(ppg, PHYSIO_STEP)) {
        rates_and_heights(&pulses, row + HEART_RATE_MEAN);
        band_ratios(&pulses, row + SYMPATHETIC_VAGAL_RATIO);
    }
}

const FeatureSet PHYSIO = {restart, step};
