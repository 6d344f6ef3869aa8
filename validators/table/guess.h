/* guess.h: the type of a column that nobody has declared.
 *
 * The column is read as several types at once, and gets the first that fits every value. Whatever
 * a type would damage, or could read in two ways, stays text. */
#pragma once

#include "validators/table/inference.h"

enum { GUESS_TYPES = 5 };

struct attempt {
    struct field field;
    struct column column;
    struct inference inference;
    uint64_t fits, labels; /* a label is a misfit that could name a total or begin a note */
    struct tally misfits;
    bool is_ruled_out;
};

/* The digits that the column's numbers need, under one reading. */
struct extent {
    size_t whole, scale;
    bool has_point;
};

/* Set the first three, and leave the rest zeroed. */
struct guess {
    struct field given;      /* a person's spellings and missing values */
    const char *date_format; /* theirs for the whole file, or NULL */
    bool is_strict; /* for a draft: NA is a value like any other, and the owner settles spellings */
    struct attempt attempts[GUESS_TYPES];
    struct extent extents[2];
    uint64_t values;
    uint32_t null_words; /* a bit for each that was seen */
    bool has_identifier;
};

MUST_USE bool guess_open(struct guess *guess, struct arena *arena, struct error *err);
void guess_free(struct guess *guess);

/* Gives the cell without its padding, which is empty if it has no value. `is_first` says that no
 * cell before it in the row has one. */
struct slice guess_add(struct guess *guess, const struct record *record, size_t at, bool is_first);

struct conclusion {
    enum field_type type;
    bool has_scale;
    unsigned scale;
    bool is_tentative;           /* it holds only if the rows with labels are no data */
    const struct attempt *doubt; /* the type that the column nearly has, or NULL */
};

/* `wanted` is a person's word for the type, or -1. */
struct conclusion guess_conclude(struct guess *guess, int wanted);

/* The words seen that stand for no value in a column of this type. */
json_t *guess_missing_values(const struct guess *guess, enum field_type type);

/* Gives notice of why a column is left as text, and of what would change that. */
void guess_explain(const struct guess *guess, const struct conclusion *conclusion, const char *name,
                   const struct findings *findings);

/* What one text looks like by itself: FIELD_NUMBER, FIELD_DATE or FIELD_STRING. */
enum field_type guess_kind(struct slice text);
bool guess_is_null_word(struct slice text);
