/* listing.h: holds a table's rows to what a rule has worked out for each key.
 *
 * A rule fills a keymap from the inputs. This module then finds the rows that are invented,
 * repeated, forbidden, altered or left out. */
#pragma once

#include "validators/rules/rule_check.h"

/* The one bit of an entry's marks that is this module's. */
#define MARK_LISTED (UINT32_C(1) << 31)

enum { LISTING_MAX_BARS = 2 };

/* Whether a key must, may or must not have a row. PRESENCE_BARRED + i is barred for the reason
 * `bars[i]`. */
enum presence { PRESENCE_REQUIRED, PRESENCE_OPTIONAL, PRESENCE_BARRED };

struct listing {
    const struct rule_check *check;
    struct keyed_table listed;              /* the table under check */
    struct keyed_table sources[SIDE_COUNT]; /* where the keys came from; the second is optional */
    const struct keymap *map;

    bool keys_repeat;       /* several rows may have one key */
    bool allows_empty_keys; /* a row with no cell of its key is not looked up */
    bool allows_strays;     /* a key may be absent from the map: `expect` gets a NULL entry */

    const void *context;
    /* With NULL, every key is optional. */
    enum presence (*presence)(const void *context, const struct entry *entry);
    struct wording bars[LISTING_MAX_BARS];
    /* Overwrites the cells of `row` that the rule decides. May be NULL. */
    void (*expect)(const void *context, const struct entry *entry, struct cell *row);
};

MUST_USE bool listing_check(const struct listing *listing, struct error *err);
