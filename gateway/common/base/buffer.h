/* buffer.h: owned bytes that refuse to grow past a cap.
 *
 * A refused append marks the buffer, and every later one is dropped. Write freely, then ask
 * buffer_ok once before the contents are used. */
#pragma once

#include "common/base/error.h"
#include "common/base/slice.h"

struct buffer {
    uint8_t *ptr;
    size_t len, cap, max;
    bool failed;
};

#define AUTO_BUFFER AUTO(buffer_free)

static inline struct buffer buffer_new(size_t max)
{
    return (struct buffer){.max = max};
}

void buffer_free(struct buffer *buffer);
void buffer_clear(struct buffer *buffer); /* keeps the memory, forgets a refusal */

/* Adds `len` bytes for the caller to fill. NULL if refused. */
MUST_USE void *buffer_extend(struct buffer *buffer, size_t len);

void buffer_add(struct buffer *buffer, struct slice bytes);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_add_byte(struct buffer *buffer, uint8_t byte);
PRINTF(2, 3) void buffer_printf(struct buffer *buffer, const char *format, ...);

MUST_USE bool buffer_ok(const struct buffer *buffer, struct error *err);

/* Both borrow until the next change. The text ends in a NUL. */
struct slice buffer_slice(const struct buffer *buffer);
const char *buffer_text(struct buffer *buffer);
