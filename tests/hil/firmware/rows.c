/* For the tests: steps of samples in, and for each a row of features out. All are raw floats.
 * A step has the channels of model.h in their order, each padded to the longest. */
#include <stdio.h>
#include <string.h>

#include "feature_sets.h"

static float blocks[CHANNELS][LONGEST_BLOCK];

static void read_block(ChannelName name, float *block)
{
    for (size_t k = 0; k < CHANNELS; k++)
        if (CHANNEL_TABLE[k].name == name)
            memcpy(block, blocks[k], (size_t)(STEP_S * CHANNEL_TABLE[k].rate_hz) * sizeof(float));
}

int main(void)
{
    float row[FEATURES];
    FEATURE_SET.restart();
    while (fread(blocks, sizeof blocks, 1, stdin)) {
        FEATURE_SET.step(read_block, row);
        fwrite(row, sizeof row, 1, stdout);
    }
}
