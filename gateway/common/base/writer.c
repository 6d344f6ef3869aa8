#include "common/base/writer.h"

#include <endian.h>
#include <stdarg.h>
#include <stdio.h>

#include "common/base/io.h"

void writer_init(struct writer *writer, int fd)
{
    writer->fd = fd;
    writer->failure = 0;
    writer->flushed = 0;
    writer->len = 0;
}

static void emit(struct writer *writer, struct slice bytes)
{
    struct error ignored;

    if (!writer->failure && !io_write(writer->fd, bytes, &ignored))
        writer->failure = errno;
    writer->flushed += bytes.len;
}

static void drain(struct writer *writer)
{
    emit(writer, slice_of(writer->block, writer->len));
    writer->len = 0;
}

void writer_add_slowly(struct writer *writer, struct slice bytes)
{
    drain(writer);
    if (bytes.len < sizeof writer->block)
        writer_add(writer, bytes);
    else
        emit(writer, bytes);
}

void writer_add_le(struct writer *writer, size_t width, uint64_t value)
{
    uint64_t bytes = htole64(value);

    writer_add(writer, slice_head(slice_of(&bytes, sizeof bytes), width));
}

void writer_printf(struct writer *writer, const char *format, ...)
{
    char *text;
    va_list args;

    va_start(args, format);
    int len = vasprintf(&text, format, args);
    va_end(args);
    if (len < 0) {
        writer->failure = ENOMEM;
        return;
    }
    writer_add(writer, slice_of(text, (size_t)len));
    free(text);
}

void writer_patch(struct writer *writer, uint64_t position, struct slice bytes)
{
    if (position >= writer->flushed && position + bytes.len <= writer_position(writer)) {
        memcpy(writer->block + (position - writer->flushed), bytes.ptr, bytes.len);
        return;
    }
    drain(writer);
    ssize_t count = pwrite(writer->fd, bytes.ptr, bytes.len, (off_t)position);

    if (!writer->failure && count != (ssize_t)bytes.len)
        writer->failure = count < 0 ? errno : EIO;
}

bool writer_flush(struct writer *writer, struct error *err)
{
    drain(writer);
    errno = writer->failure;
    return !writer->failure || fail_errno(err, "write");
}
