/* text.h: what the packs `text` and `pdf-text` hold, for the search and for previews.
 *
 * An entry is UTF-8. Cells, boxes and paragraphs are kept apart by a tab or a line end, and the
 * runs of one paragraph are joined. */
#pragma once

/* Stands between two pieces where only a style sheet or a font decides whether they touch, as with
 * two spans in HTML. The search reads such text both ways. It is the zero-width space. */
#define TEXT_SEAM "\u200b"
enum { TEXT_SEAM_CODE = 0x200B };
