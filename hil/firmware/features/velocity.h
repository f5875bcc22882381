/* How fast the wheel turns. */
#pragma once

#include "model.h"

enum { TAPS = sizeof VELOCITY_TAPS / sizeof *VELOCITY_TAPS };

/* In degrees a second, from this angle and the TAPS before it. A jump across a gap is no movement. */
double velocity(const float *angle);
