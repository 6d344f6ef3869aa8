/* units.h: sizes and durations as people write them: 64MiB, 2 GB, 90s, 24h, 30d. */
#pragma once

#include "common/base/slice.h"

enum unit { UNIT_COUNT, UNIT_BYTES, UNIT_MILLISECONDS };

/* A size with no suffix is in bytes. A duration needs its suffix. */
MUST_USE bool units_parse(enum unit unit, struct slice text, uint64_t *out);

struct quantity {
    char text[32];
};

/* In the largest unit that divides it, in a form that units_parse reads. */
struct quantity units_format(enum unit unit, uint64_t value);

/* To one decimal place, for people: "12 bytes", "1.2 MB". */
struct quantity units_round_bytes(uint64_t bytes);

/* How to write one, for error messages. */
const char *units_example(enum unit unit);
