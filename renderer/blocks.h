/* blocks.h: the blocks that show a table. Each function fills one, which starts zeroed. */
#pragma once

#include "renderer/document.h"

struct block_maker {
    struct texts *texts;
    size_t sharers; /* how many blocks share the room that a report has for cells */
};

/* With its origin, for whatever shows `table`. */
struct block block_of(enum block_kind kind, const struct table *table, const char *title,
                      struct texts *texts);

/* `*is_whole` says whether it shows every row. */
MUST_USE bool block_of_view(struct block_maker maker, const struct table *table,
                            const struct report_view *view, struct block *out, bool *is_whole,
                            struct error *err);
MUST_USE bool block_of_pivot(struct block_maker maker, const struct table *table,
                             const struct report_pivot *pivot, struct block *out,
                             struct error *err);
MUST_USE bool block_of_summary(struct block_maker maker, const struct table *table,
                               struct block *out, struct error *err);
/* `summary` is the table's, and is needed only for a chart with no x. */
MUST_USE bool block_of_chart(struct block_maker maker, const struct table *table,
                             const struct report_chart *chart, const struct grid *summary,
                             struct block *out, struct error *err);
