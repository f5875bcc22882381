#include "frames.h"

#include <string.h>

/* Unsigned and little-endian. A field that the layout lacks has no bytes, and reads 0. */
static uint16_t field(const uint8_t *frame, Field where)
{
    unsigned value = 0;
    for (size_t i = 0; i < where.size; i++)
        value |= (unsigned)frame[where.at + i] << 8 * i;
    return (uint16_t)value;
}

static uint16_t crc16(const uint8_t *frame)
{
    unsigned crc = FRAME.crc_initial;
    for (size_t i = FRAME.crc_skip; i < FRAME.crc.at; i++) {
        crc ^= (unsigned)frame[i] << 8;
        for (int bit = 0; bit < 8; bit++)
            crc = crc & 0x8000 ? crc << 1 ^ FRAME.crc_polynomial : crc << 1;
    }
    return (uint16_t)crc;
}

static bool is_framed(const uint8_t *frame)
{
    return !memcmp(frame, FRAME.sync.bytes, FRAME.sync.size) &&
           !memcmp(frame + FRAME_BYTES - FRAME.end.size, FRAME.end.bytes, FRAME.end.size);
}

static bool is_intact(const uint8_t *frame)
{
    return !FRAME.crc.size || crc16(frame) == field(frame, FRAME.crc);
}

static bool decode(const uint8_t *frame, Reading *reading)
{
    for (size_t channel = 0; channel < CHANNELS; channel++) {
        const Stream *stream = &STREAMS[channel];
        if (field(frame, FRAME.id) == stream->id) {
            float value = field(frame, FRAME.value) * stream->scale + stream->offset;
            *reading = (Reading){channel, field(frame, FRAME.counter), value};
            return true;
        }
    }
    return false;
}

bool scan(Scanner *scanner, uint8_t byte, Reading *reading)
{
    uint8_t *frame = scanner->bytes;
    for (size_t i = 0; i < FRAME_BYTES - 1; i++)
        frame[i] = frame[i + 1];
    frame[FRAME_BYTES - 1] = byte;
    return is_framed(frame) && is_intact(frame) && decode(frame, reading);
}
