#include "executor/logs.h"

#include <poll.h>

#include "base/io.h"

static bool pump_once(struct log_stream *stream, struct error *err)
{
    uint8_t block[64 * KIB];
    ssize_t count = TEMP_FAILURE_RETRY(read(stream->pipe, block, sizeof block));

    if (count < 0)
        return fail_errno(err, "read the job's output");
    if (count == 0)
        close_fd(&stream->pipe);
    struct slice kept = slice_head(slice_of(block, (size_t)count), stream->room);

    stream->room -= kept.len;
    return io_write(stream->file, kept, err);
}

bool logs_pump(struct log_stream streams[2], struct error *err)
{
    while (streams[0].pipe >= 0 || streams[1].pipe >= 0) {
        struct pollfd watches[] = {{streams[0].pipe, POLLIN, 0}, {streams[1].pipe, POLLIN, 0}};

        if (TEMP_FAILURE_RETRY(poll(watches, 2, -1)) < 0)
            return fail_errno(err, "poll");
        for (size_t i = 0; i < 2; i++)
            if (watches[i].revents && !pump_once(&streams[i], err))
                return false;
    }
    return true;
}
