/* render.h: the render worker's operations. They read typed rows, and of a job's own bytes only
 * the notes that the text includes. */
#pragma once

#include "common/confine/worker.h"

/* Loads the fonts. Without them only the PDF fails. */
MUST_USE bool render_prepare(void **state, struct error *err);

/* Writes the reports of one format. */
operation_fn render_reports;

/* Returns some rows of one table, filtered and sorted. */
operation_fn render_page;

/* The same for rows that an index of theirs has picked. */
operation_fn render_picked;

/* Draws bare pixels (wire/preview.h) as a PNG. */
operation_fn render_picture;
