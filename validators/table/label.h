/* label.h: whether a cell's words speak of a total or a balance.
 *
 * No list knows every language, and a supplier can have any name. So a word never decides what a
 * row is: it only adds to what the row's sum and shape show, or is a reason to ask. */
#pragma once

#include "common/base/slice.h"

enum label {
    LABEL_NONE,
    LABEL_MENTION, /* "Total for March", but also "Total Fuels" */
    LABEL_TOTAL,   /* nothing but a word for a total */
    LABEL_BALANCE, /* "Opening balance", "Balance brought forward" */
};

/* The first three bytes of each word, hashed, by which most cells are passed over quickly. */
struct label_filter {
    bool has[16384];
};

void label_filter_fill(struct label_filter *filter);
enum label label_read(const struct label_filter *filter, struct slice text);
