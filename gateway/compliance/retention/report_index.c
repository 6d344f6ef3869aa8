#include "compliance/retention/report_index.h"

#include "common/base/clock.h"
#include "common/base/io.h"
#include "common/wire/render.h"
#include "compliance/retention/blobs.h"
#include "state/node/log.h"

enum { PASSING_PER_REPORT = 8 };
#define ANSWER_MAX_BYTES (64 * MIB)

void report_index_free(struct report_index *index)
{
    json_release(&index->answer);
    blob_reader_close(&index->reader);
}

static bool name_of(const struct report_index *index, struct digest_text *out, struct error *err)
{
    AUTO_JSON json_t *all =
        json_pack("[ssO]", RENDER_VERSION, index->job->tables_blob, index->question);
    struct digest digest;

    if (!digest_json(all, &digest, err))
        return false;
    *out = digest_hex(&digest);
    return true;
}

static bool read_range(struct blob_reader *reader, uint64_t offset, uint64_t len,
                       struct buffer *out, struct error *err)
{
    for (struct slice piece; len && !out->failed; offset += piece.len, len -= piece.len) {
        if (!blob_reader_at(reader, offset, &piece, err))
            return false;
        if (!piece.len)
            return fail(err, "a report's index points past the end of a blob");
        piece = slice_head(piece, len);
        buffer_add(out, piece);
    }
    return buffer_ok(out, err);
}

bool report_index_find(struct report_index *index, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(ANSWER_MAX_BYTES);
    AUTO_JSON json_t *row = NULL;
    AUTO_DB struct db *db = NULL;
    struct digest_text name;

    if (!name_of(index, &name, err) || !db_connect(index->store, &db, err) ||
        !db_one(db, &row, err,
                "SELECT blob, row_count FROM report_indexes WHERE job = $1 AND name = $2",
                index->job->id, name.text))
        return false;
    db_release(&db);
    if (!row)
        return true;
    index->row_count = json_get_int(row, "row_count");
    uint64_t start = (uint64_t)index->row_count * INDEX_ENTRY_BYTES;

    return blob_reader_open(index->store, json_get_text(row, "blob"), &index->reader, err) &&
           read_range(index->reader, start, blob_reader_size(index->reader) - start, &text, err) &&
           json_parse(buffer_slice(&text), &index->answer, err);
}

/* One row: where it is in the pack, and where it goes. */
struct pick {
    uint64_t offset, len, place;
};

static int by_offset(const void *left, const void *right)
{
    const struct pick *a = left, *b = right;

    return (a->offset > b->offset) - (a->offset < b->offset);
}

/* No row comes twice, so together they are no larger than the pack. */
static bool read_picks(struct slice entries, uint64_t pack_size, struct pick *out,
                       struct error *err)
{
    for (uint64_t place = 0; entries.len; place += out++->len) {
        if (!slice_take_le(&entries, INDEX_NUMBER_BYTES, &out->offset) ||
            !slice_take_le(&entries, INDEX_NUMBER_BYTES, &out->len) || out->len > pack_size - place)
            return fail(err, "a report's index is malformed");
        out->place = place;
    }
    return true;
}

static bool copy_row(struct blob_reader *pack, struct pick pick, int out, struct error *err)
{
    AUTO_BUFFER struct buffer piece = buffer_new(BLOB_CHUNK_BYTES);

    if (lseek(out, (off_t)pick.place, SEEK_SET) < 0)
        return fail_errno(err, "write a page's rows");
    for (; pick.len; pick.offset += piece.len, pick.len -= piece.len) {
        buffer_clear(&piece);
        if (!read_range(pack, pick.offset, pick.len < piece.max ? pick.len : piece.max, &piece,
                        err) ||
            !io_write(out, buffer_slice(&piece), err))
            return false;
    }
    return true;
}

