#include "common/confine/memory.h"

#include <signal.h>
#include <sys/mman.h>

#include "common/base/bulk.h"
#include "common/wire/spawn.h"

static size_t margin;          /* with less than this left, the heap counts as full */
static struct sigaction usual; /* a handler takes no context */

/* Some libraries end the process when an allocation fails. Any other crash comes again, and is then
 * handled as usual. */
static void on_crash(int number)
{
    if (mmap(NULL, margin, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) ==
        MAP_FAILED)
        _exit(SPAWN_OUT_OF_MEMORY);
    sigaction(number, &usual, NULL);
}

/* The other half of the heap is for small blocks, and for libraries. */
bool memory_begin(const struct request *request, struct error *err)
{
    const struct sigaction action = {.sa_handler = on_crash};
    int fd;

    margin = request->limits.worker_memory / 4;
    /* abort ends in SIGSEGV too, since a worker cannot send itself a signal. */
    if (sigaction(SIGSEGV, &action, &usual) < 0)
        return fail_errno(err, "watch for a crash");
    if (!request_has_file(request, REQUEST_SPILL))
        return true;
    if (!request_file(request, REQUEST_SPILL, &fd, err))
        return false;
    bulk_spill_to(fd, request->limits.worker_memory / 2, request->limits.worker_file_bytes);
    return true;
}

/* A full disk is an outage, whatever the operation made of the memory that it was refused. */
bool memory_end(bool is_done, struct error *err)
{
    if (!bulk_disk_ok(err))
        return false;
    if (is_done || strstr(err->text, "workerMemory") ||
        !(strstr(err->text, "out of memory") || strstr(err->text, strerrordesc_np(ENOMEM))))
        return is_done;
    return fail_as(err, err->kind, "%s (the limit workerMemory, and on disk workerFileBytes)",
                   err->text);
}
