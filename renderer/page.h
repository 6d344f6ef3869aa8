/* page.h: one screenful of a table, for the web interface. The arguments may come from a URL. */
#pragma once

#include "common/wire/reply.h"
#include "common/wire/request.h"
#include "renderer/table.h"

enum { PAGE_DEFAULT_ROWS = 100, PAGE_MAX_ROWS = 1000 };

/* Sets `rows` and `total` in the reply's data. With `earlier`, which may be NULL, the rows are
 * those that differ from that report's. docs/contributors/workers.md has the arguments. */
MUST_USE bool page_answer(struct tables tables, const struct tables *earlier,
                          const struct request *request, struct texts *texts, struct reply *reply,
                          struct error *err);

/* Sets `rows` for encoded rows, one after another, as page_answer would have shown them. */
MUST_USE bool page_of_picked(const struct policy *policy, struct slice rows, const json_t *args,
                             struct texts *texts, struct reply *reply, struct error *err);
