#include "body.h"

#include <math.h>

#include "rhythms.h"
#include "series.h"

enum { N = FUSION_STEP_S * BODY_HZ, HALF_SECOND = BODY_HZ / 2, HALVES = N / HALF_SECOND };

/* The tonic level, and the root of its rises from one half second to the next over that level. */
static void measure_skin(const float eda[N], Measure out[BODY_MEASURES])
{
    bool has_signal = varies(eda, N);
    double level = 0, rises = 0, before = (double)NAN;
    for (size_t k = 0; k < HALVES; k++) {
        double half = known_mean(eda + k * HALF_SECOND, HALF_SECOND);
        level += half / HALVES;
        rises += half > before ? half - before : 0;
        before = half;
    }
    bool is_known = has_signal && !isnan(level);
    out[EDA_TONIC] = (Measure){is_known ? (float)level : NAN, has_signal};
    out[EDA_RISE] = (Measure){is_known ? sqrtf((float)(rises / fmax(level, 1e-3) + 1e-4)) : NAN, has_signal};
}

/* The mean rate, its coefficient of variation, and the mean height. */
static void measure_rhythm(const float rhythm[RHYTHM_MEASURES], bool has_signal, Measure out[3])
{
    out[0] = (Measure){rhythm[RATE_MEAN], has_signal};
    out[1] = (Measure){rhythm[RATE_SD] / rhythm[RATE_MEAN], has_signal};
    out[2] = (Measure){rhythm[HEIGHT_MEAN], has_signal};
}

void measure_body(ReadBlock *read, Measure out[BODY_MEASURES])
{
    float block[N], rhythm[RHYTHM_MEASURES], ratios[BAND_RATIOS];

    read(EDA, block);
    measure_skin(block, out);

    read(RESP, block);
    bool has_breath = follow_breathing(block, N, rhythm);
    measure_rhythm(rhythm, has_breath, out + BREATH_RATE);

    read(PPG, block);
    bool has_pulse = follow_pulse(block, N, rhythm, ratios);
    measure_rhythm(rhythm, has_pulse, out + HEART_RATE);
    out[HEART_BALANCE] = (Measure){sqrtf(ratios[LOW_OVER_HIGH]), has_pulse};
}
