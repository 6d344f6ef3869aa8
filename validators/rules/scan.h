/* scan.h: a table's rows in order, each with its key ready to look up.
 *
 * Rows are read in batches, so that the hash table's memory is on its way before they are visited.
 */
#pragma once

#include "validators/lib/keys/keymap.h"
#include "validators/rules/evidence.h"

/* It lasts until the visitor returns. The cells' text lasts as long as the table. */
struct row {
    struct slice file;
    uint64_t line;
    const struct cell *cells;
    struct hashed_key key;
};

struct keyed_table {
    const struct table *table;
    struct columns key;
};

/* False stops the scan, with an error. */
typedef bool row_visitor(void *context, const struct row *row, struct error *err);

/* Keys are hashed for `map`, which may be NULL. Fails at a malformed row. */
MUST_USE bool scan_table(struct keyed_table source, const struct keymap *map, row_visitor *visit,
                         void *context, struct error *err);

/* Entries that have spilled to disk are slow to change at random. So a table with that many `keys`
 * is read several times over, for a part of its keys each time, whose entries then lie together.
 * The rows of one key stay in order. Tables that fill one map need the same number of rounds. */
size_t scan_rounds(const struct keymap *map, uint64_t keys, const struct limits *limits);
MUST_USE bool scan_in_rounds(struct keyed_table source, const struct keymap *map, size_t rounds,
                             row_visitor *visit, void *context, struct error *err);

struct position {
    struct slice file;
    uint64_t line; /* zero if there is no such row */
};

/* The first row that has this key. */
MUST_USE bool scan_locate(struct keyed_table source, struct slice key, struct position *out,
                          struct error *err);
