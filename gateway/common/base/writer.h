/* writer.h: buffered output to a descriptor.
 *
 * A failed write is remembered and later ones are dropped. Write freely; writer_flush tells. */
#pragma once

#include "common/base/error.h"
#include "common/base/slice.h"

struct writer {
    int fd;           /* borrowed */
    int failure;      /* the errno of the first failed write */
    uint64_t flushed; /* bytes that have left `block` */
    size_t len;
    uint8_t block[64 * KIB];
};

void writer_init(struct writer *writer, int fd);
void writer_add_slowly(struct writer *writer, struct slice bytes);

static inline void writer_add(struct writer *writer, struct slice bytes)
{
    if (bytes.len > sizeof writer->block - writer->len) {
        writer_add_slowly(writer, bytes);
    } else if (bytes.len) {
        memcpy(writer->block + writer->len, bytes.ptr, bytes.len);
        writer->len += bytes.len;
    }
}

static inline void writer_add_byte(struct writer *writer, uint8_t byte)
{
    writer_add(writer, slice_of(&byte, 1));
}

static inline void writer_add_text(struct writer *writer, const char *text)
{
    writer_add(writer, slice_text(text));
}

/* Bytes written so far, buffered ones too. */
static inline uint64_t writer_position(const struct writer *writer)
{
    return writer->flushed + writer->len;
}

void writer_add_le(struct writer *writer, size_t width, uint64_t value);
PRINTF(2, 3) void writer_printf(struct writer *writer, const char *format, ...);

/* Overwrites bytes already written. The descriptor must be a file that began empty. */
void writer_patch(struct writer *writer, uint64_t position, struct slice bytes);

MUST_USE bool writer_flush(struct writer *writer, struct error *err);
