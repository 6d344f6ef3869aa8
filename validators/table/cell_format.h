/* cell_format.h: a workbook's number formats, which are untrusted.
 *
 * A workbook stores a date as a count of days, 00417 as 417, and 40.00 Cr or €40.00 as 40: only the
 * format of the cell tells. */
#pragma once

#include "common/base/buffer.h"
#include "validators/table/record.h"

struct cell_formats;

MUST_USE bool cell_formats_open(struct cell_formats **out, struct error *err);
void cell_formats_free(struct cell_formats **formats);

/* Dates count from 1904, and not from 1900. */
void cell_formats_use_1904(struct cell_formats *formats);
void cell_formats_define(struct cell_formats *formats, uint64_t id, struct slice code);
/* Cells name their style by its position. */
MUST_USE bool cell_formats_add_style(struct cell_formats *formats, uint64_t id, struct error *err);

/* Appends a stored number in the standard spelling, and fills `*note`, which then borrows from
 * `formats`. False if it is no number. */
MUST_USE bool cell_formats_show(const struct cell_formats *formats, struct slice stored,
                                uint64_t style, struct buffer *out, struct cell_note *note);
