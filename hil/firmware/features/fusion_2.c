/* The 75 features of the `fusion` detector: body, wheel and lane, each as evidence gathered over minutes. */
#include <math.h>
#include <string.h>

#include "body.h"
#include "context.h"
#include "evidence.h"
#include "lane.h"
#include "rhythms.h"
#include "wheel.h"

/* Which features a measure gives, each for every memory. */
typedef enum {
    CHANGE,
    CHANGE_AND_LEVEL, /* its unit holds for any driver */
    CHANGE_OR_ZERO,   /* a speed that is not known has not changed */
} Gives;

static Window angles, offsets;
static struct {
    Evidence body[BODY_MEASURES];
    Evidence wheel[WHEEL_MEASURES], bends, wheel_road_speed;
    Evidence lane[LANE_MEASURES], lane_road_speed;
} gathered;

static void restart(void)
{
    rhythms_restart();
    context_restart();
    lane_restart();
    window_restart(&angles);
    window_restart(&offsets);
    memset(&gathered, 0, sizeof gathered);
}

/* Add a step's measure to its evidence, and write its features. Like those below, it returns the rest of the row. */
static float *gather(Evidence *evidence, Measure measure, float weight, Gives gives, float *row)
{
    evidence_add(evidence, measure.value, measure.has_signal ? weight : 0);
    for (size_t memory = 0; memory < MEMORIES; memory++) {
        float change = evidence_change(evidence, memory);
        if (gives == CHANGE_OR_ZERO && isnan(change))
            change = 0;
        *row++ = measure.has_signal ? change : NAN;
    }
    if (gives == CHANGE_AND_LEVEL)
        for (size_t memory = 0; memory < MEMORIES; memory++)
            *row++ = measure.has_signal ? evidence_level(evidence, memory) : NAN;
    return row;
}

static float *body_features(ReadBlock *read, float *row)
{
    Measure body[BODY_MEASURES];
    measure_body(read, body);
    for (size_t k = 0; k < BODY_MEASURES; k++)
        row = gather(&gathered.body[k], body[k], 1, k == BREATH_VARIATION ? CHANGE_AND_LEVEL : CHANGE, row);
    return row;
}

static float *wheel_features(Context context, float *row)
{
    float wheel[WHEEL_MEASURES], bend_deg = measure_wheel(&angles, wheel);
    float weight = context.keeping_lane * weight_of(bend_deg, BEND_DEG_LIMITS);
    bool has_signal = angles.has_signal;
    for (size_t k = 0; k < WHEEL_MEASURES; k++)
        row = gather(&gathered.wheel[k], (Measure){wheel[k], has_signal}, weight, CHANGE, row);
    row = gather(&gathered.bends, (Measure){bend_deg + STRAIGHT_DEG, has_signal}, weight, CHANGE, row);
    return gather(&gathered.wheel_road_speed, (Measure){context.speed_mps, has_signal}, weight, CHANGE_OR_ZERO, row);
}

static float *lane_features(Context context, float *row)
{
    float lane[LANE_MEASURES], weight = changes_lane(&offsets) ? 0 : context.keeping_lane * context.seeing_lane;
    bool has_signal = offsets.has_signal;
    measure_lane(&offsets, weight, lane);
    for (size_t k = 0; k < LANE_MEASURES; k++)
        row = gather(&gathered.lane[k], (Measure){lane[k], has_signal}, weight, CHANGE_AND_LEVEL, row);
    return gather(&gathered.lane_road_speed, (Measure){context.speed_mps, has_signal}, weight, CHANGE_OR_ZERO, row);
}

static void step(ReadBlock *read, float *row)
{
    Context context = context_advance(read);
    window_advance(&angles, read, STEERING);
    window_advance(&offsets, read, LANE_OFFSET);
    row = body_features(read, row);
    row = wheel_features(context, row);
    lane_features(context, row);
}

const FeatureSet FUSION_2_SET = {restart, step};
