#include "frames.h"

#include <math.h>
#include <string.h>

uint16_t read_field(const uint8_t *frame, Field where)
{
    unsigned value = 0;
    for (size_t i = 0; i < where.size; i++)
        value |= (unsigned)frame[where.at + i] << 8 * i;
    return (uint16_t)value;
}

static uint16_t crc16(const Layout *layout, const uint8_t *frame)
{
    unsigned crc = layout->crc_initial;
    for (size_t i = layout->crc_skip; i < layout->crc.at; i++) {
        crc ^= (unsigned)frame[i] << 8;
        for (int bit = 0; bit < 8; bit++)
            crc = crc & 0x8000 ? crc << 1 ^ layout->crc_polynomial : crc << 1;
    }
    return (uint16_t)crc;
}

static bool is_framed(const Layout *layout, const uint8_t *frame)
{
    return !memcmp(frame, layout->sync.bytes, layout->sync.size) &&
           !memcmp(frame + layout->size - layout->end.size, layout->end.bytes, layout->end.size);
}

static bool is_intact(const Layout *layout, const uint8_t *frame)
{
    return !layout->crc.size || crc16(layout, frame) == read_field(frame, layout->crc);
}

bool scan(const Layout *layout, uint8_t latest[LONGEST_FRAME_BYTES], uint8_t byte)
{
    memmove(latest, latest + 1, layout->size - 1);
    latest[layout->size - 1] = byte;
    return is_framed(layout, latest) && is_intact(layout, latest);
}

float value_of(const Channel *channel, uint16_t bits)
{
    int32_t count = bits, span = (int32_t)1 << 8 * channel->field.size;
    if (channel->is_signed && count >= span / 2)
        count -= span;
    if (channel->marks_lost && count == channel->lost)
        return NAN;
    return (float)count * channel->scale + channel->offset;
}
