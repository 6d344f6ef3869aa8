/* format.h: what each format of report is given. A new format is one file, a row in render.c and
 * its name in policy/report.c.
 *
 * A format writes nothing that depends on the time, the job or the host, so that equal rows give
 * equal bytes. */
#pragma once

#include "common/wire/pack.h"
#include "renderer/overview.h"

struct rendering {
    const struct policy *policy;
    struct tables tables;            /* sorted */
    const struct summary *summaries; /* one for each table */
    json_t *overview;
    char marking[16]; /* the classification, in capitals */
    struct fonts *fonts;
    struct reply *reply; /* for notices */
    struct writer *out;  /* the pack of reports */
};

typedef bool format_fn(const struct rendering *rendering, struct error *err);

format_fn csv_write, html_write, json_report_write, pdf_write, xlsx_write;

/* Where a reader finds what a format had to cut, as a sentence. */
static inline const char *full_data_hint(const struct rendering *rendering)
{
    const char *const *formats = rendering->policy->release.formats;

    if (names_find(formats, "csv") >= 0)
        return "The CSV report has all of it.";
    if (names_find(formats, "html") >= 0)
        return "The HTML report has all of it.";
    return "For all of it, ask the data owner to add csv to the policy's formats.";
}

/* That table's part of the overview. */
static inline json_t *overview_table(const struct rendering *rendering, size_t index)
{
    return json_array_get(json_object_get(rendering->overview, "tables"), index);
}
