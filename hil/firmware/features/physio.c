/* The 15 features of skin conductance, breathing and pulse. */
#include <math.h>

#include "entropies.h"
#include "feature_sets.h"
#include "rhythms.h"
#include "series.h"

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

static void step(ReadBlock *read, float *row)
{
    float block[PHYSIO_STEP];
    fill_nan(row, PHYSIO_FEATURES);

    read(EDA, block);
    if (varies(block, PHYSIO_STEP))
        skin(block, row);

    read(RESP, block);
    follow_breathing(block, PHYSIO_STEP, row + BREATH_RATE_MEAN);

    read(PPG, block);
    follow_pulse(block, PHYSIO_STEP, row + HEART_RATE_MEAN, row + SYMPATHETIC_VAGAL_RATIO);
}

const FeatureSet PHYSIO_SET = {rhythms_restart, step};
