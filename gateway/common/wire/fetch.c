#include "common/wire/fetch.h"

#include <stdarg.h>
#include <stdio.h>

#include "common/base/io.h"

/* What tar may add for each file or folder, and once. */
enum { MEMBER_OVERHEAD = 4 * KIB, ARCHIVE_OVERHEAD = MIB };

bool fetch_refuse(struct reply *reply, const char *code, const char *format, ...)
{
    char reason[512];
    va_list args;

    va_start(args, format);
    vsnprintf(reason, sizeof reason, format, args);
    va_end(args);
    reply_data(reply, "refusal",
               json_pack("{ss so}", "code", code, "reason",
                         json_visible(slice_text(reason), sizeof reason)));
    return true;
}

bool spool_open(const struct request *request, struct spool *out, struct error *err)
{
    const struct limits *limits = &request->limits;
    uint64_t members = limits->snapshot_files * (limits->snapshot_depth + 1);

    *out = (struct spool){.room = limits->snapshot_bytes + members * MEMBER_OVERHEAD +
                                  ARCHIVE_OVERHEAD};
    return request_file(request, "spool", &out->fd, err);
}

bool spool_add(void *spool, struct slice bytes, struct error *err)
{
    struct spool *self = spool;

    if ((self->overflowed = bytes.len > self->room))
        return fail_as(err, ERROR_TOO_LARGE, "the stream passes the limit snapshotBytes");
    self->room -= bytes.len;
    return io_write(self->fd, bytes, err);
}

bool spool_report_overflow(const struct spool *spool, struct reply *reply)
{
    if (spool->overflowed)
        reply_data(reply, "oversize", json_true());
    return spool->overflowed;
}
