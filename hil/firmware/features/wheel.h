/* The corrections at the wheel in the middle step of a window. */
#pragma once

#include "window.h"

enum { WHEEL_SPREAD, WHEEL_SPEED, WHEEL_PEAK, WHEEL_PAUSE, WHEEL_REVERSALS, WHEEL_SWING, WHEEL_MEASURES };

/* The measures are NaN if the wheel stood still. Returns how far its slow part moved, in degrees.
 * All is NaN if too little of the window is known. */
float measure_wheel(const Window *angles, float out[WHEEL_MEASURES]);
