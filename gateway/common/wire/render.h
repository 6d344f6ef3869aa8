/* render.h: what the render worker and the gateway agree on.
 *
 * An index says where the rows of one view lie in the pack `tables`, in the view's order. The
 * worker writes it, so its reader checks each entry against the pack's size.
 *
 *     index = (offset:u48 length:u48)*      (little-endian) */
#pragma once

/* Raise the layout's number when the same rows come to give other bytes, or another order. Replay
 * goes by it, and so does what is kept for a report's pages. */
#define RENDER_VERSION "lazaret-render " LAZARET_VERSION ", layout 2"

enum { INDEX_NUMBER_BYTES = 6, INDEX_ENTRY_BYTES = 2 * INDEX_NUMBER_BYTES };
