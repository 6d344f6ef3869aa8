/* statement.h: what Lazaret itself says of a report: what was withheld, what it computed, what the
 * job or the agent wrote, and by which queries. */
#pragma once

#include "renderer/document.h"

/* Fills the document's `warnings`, `statement` and `queries`. */
MUST_USE bool statement_write(const struct policy *policy, struct tables tables,
                              struct texts *texts, struct report_document *out, struct error *err);
