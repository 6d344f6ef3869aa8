#include "state/store/walk.h"

enum { PAGE_ROWS = 256 };

bool blobs_walk(struct db *db, blob_visit_fn *visit, void *context, struct error *err)
{
    for (struct digest_text after = {""};;) {
        AUTO_JSON json_t *rows = NULL;
        struct digest digest;
        json_t *row;
        size_t i;

        if (!db_all(db, &rows, err,
                    "SELECT digest, size, chunks, generation FROM blobs WHERE digest > $1"
                    " ORDER BY digest LIMIT $2",
                    after.text, PAGE_ROWS))
            return false;
        json_array_foreach (rows, i, row) {
            if (!digest_parse(json_get_text(row, "digest"), &digest))
                return fail(err, "a blob's name is malformed");
            if (!visit(context, row, &digest, err))
                return false;
            after = digest_format(&digest);
        }
        if (json_array_size(rows) < PAGE_ROWS)
            return true;
    }
}

bool object_is_named(struct db *db, const struct digest *digest, int64_t generation, bool *out,
                     struct error *err)
{
    AUTO_JSON json_t *row = NULL;

    if (!db_one(db, &row, err, "SELECT size FROM blobs WHERE digest = $1 AND generation = $2",
                digest_format(digest).text, generation))
        return false;
    *out = row != NULL;
    return true;
}
