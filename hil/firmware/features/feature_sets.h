/* The streaming features of pipeline/features/. model.h names the set that its model reads. */
#pragma once

#include "model.h"

/* Gives this step's samples of a channel, NaN where lost. A set asks for one at a time, which spares the stack. */
typedef void ReadBlock(ChannelName name, float *block);

typedef struct {
    void (*restart)(void);
    /* From a step's samples to a row. A channel that is lost or flat gives NaN. */
    void (*step)(ReadBlock *read, float *row);
} FeatureSet;

extern const FeatureSet PHYSIO_SET, STEERING_SET, FUSION_SET, FUSION_2_SET;
