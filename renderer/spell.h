/* spell.h: cells as text. Their bytes are untrusted, and need not be UTF-8.
 *
 * What comes out is well-formed UTF-8 that every format can hold. Nothing vanishes on the way: a
 * malformed byte is written \xNN, and a character that would act instead of show, \uNNNN. */
#pragma once

#include "common/base/arena.h"
#include "common/base/decimal.h"
#include "common/policy/schema.h"

#define SPELL_MAX_BYTES GIB

enum line_ends {
    LINE_ENDS_KEPT, /* for programs */
    LINE_ENDS_LF,   /* for people: CRLF becomes LF, and a lone CR is shown */
};

bool spell_shows_as_itself(uint32_t code);

/* Each result borrows from the bytes given, or from `scratch` until that is used again. A failure
 * marks `scratch`. */
struct slice spell_text(struct slice bytes, enum line_ends ends, struct buffer *scratch);
struct slice spell_cell(const struct field *field, const struct cell *cell, enum line_ends ends,
                        struct buffer *scratch);
/* A name such as paid_in_full as "Paid in full". Any other is left as it is. */
struct slice spell_name(struct slice name, struct buffer *scratch);
/* Well-formed `text` in lower case and with plain spaces, always in `scratch`. */
struct slice spell_folded(struct slice text, struct buffer *scratch);

/* A label for people, as a JSON string. NULL if memory ran out. */
json_t *spell_label(struct slice bytes);

/* Texts that last as long as an arena, each ready to show. One that does not fit in memory is
 * empty, and sets `failed`. */
struct texts {
    struct arena *arena;
    bool failed;
};

const char *texts_keep(struct texts *texts, struct slice bytes);
PRINTF(2, 3) const char *texts_format(struct texts *texts, const char *format, ...);
/* A heading inside a sentence: "Paid date" loses its capital, and "VAT" or "Paid Date" does not. */
const char *texts_within(struct texts *texts, const char *heading);

/* Wide enough for the sum of any number of cells. */
__extension__ typedef __int128 sum_t;

struct sum_text {
    char text[64];
};

/* With its thousands grouped: "-1,234.50". */
struct sum_text spell_sum(sum_t minor, unsigned scale);

static inline bool field_is_numeric(const struct field *field)
{
    return field->type == FIELD_NUMBER || field->type == FIELD_INTEGER;
}

static inline unsigned field_scale(const struct field *field)
{
    return field->type == FIELD_NUMBER && field->has_scale ? field->scale : 0;
}