/* In the order of the pack, so that no chunk of it is verified twice. */
bool report_index_pick(struct report_index *index, int64_t first, int64_t count, int out,
                       struct error *err)
{
    AUTO_BUFFER struct buffer entries = buffer_new((size_t)count * INDEX_ENTRY_BYTES);
    AUTO_FREE struct pick *picks = calloc((size_t)count + 1, sizeof *picks);
    AUTO(blob_reader_close) struct blob_reader *pack = NULL;

    if (!picks)
        return fail_memory(err);
    if (!read_range(index->reader, (uint64_t)first * INDEX_ENTRY_BYTES, entries.max, &entries,
                    err) ||
        !blob_reader_open(index->store, index->job->tables_blob, &pack, err) ||
        !read_picks(buffer_slice(&entries), blob_reader_size(pack), picks, err))
        return false;
    qsort(picks, (size_t)count, sizeof *picks, by_offset);
    for (int64_t i = 0; i < count; i++)
        if (!copy_row(pack, picks[i], out, err))
            return false;
    return true;
}

static bool write_blob(struct store *store, const json_t *answer, int entries,
                       struct blob_draft *draft, int64_t *row_count, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(ANSWER_MAX_BYTES);
    AUTO_UNMAP struct slice bytes = {0};

    if (entries >= 0 && !io_map(entries, &bytes, err))
        return false;
    *row_count = (int64_t)(bytes.len / INDEX_ENTRY_BYTES);
    return json_write(answer, &text, err) && blob_draft_begin(store, draft, err) &&
           blob_draft_add(draft, slice_head(bytes, (size_t)*row_count * INDEX_ENTRY_BYTES), err) &&
           blob_draft_add(draft, buffer_slice(&text), err) && blob_draft_finish(draft, err);
}

static bool forget_oldest(struct db *db, const char *job, struct error *err)
{
    AUTO_JSON json_t *gone = NULL;

    if (!db_all(db, &gone, err,
                "DELETE FROM report_indexes WHERE job = $1 AND asked_at IS NOT NULL AND name NOT IN"
                " (SELECT name FROM report_indexes WHERE job = $1 AND asked_at IS NOT NULL"
                " ORDER BY asked_at DESC LIMIT $2) RETURNING blob",
                job, PASSING_PER_REPORT))
        return false;
    for (size_t i = 0; i < json_array_size(gone); i++)
        if (!blob_let_go(db, json_get_text(json_array_get(gone, i), "blob"), err))
            return false;
    return true;
}

/* The rows may have been disposed of meanwhile. Then nothing names the blob, and it goes again. */
static bool keep(const struct report_index *index, const json_t *answer, int entries,
                 bool is_lasting, struct error *err)
{
    AUTO(blob_draft_free) struct blob_draft draft = {0};
    AUTO_DB struct db *db = NULL;
    struct digest_text name;
    int64_t row_count;

    return name_of(index, &name, err) &&
           write_blob(index->store, answer, entries, &draft, &row_count, err) &&
           db_begin(index->store, &db, err) && blob_record(db, &draft.blob, err) &&
           db_run(db, err,
                  "INSERT INTO report_indexes (job, name, blob, row_count, asked_at)"
                  " SELECT id, $2, $3, $4, NULLIF(CAST($5 AS BIGINT), 0) FROM jobs"
                  " WHERE id = $1 AND tables_blob IS NOT NULL ON CONFLICT (job, name) DO NOTHING",
                  index->job->id, name.text, draft.blob.name.text, row_count,
                  is_lasting ? 0 : clock_now()) &&
           blob_let_go(db, draft.blob.name.text, err) && forget_oldest(db, index->job->id, err) &&
           db_commit(db, err);
}

void report_index_keep(const struct report_index *index, const json_t *answer, int entries,
                       bool is_lasting)
{
    struct error err;

    if (!keep(index, answer, entries, is_lasting, &err))
        log_error("report-index-not-kept", &err, json_pack("{ss}", "job", index->job->id));
}
