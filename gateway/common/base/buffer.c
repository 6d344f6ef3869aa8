#include "common/base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

#include "common/base/bulk.h"

enum { FIRST_CAPACITY = 128 };
#define LARGEST_STEP (64 * MIB) /* so large a block grows without a copy */

void buffer_free(struct buffer *buffer)
{
    bulk_free(buffer->ptr, buffer->cap + 1);
    *buffer = buffer_new(buffer->max);
}

void buffer_clear(struct buffer *buffer)
{
    buffer->len = 0;
    buffer->failed = false;
}

/* Keeps one spare byte past `cap`, for buffer_text's NUL. */
static bool grow(struct buffer *buffer, size_t needed)
{
    size_t step = buffer->cap < LARGEST_STEP ? buffer->cap : LARGEST_STEP;
    size_t cap = buffer->cap + step < buffer->max ? buffer->cap + step : buffer->max;
    uint8_t *ptr;

    if (cap < needed)
        cap = needed;
    if (cap < FIRST_CAPACITY)
        cap = FIRST_CAPACITY;
    if (cap == SIZE_MAX || !(ptr = bulk_grow(buffer->ptr, buffer->cap + 1, cap + 1)))
        return false;
    buffer->ptr = ptr;
    buffer->cap = cap;
    return true;
}

void *buffer_extend(struct buffer *buffer, size_t len)
{
    size_t start = buffer->len;

    if (buffer->failed || len > buffer->max - start ||
        ((!buffer->ptr || start + len > buffer->cap) && !grow(buffer, start + len))) {
        buffer->failed = true;
        return NULL;
    }
    buffer->len += len;
    return buffer->ptr + start;
}

void buffer_add(struct buffer *buffer, struct slice bytes)
{
    void *room = buffer_extend(buffer, bytes.len);

    if (room && bytes.len)
        memcpy(room, bytes.ptr, bytes.len);
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, slice_text(text));
}

void buffer_add_byte(struct buffer *buffer, uint8_t byte)
{
    buffer_add(buffer, slice_of(&byte, 1));
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    char *text;
    va_list args;

    va_start(args, format);
    int len = vasprintf(&text, format, args);
    va_end(args);
    if (len < 0) {
        buffer->failed = true;
        return;
    }
    buffer_add(buffer, slice_of(text, (size_t)len));
    free(text);
}

bool buffer_ok(const struct buffer *buffer, struct error *err)
{
    return !buffer->failed || fail_as(err, ERROR_TOO_LARGE,
                                      "out of memory, or past a limit of %zu bytes", buffer->max);
}

struct slice buffer_slice(const struct buffer *buffer)
{
    return buffer->ptr ? slice_of(buffer->ptr, buffer->len) : SLICE("");
}

const char *buffer_text(struct buffer *buffer)
{
    if (!buffer->ptr)
        return "";
    buffer->ptr[buffer->len] = '\0';
    return (const char *)buffer->ptr;
}
