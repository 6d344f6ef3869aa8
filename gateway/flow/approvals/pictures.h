/* pictures.h: the pictures in a held file: its images, its SVG drawings and its PDF pages.
 *
 * A worker that may be compromised draws each as bare pixels, which can carry no structure, and the
 * renderer makes a new PNG of those. */
#pragma once

#include "flow/approvals/viewing.h"

/* [{name, member, pages}]. `member` is 0 for the file itself, and an image has one page. */
MUST_USE bool pictures_list(struct viewing *viewing, json_t **out, struct error *err);

struct picture_order {
    const char *job, *file;
    const char *member, *page; /* in decimal. NULL for the file itself, and for the first page */
};

/* `*png` starts zeroed, and the caller frees it. */
MUST_USE bool approval_picture(struct gateway *gateway, const struct principal *caller,
                               const struct picture_order *order, struct buffer *png,
                               struct error *err);
