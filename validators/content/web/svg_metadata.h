/* svg_metadata.h: how much of an SVG image is written in it and not drawn.
 *
 * Plotting libraries repeat each label in a comment, and give each shape a title or a few
 * attributes. So a comment counts only as far as nothing is drawn for it, and a short note on a
 * shape does not count. */
#pragma once

#include "validators/lib/xml/reader.h"

/* It starts zeroed. A depth is that of the open element of its kind, or zero. */
struct svg_metadata {
    uint64_t bytes;
    uint64_t comment;    /* of the last comment, less what has been drawn since */
    uint64_t title_room; /* what is left of a note's length */
    size_t undrawn_depth, text_depth, title_depth;
};

void svg_metadata_start(struct svg_metadata *svg, const struct xml_element *element);
void svg_metadata_end(struct svg_metadata *svg, const struct xml_element *element);
void svg_metadata_text(struct svg_metadata *svg, struct slice text);
void svg_metadata_comment(struct svg_metadata *svg, struct slice text);
uint64_t svg_metadata_bytes(const struct svg_metadata *svg);
