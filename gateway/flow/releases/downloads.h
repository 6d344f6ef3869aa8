/* downloads.h: the only way in which a released file leaves the gateway.
 *
 * The policy may limit how often a recipient fetches each file. The gateway cannot know how much of
 * a reply arrived, so a resumed download is known by its shape: it follows soon after a counted
 * one, and starts further into the file than the request before it. Anything else is a new
 * download, so asking again and again for all but one byte gains little. A double click
 * counts once too, out of the same few repeats. */
#pragma once

#include "common/crypto/digest.h"
#include "state/node/gateway.h"
#include "state/users/principal.h"

/* It borrows all. */
struct download {
    const struct principal *caller;
    const char *link, *name;
    bool is_clicked;           /* a browser asks, and not a program */
    struct digest_text digest; /* set by download_find */
    uint64_t offset, len;      /* for download_record */
};

/* Finds the file, if the caller may have it now. That sends nothing, and costs no download. */
MUST_USE bool download_find(struct gateway *gateway, struct download *download, struct error *err);

/* Must succeed before the first byte is sent. Past the policy's limit it is ERROR_GONE. */
MUST_USE bool download_record(struct gateway *gateway, struct download *download,
                              struct error *err);

/* The same for showing a report's rows on a page, which costs no download. */
MUST_USE bool download_record_viewing(struct store *store, const struct principal *caller,
                                      const char *link, struct error *err);
