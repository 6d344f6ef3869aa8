/* workbook.h: the sheets of an untrusted XLSX file, as rows of text.
 *
 * Only stored values are read: no formula is evaluated, and no link followed. A file is refused as
 * export.h says. */
#pragma once

#include "validators/table/findings.h"

struct workbook;

/* Borrows `bytes`. The views are the sheet called `wanted`, or if that is NULL every visible one.
 * `*out` needs workbook_free whatever the result. */
MUST_USE bool workbook_open(struct slice bytes, const char *wanted, const struct limits *limits,
                            struct workbook **out, size_t *view_count, struct error *err);
void workbook_free(struct workbook **workbook);

const char *workbook_sheet(const struct workbook *workbook, size_t view);

/* A record's line is the number of its row. Numbers and dates come in the standard spelling. */
MUST_USE bool workbook_read(struct workbook *workbook, size_t view, record_fn *each, void *context,
                            struct flaw *flaw, struct error *err);

/* Gives notice of the sheet, and of what the last reading of it found. */
void workbook_explain(const struct workbook *workbook, size_t view,
                      const struct findings *findings);
