#include "tests/fuzz/support/operation.h"

#include <stdlib.h>

#include "common/base/io.h"
#include "common/wire/pack.h"

/* The linker puts these in place of the real two. A sanitizer cannot see a read past the end of a
 * mapping, and nothing would unmap it, so each file is copied to the heap for the harness's life.
 */
bool copy_file(const struct request *request, const char *name, struct slice *out,
               struct error *err) __asm__("__wrap_request_map");
bool copy_pack(const struct request *request, const char *name, struct slice *out,
               struct error *err) __asm__("__wrap_request_pack");

bool copy_file(const struct request *request, const char *name, struct slice *out,
               struct error *err)
{
    struct buffer *copy = ((struct harness *)request)->copies;
    uint64_t size;
    int fd;

    if (!request_file(request, name, &fd, err) || !io_size(fd, &size, err))
        return false;
    while (copy->ptr)
        copy++;
    *copy = (struct buffer){.ptr = malloc(size ? size : 1), .len = size};
    *out = slice_of(copy->ptr, size);
    return io_read_at(fd, copy->ptr, size, 0, err);
}

bool copy_pack(const struct request *request, const char *name, struct slice *out,
               struct error *err)
{
    return copy_file(request, name, out, err) && pack_check(*out, err);
}

struct harness harness_new(const struct policy *policy)
{
    struct harness harness = {.reply = reply_new(), .files = json_object()};

    harness.request = (struct request){.limits = limits_default(),
                                       .policy = policy ? policy->document : NULL,
                                       .args = json_object(),
                                       .folder = -1,
                                       .frame.body = json_pack("{so}", "files", harness.files)};
    harness.request.limits.snapshot_bytes = MIB;
    harness.request.limits.archive_bytes = 4 * MIB;
    harness.request.limits.archive_members = 40;
    harness.request.limits.cell_bytes = 500;
    harness.request.limits.table_columns = 40;
    harness.request.limits.nesting = 40;
    return harness;
}

void harness_free(struct harness *harness)
{
    for (size_t i = 0; i < COUNT(harness->copies); i++)
        free(harness->copies[i].ptr);
    json_decref(harness->request.args);
    frame_free(&harness->request.frame);
    reply_free(&harness->reply);
}

void harness_add(struct harness *harness, const char *file, struct slice bytes)
{
    struct frame *frame = &harness->request.frame;

    json_object_set_new(harness->files, file, json_integer((json_int_t)frame->fd_count));
    frame->fds[frame->fd_count++] = fuzz_file(bytes);
}

void harness_add_pack(struct harness *harness, const char *file, struct slice name,
                      struct slice bytes)
{
    struct writer out;
    struct error err;

    harness_add(harness, file, SLICE(""));
    writer_init(&out, harness->request.frame.fds[harness->request.frame.fd_count - 1]);
    pack_add(&out, name, bytes);
    SUCCEEDS(writer_flush(&out, &err), err);
}

bool harness_run(struct harness *harness, operation_fn *operation, void *state,
                 const char *const *checks)
{
    AUTO_REPLY struct reply received = {0};
    struct error err;

    SUCCEEDS(operation(state, &harness->request, &harness->reply, &err), err);
    AUTO_JSON json_t *body = reply_encode(&harness->reply);

    SUCCEEDS(reply_decode(body, checks, &received, &err), err);
    return json_array_size(received.findings) == 0;
}

struct slice harness_file(struct harness *harness, const char *file)
{
    struct slice bytes;
    struct error err;

    SUCCEEDS(copy_file(&harness->request, file, &bytes, &err), err);
    return bytes;
}

struct slice harness_pack(struct harness *harness, const char *file)
{
    struct slice pack = harness_file(harness, file);
    struct error err;

    SUCCEEDS(pack_check(pack, &err), err);
    return pack;
}

uint64_t harness_count_rows(struct slice bytes, const struct schema *schema)
{
    AUTO_FREE struct cell *cells = calloc(schema->field_count, sizeof *cells);
    struct error err;
    struct rows rows;
    uint64_t line;

    SUCCEEDS(rows_open(bytes, schema->kinds, &rows, &err), err);
    while (rows_next(&rows, &line, cells))
        continue;
    SUCCEEDS(rows_finished(&rows, &err), err);
    return rows.count;
}
