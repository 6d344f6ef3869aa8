/* not_shown.h: what a recipient would see in a file, and an approver's preview cannot show.
 *
 * The content worker names these by their words, and the verdict keeps them. */
#pragma once

enum not_shown {
    NOT_SHOWN_CHARTS,
    NOT_SHOWN_SHAPES,
    NOT_SHOWN_IMAGES,
    NOT_SHOWN_THUMBNAIL,
    NOT_SHOWN_ANIMATION,
    NOT_SHOWN_EMBEDDED,
    NOT_SHOWN_SCRIPTS,
    NOT_SHOWN_LAYOUT,
    NOT_SHOWN_COUNT,
};

extern const struct not_shown_kind {
    const char *word, *phrase;
} not_shown_kinds[NOT_SHOWN_COUNT];
