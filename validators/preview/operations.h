/* operations.h: the preview worker. It shows an approver one file that passed every check, and
 * trusts that file no more than the checks did. It decides nothing, and sees no input. */
#pragma once

#include "common/confine/worker.h"
#include "common/wire/preview.h"

/* A page of a text file's lines, or of the text that other workers extracted. */
operation_fn preview_text, preview_extracted;

/* A page of rows. There is no data for a file that does not read as a table. */
operation_fn preview_table, preview_workbook;

/* An image, shrunk to fit, as bare pixels. */
operation_fn preview_pixels;

/* The bytes of the one file in `snapshot`. It also reports the check. */
MUST_USE bool previewed_bytes(const struct request *request, struct reply *reply, struct slice *out,
                              struct error *err);
/* The same as UTF-8 where it can be read as text, borrowed from the file or from `storage`. */
MUST_USE bool previewed_text(const struct request *request, struct reply *reply,
                             struct buffer *storage, struct slice *out, struct error *err);

#define PREVIEW_VERSION "lazaret " LAZARET_VERSION
