/* report_parse.h: what the files that read a report's keys share.
 *
 * A table, chart or pivot has the same keys under `report` as it has options in the text. */
#pragma once

#include "common/policy/parse.h"

#define VIEW_KEYS "title", "columns", "sort", "totals", "subtotalBy", "share", "limit"

/* The table whose keys are being read. */
struct subject {
    const struct output *output;
    struct arena *arena;
};

MUST_USE bool report_title_parse(struct node node, const char **out, struct error *err);

MUST_USE bool subject_column(struct subject subject, struct node node, size_t *out,
                             struct error *err);
/* A query's types follow from the data, so the renderer deals with those that are no numbers. */
MUST_USE bool subject_require_number(struct subject subject, struct node node, size_t column,
                                     struct error *err);

/* Changes `*view` where `node` has a key. */
MUST_USE bool view_parse(struct subject subject, struct node node, struct report_view *view,
                         struct error *err);
MUST_USE bool chart_parse(struct subject subject, struct node node, struct report_chart *out,
                          struct error *err);
MUST_USE bool pivot_parse(struct subject subject, struct node node, struct report_pivot *out,
                          struct error *err);

/* From the key `display`, over the `categories` of the table's own `fields`. */
MUST_USE bool displays_parse(struct subject subject, struct node node, struct node fields,
                             const struct display **out, struct error *err);

/* Gives `report`, whose tables are read, its parts. */
MUST_USE bool report_text_parse(struct node text, struct arena *arena, struct report *report,
                                struct error *err);

struct included_files {
    struct report_file at[REPORT_MAX_FILES];
    size_t count;
};

/* The files that `text` includes, for outputs_parse. Its mistakes wait for report_text_parse. */
MUST_USE bool report_files_find(struct node text, struct arena *arena, struct included_files *out,
                                struct error *err);
/* Marks each among the policy's `outputs`, which have room for those that it must add. */
MUST_USE bool report_files_declare(struct node root, const struct included_files *files,
                                   struct policy *policy, struct output *outputs,
                                   struct error *err);

/* What `report.tables` and the text call it. */
static inline const char *report_name(const struct output *output)
{
    return output->name ? output->name : output->pattern;
}
