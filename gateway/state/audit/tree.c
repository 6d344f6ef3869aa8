#include "state/audit/tree.h"

#include <inttypes.h>

#include "common/crypto/encoding.h"

struct tree {
    struct db *db;
    const char *log;
};

bool fail_damaged_log(const char *log, const char *what, uint64_t position, struct error *err)
{
    return fail_as(err, ERROR_CONFLICT,
                   "the audit log of %s is damaged: %s %" PRIu64 ". `lazaret audit export` and "
                   "`lazaret audit verify` show where; restore it from a backup",
                   log, what, position);
}

bool tree_size(struct db *db, const char *log, uint64_t *out, struct error *err)
{
    AUTO_JSON json_t *last = NULL;

    if (!db_one(db, &last, err,
                "SELECT position FROM audit_events WHERE log = $1 ORDER BY position DESC LIMIT 1",
                log))
        return false;
    *out = last ? (uint64_t)json_get_int(last, "position") + 1 : 0;
    return true;
}

/* Adds the hash of the complete subtree of 2^level events that ends before `end`, from the row of
 * its last event. */
static bool push_hash(const char *log, const json_t *row, uint64_t end, unsigned level,
                      struct hashes *out, struct error *err)
{
    const size_t width = (size_t)2 * DIGEST_BYTES;
    struct slice hex = slice_skip(slice_text(json_get_text(row, "hashes")), level * width);

    return hex_decode(slice_head(hex, width), out->at[out->count++].bytes, DIGEST_BYTES) ||
           fail_damaged_log(log, "it lacks a hash of event", end - 1, err);
}

static bool push_subtree(const struct tree *tree, uint64_t end, unsigned level, struct hashes *out,
                         struct error *err)
{
    AUTO_JSON json_t *row = NULL;

    return db_one(tree->db, &row, err,
                  "SELECT hashes FROM audit_events WHERE log = $1 AND position = $2", tree->log,
                  (int64_t)end - 1) &&
           push_hash(tree->log, row, end, level, out, err);
}

static unsigned floor_log2(uint64_t value)
{
    return 63 - (unsigned)__builtin_clzll(value);
}

/* The events from `start` to before `end`, which must be a node of some tree. */
static bool read_peaks(const struct tree *tree, uint64_t start, uint64_t end, struct hashes *out,
                       struct error *err)
{
    while (start < end) {
        unsigned level = floor_log2(end - start);

        start += UINT64_C(1) << level;
        if (!push_subtree(tree, start, level, out, err))
            return false;
    }
    return true;
}

static bool push_range(const struct tree *tree, uint64_t start, uint64_t end, struct hashes *out,
                       struct error *err)
{
    struct frontier part = {0};

    return read_peaks(tree, start, end, &part.peaks, err) &&
           frontier_root(&part, &out->at[out->count++], err);
}

bool tree_frontier(struct db *db, const char *log, uint64_t size, struct frontier *out,
                   struct error *err)
{
    out->size = size;
    return read_peaks(&(struct tree){db, log}, 0, size, &out->peaks, err);
}

/* Each peak's last event is found by clearing one more of the size's low bits. */
bool tree_end(struct db *db, const char *log, struct frontier *out, struct error *err)
{
    AUTO_JSON json_t *rows = NULL;

    if (!db_all(db, &rows, err,
                "WITH RECURSIVE ends (size) AS ("
                " SELECT MAX(position) + 1 FROM audit_events WHERE log = $1"
                " UNION ALL SELECT size & (size - 1) FROM ends WHERE (size & (size - 1)) > 0)"
                " SELECT size, (SELECT hashes FROM audit_events WHERE log = $1"
                " AND position = size - 1) AS hashes FROM ends WHERE size > 0 ORDER BY size",
                log))
        return false;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);

        out->size = (uint64_t)json_get_int(row, "size");
        if (!push_hash(log, row, out->size, (unsigned)__builtin_ctzll(out->size), &out->peaks, err))
            return false;
    }
    return true;
}

bool tree_append(struct db *db, const char *log, struct frontier *end, const char *leaf,
                 struct error *err)
{
    int64_t position = (int64_t)end->size;
    struct hashes_text text;
    struct hashes made;

    if (!frontier_add(end, slice_text(leaf), &made, err))
        return false;
    hashes_format(&made, &text);
    return db_run(db, err,
                  "INSERT INTO audit_events (log, position, leaf, hashes) VALUES ($1, $2, $3, $4)",
                  log, position, leaf, text.text);
}

/* What a proof leads up from: the node that ends before `end`. */
struct goal {
    uint64_t end;
    bool is_leaf; /* or else the largest such node, as a proof of consistency wants */
};

/* The siblings on the way from the goal up to the node [start, end), lowest first. */
static bool prove(const struct tree *tree, struct goal goal, uint64_t start, uint64_t end,
                  struct hashes *out, struct error *err)
{
    if (goal.is_leaf && end - start == 1)
        return true;
    if (!goal.is_leaf && end == goal.end)
        return start == 0 || push_range(tree, start, end, out, err);
    uint64_t split = start + (UINT64_C(1) << floor_log2(end - start - 1));

    if (goal.end <= split)
        return prove(tree, goal, start, split, out, err) && push_range(tree, split, end, out, err);
    return prove(tree, goal, split, end, out, err) && push_range(tree, start, split, out, err);
}

bool tree_prove_inclusion(struct db *db, const char *log, uint64_t index, uint64_t size,
                          struct hashes *out, struct error *err)
{
    if (index >= size)
        return fail_as(err, ERROR_NOT_FOUND, "the log has %" PRIu64 " events, counted from 0",
                       size);
    return prove(&(struct tree){db, log}, (struct goal){index + 1, true}, 0, size, out, err);
}

bool tree_prove_consistency(struct db *db, const char *log, uint64_t earlier, uint64_t size,
                            struct hashes *out, struct error *err)
{
    if (earlier > size)
        return fail_as(err, ERROR_CONFLICT,
                       "the log has %" PRIu64 " events, not %" PRIu64 " or more. If a checkpoint "
                       "says that it had, its tail was cut",
                       size, earlier);
    return earlier == 0 ||
           prove(&(struct tree){db, log}, (struct goal){earlier, false}, 0, size, out, err);
}
