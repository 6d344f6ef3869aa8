#include "flow/approvals/held_file.h"

#include "common/base/io.h"
#include "common/wire/pack.h"
#include "state/audit/audit.h"
#include "state/store/blob.h"

void held_file_free(struct held_file *held_file)
{
    case_free(&held_file->found);
    close_fd(&held_file->pack);
}

static bool authorize(struct store *store, const struct principal *caller, const char *job,
                      const char *name, struct held_file *out, struct error *err)
{
    struct audit_event event = {caller->tenant, "previewed", caller->name, job};
    AUTO_DB struct db *db = NULL;

    if (!db_begin(store, &db, err) || !case_open(db, caller, job, &out->found, err))
        return false;
    if (!out->found.is_held)
        return fail_as(err, ERROR_GONE, "this job has been decided, so its previews are closed");
    if (!out->found.record.snapshot_blob)
        return fail_as(err, ERROR_GONE, "this job's files have been disposed of");
    /* Auditors read the event, so it has the policy's name for the file and not the job's. */
    const struct output *output = policy_output(&out->found.task.policy, slice_text(name));

    return case_file(&out->found, name, &out->file, err) &&
           audit_record(db, &event,
                        json_pack("{ss* ss}", "name", output ? output->pattern : NULL, "digest",
                                  json_get_text(out->file, "digest")),
                        err) &&
           db_commit(db, err);
}

/* A stretch of the stored snapshot. */
struct span {
    uint64_t offset, len;
};

static bool take(struct blob_reader *reader, struct span *span, struct slice *part,
                 struct error *err)
{
    if (!blob_reader_at(reader, span->offset, part, err))
        return false;
    *part = slice_head(*part, span->len);
    span->offset += part->len;
    span->len -= part->len;
    return part->len || fail(err, "a stored snapshot is cut short");
}

static bool read_span(struct blob_reader *reader, struct span span, struct buffer *out,
                      struct error *err)
{
    buffer_clear(out);
    for (struct slice part; span.len; buffer_add(out, part))
        if (!take(reader, &span, &part, err))
            return false;
    return buffer_ok(out, err);
}

/* Reads only the headers, so that a small file costs little however large its neighbours are. */
static bool find_entry(struct blob_reader *reader, const char *name, struct span *entry,
                       struct error *err)
{
    AUTO_BUFFER struct buffer bytes = buffer_new(PACK_MAX_NAME);
    size_t name_len;
    uint64_t size;

    for (uint64_t at = 0; at < blob_reader_size(reader); at += entry->len) {
        if (!read_span(reader, (struct span){at, PACK_HEADER_BYTES}, &bytes, err))
            return false;
        if (!pack_decode_header(buffer_slice(&bytes), &name_len, &size) ||
            size > blob_reader_size(reader))
            break;
        if (!read_span(reader, (struct span){at + PACK_HEADER_BYTES, name_len}, &bytes, err))
            return false;
        *entry = (struct span){at, PACK_HEADER_BYTES + name_len + size};
        if (slice_is(buffer_slice(&bytes), name))
            return true;
    }
    return fail(err, "a stored snapshot lacks a file that its verdict lists");
}

static bool copy_entry(struct blob_reader *reader, const char *name,
                       const struct held_file *held_file, struct error *err)
{
    uint64_t start = PACK_HEADER_BYTES + strlen(name);
    struct digest digest;
    struct span entry;
    struct slice part;

    if (!find_entry(reader, name, &entry, err))
        return false;
    for (struct span rest = entry; rest.len;)
        if (!take(reader, &rest, &part, err) || !io_write(held_file->pack, part, err))
            return false;
    return digest_range(held_file->pack, start, entry.len - start, &digest, err) &&
           (json_text_is(json_object_get(held_file->file, "digest"), digest_format(&digest).text) ||
            fail(err, "a stored file is not the one that its verdict lists"));
}

bool held_file_open(struct gateway *gateway, const struct principal *caller, const char *job,
                    const char *name, struct held_file *out, struct error *err)
{
    AUTO(blob_reader_close) struct blob_reader *reader = NULL;

    return authorize(gateway->store, caller, job, name, out, err) &&
           blob_reader_open(gateway->store, out->found.record.snapshot_blob, &reader, err) &&
           io_scratch_file(gateway->inspector.scratch, &out->pack, err) &&
           copy_entry(reader, name, out, err);
}
