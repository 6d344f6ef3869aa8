/* format.h: what each format of report is given. A new format is one file, a row in render.c and
 * its name in policy/report.c.
 *
 * A format writes nothing that depends on the time, the job or the host, so that equal rows give
 * equal bytes. */
#pragma once

#include "common/base/limits.h"
#include "common/wire/pack.h"
#include "renderer/document.h"

struct rendering {
    const struct policy *policy;
    const struct limits *limits;
    struct tables tables;            /* arranged */
    struct report_document document; /* only in a format for people */
    char marking[16];                /* the classification, in capitals */
    struct fonts *fonts;
    struct reply *reply; /* for notices */
    struct writer *out;  /* the pack of reports */
};

typedef bool format_fn(const struct rendering *rendering, struct error *err);

format_fn csv_write, html_write, json_report_write, pdf_write, xlsx_write;
