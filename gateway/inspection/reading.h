/* reading.h: text from the network becomes a document in a worker, never in the gateway.
 *
 * The worker may be compromised, and can then give any tree, as the sender could have. Whatever
 * reads the tree checks it in full. */
#pragma once

#include "inspection/call.h"

struct sent_text {
    struct slice text;
    const char *file;              /* for messages; must outlive the document */
    const struct policy *plan_for; /* if the text is a plan, the worker checks it against this */
    bool has_no_lines;             /* its author never saw it as text, so errors give paths */
};

/* A fault in the text is ERROR_INVALID. `*out` needs document_free whatever the result. */
MUST_USE bool read_in_worker(const struct inspector *inspector, const struct sent_text *sent,
                             struct document *out, struct error *err);
