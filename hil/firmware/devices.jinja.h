/* The devices */

typedef struct {
    const char *bytes;
    size_t size;
} Bytes;

typedef struct {
    size_t at, size;
} Field;

typedef struct {
    size_t size; /* of a frame */
    Bytes greeting, sync, end;
    Field id, counter, crc;
    unsigned crc_polynomial, crc_initial, crc_skip;
} Layout;

typedef enum { {{ signals.CHANNELS | join(", ") | upper }} } ChannelName;

typedef struct {
    ChannelName name;
    size_t device;
    uint16_t id; /* of its recorder */
    Field field;
    bool is_signed, marks_lost;
    int32_t lost; /* the count that then means no reading */
    float scale, offset; /* from a count to a value */
    double rate_hz;
    double phase; /* of a period: how long after a sample its frame leaves */
} Channel;

{% set channels = devices | sum(attribute="channels", start=()) %}
#define DEVICES {{ devices | length }}
#define DEVICE_NAMES "{{ devices | join(", ", attribute="cable") }}"
#define CHANNELS {{ channels | length }}
#define LONGEST_FRAME_BYTES {{ devices | map(attribute="frame_bytes") | max }}
#define LONGEST_BLOCK {{ (stream.step_s * channels | map(attribute="rate_hz") | max) | int }}
#define PATIENCE_S {{ patience_s }}
{% for name in ("MAX_LATE_S", "MAX_LEAD_S", "LEAST_HOLD_UP_S", "HOLD_UP_SLACK_S") %}
#define {{ name }} {{ timeline[name] }}
{% endfor %}

static const Layout LAYOUTS[DEVICES] = {
{% for device in devices %}
    { /* {{ device.cable }} */
        .size = {{ device.frame_bytes }},
        .greeting = {{ device.greeting | bytes }},
        .sync = {{ device.layout.sync | bytes }},
        .end = {{ device.layout.end | bytes }},
{% for name in ("id", "counter", "crc") if name in device.fields %}
        .{{ name }} = {{ device.fields[name] | braced }},
{% endfor %}
{% if device.layout.checksum %}
        .crc_polynomial = {{ "%#x" % device.layout.checksum.polynomial }},
        .crc_initial = {{ "%#x" % device.layout.checksum.initial }},
        .crc_skip = {{ device.layout.checksum.skip }},
{% endif %}
    },
{% endfor %}
};

static const Channel CHANNEL_TABLE[CHANNELS] = {
{% for device in devices %}
{% set number = loop.index0 %}
{% for channel in device.channels %}
    {
        .name = {{ channel.name | upper }},
        .device = {{ number }},
        .id = {{ channel.id }},
        .field = {{ device.fields[channel.scale.field] | braced }},
        .is_signed = {{ device.layout.slot(channel.scale.field).type.startswith("i") | lower }},
{% if channel.scale.lost is not none %}
        .marks_lost = true,
        .lost = {{ channel.scale.lost }},
{% endif %}
        .scale = {{ channel.scale.scale | single }},
        .offset = {{ channel.scale.offset | single }},
        .rate_hz = {{ channel.rate_hz }},
        .phase = {{ channel.phase }},
    },
{% endfor %}
{% endfor %}
};
