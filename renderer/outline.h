/* outline.h: a document as values for the templates, which report.html and the gateway's own pages
 * share. It is also report.json. Each result is NULL if memory ran out. */
#pragma once

#include "renderer/document.h"

/* All but the rows of the listings. */
json_t *outline_make(const struct report_document *document);

/* With `lines` in place of a grid's own. */
json_t *outline_listing(const struct listing *listing, json_t *lines);

/* [{label, class, text}], for outline_fill. */
json_t *outline_cells(const struct grid *grid);
MUST_USE bool outline_fill(json_t *cells, const struct grid *grid, struct line line,
                           struct buffer *scratch, struct error *err);
