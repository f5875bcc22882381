/* Tell a pulse's beats from its second and third waves, and from the ripples of noise between slow beats. */
#pragma once

#include "swings.h"

/* It starts as zeros. */
typedef struct {
    double beat_s, height, peak, height_2, height_3; /* of the last beat, and of the two before it */
    double swing_s, interval_s;                      /* of the last swing */
    double delay_s, gap_s;                           /* of the last low swing: after its beat, and before that */
    double offset_s, delay_change_s, gap_change_s;   /* running means of how those two differ, and change */
} SecondWaves;

/* Take in the next swing. */
bool is_beat(SecondWaves *waves, const Swing *swing);
