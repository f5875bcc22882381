#include "velocity.h"

#include <math.h>

double velocity(const float *angle)
{
    double speed = 0;
    for (int k = 0; k < TAPS; k++) {
        float change = angle[-k] - angle[-k - 1];
        if (!isnan(change))
            speed += VELOCITY_TAPS[k] * (double)change;
    }
    return speed;
}
