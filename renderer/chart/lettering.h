/* lettering.h: the text in a chart: how wide it is, and the round numbers along a scale. */
#pragma once

#include "renderer/chart/chart.h"

struct label {
    char text[256];
};

/* A little more than it takes in the usual sans-serif fonts. */
double label_width(const char *text);

/* On one line. A number is whole, and other text is cut if it is very long. */
struct label label_of(const struct column *column, const struct value *value);

/* Cut, with an ellipsis, if it is wider than `room`. */
struct label label_fit(const char *text, double room);
/* The words that fit in `room`. `*rest` is what is left, inside `text`. */
struct label label_wrap(const char *text, double room, const char **rest);

/* It runs from `first` to `last` steps, each of `digit` times ten to the `exponent`. */
struct scale {
    int64_t first, last;
    int digit, exponent;
};

/* Takes in `low` and `high`, in about `steps` steps that values of `column` can have. */
struct scale scale_over(const struct column *column, double low, double high, double steps);
double scale_tick(const struct scale *scale, int64_t step);
struct label scale_label(const struct scale *scale, const struct column *column, int64_t step);
/* From 0 at the first tick to 1 at the last. */
double scale_part(const struct scale *scale, double value);
double scale_widest_label(const struct scale *scale, const struct column *column);
