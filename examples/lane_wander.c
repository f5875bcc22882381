/* A detector as an ECU would run it, every 20 ms: warn when the vehicle wanders more than in the first minutes.
 *
 * drowsebench header > drowsebench.h
 * cc -shared -fPIC -O2 -I. examples/lane_wander.c -o lane_wander.so -lm
 * drowsebench run smoke --detector lane_wander.so --param ratio=1.4
 */
#include <math.h>

#include "drowsebench.h"

#define CYCLE_S 0.02
#define LEARNING_S 300.0
#define MEMORY_S 120.0

enum { OFFSET_CM, SPEED_KMH };
static const drowsebench_input INPUTS[] = {{"lane_offset", "cm", 1}, {"speed", "km/h", 1}};
static const drowsebench_parameter PARAMETERS[] = {{"ratio", 1.4}};

static double ratio, driven_s, centre_cm, wander_cm, usual_cm;

const drowsebench_description *drowsebench_describe(void) {
    static const drowsebench_description description = {DROWSEBENCH_VERSION, CYCLE_S, INPUTS, 2, PARAMETERS, 1};
    return &description;
}

int drowsebench_start(const double *parameters) {
    ratio = parameters[0];
    return 0;
}

int drowsebench_step(double time_s, const double *inputs, drowsebench_decision *decision) {
    (void)time_s;
    if (inputs[SPEED_KMH] > 30 && !isnan(inputs[OFFSET_CM])) {
        driven_s += CYCLE_S;
        double weight = CYCLE_S / fmin(driven_s, MEMORY_S);
        centre_cm += weight * (inputs[OFFSET_CM] - centre_cm);
        wander_cm += weight * (fabs(inputs[OFFSET_CM] - centre_cm) - wander_cm);
        if (driven_s < LEARNING_S) usual_cm = wander_cm;
    }
    decision->ready = driven_s >= LEARNING_S && usual_cm > 0;
    if (decision->ready) {
        decision->score = wander_cm / usual_cm;
        decision->alarm = decision->score > (decision->alarm ? 0.9 * ratio : ratio);
    }
    return 0;
}
