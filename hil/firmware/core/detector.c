#include "detector.h"

#include <math.h>
#include <string.h>

#include "classifier.h"

static struct {
    float sum;
    uint32_t count;
} baselines[FEATURES];

static struct {
    float vote, threshold, silent_s;
    bool on;
} alarm;

void detector_restart(void)
{
    FEATURE_SET.restart();
    memset(baselines, 0, sizeof baselines);
    memset(&alarm, 0, sizeof alarm);
    alarm.silent_s = INFINITY;
}

/* A feature as its change from the driver's own first minutes. Sizes are compared as ratios. */
static float change(size_t feature, float value)
{
    if (IS_SIZE[feature])
        value = value > SIZE_FLOOR ? logf(value) : NAN;
    if (IS_KURTOSIS[feature])
        value = logf(value + 3);
    if (!IS_CENTRED[feature])
        return value;
    if (baselines[feature].count < BASELINE_ROWS && !isnan(value)) {
        baselines[feature].sum += value;
        baselines[feature].count++;
    }
    if (baselines[feature].count < SETTLE_ROWS)
        return NAN;
    return value - baselines[feature].sum / (float)baselines[feature].count;
}

/* Smoothing, hysteresis, and silence when the signal is gone. */
static Decision decide(float new_vote, float threshold)
{
    if (isnan(new_vote)) {
        alarm.silent_s += (float)STEP_S;
    } else {
        if (alarm.silent_s >= GIVE_UP_S) { /* start again from "alert" */
            alarm.vote = 0;
            alarm.threshold = threshold;
        }
        alarm.silent_s = 0;
        alarm.vote += (float)STEP_S / SMOOTHING_S * (new_vote - alarm.vote);
        alarm.threshold += (float)STEP_S / SMOOTHING_S * (threshold - alarm.threshold);
    }
    float score = alarm.silent_s < GIVE_UP_S ? alarm.vote - alarm.threshold : NAN;
    alarm.on = score > (alarm.on ? -HYSTERESIS : 0);
    return (Decision){alarm.on, score};
}

Decision detector_update(ReadBlock *read)
{
    float row[FEATURES];
    FEATURE_SET.step(read, row);
    for (size_t feature = 0; feature < FEATURES; feature++)
        row[feature] = change(feature, row[feature]);
    for (size_t member = 0; member < sizeof MEMBERS / sizeof *MEMBERS; member++) {
        float its_vote = vote(&MEMBERS[member], row);
        if (!isnan(its_vote))
            return decide(its_vote, MEMBERS[member].threshold);
    }
    return decide(NAN, 0);
}
